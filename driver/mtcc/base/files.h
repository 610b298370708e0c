/* The files that the driver reads and writes itself. A failure is fatal. */
#ifndef MTCC_FILES_H
#define MTCC_FILES_H

#include <stdbool.h>

#include <glib.h>

/*
 * Intermediate results are files in memory, which children inherit: they need
 * no TMPDIR, and cannot outlive the driver however it ends.
 */
int memfile_new(void);
int memfile_holding(const GString *text);
const char *memfile_path(int memfile);
bool memfile_is_empty(int memfile);
GString *memfile_read(int memfile);
/* Copies the file's contents to standard error. */
void memfile_print(int memfile);

/* Opens /dev/null on any standard descriptor that the caller left closed. */
void files_reserve_standard(void);

/* "-" is standard input, or standard output. */
GString *file_read(const char *path);
void file_append(const char *path, const char *text);

bool file_is_regular(const char *path);

/* Whether the path names a regular file, or nothing yet. */
bool file_is_replaceable(const char *path);

/*
 * Removes a regular file, but never a device or a link. `path` may be NULL.
 * This is safe in a signal handler.
 */
void file_remove_output(const char *path);

/* The path of one of mtcc's own files, given relative to its lib directory. */
const char *installed_path(const char *name);

#endif
