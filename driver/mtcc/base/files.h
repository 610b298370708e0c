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
void memfile_print(int memfile); /* To standard error. */

/* Opens /dev/null on any standard descriptor that the caller left closed. */
void files_reserve_standard(void);

/* "-" is standard input, or standard output. */
GString *file_read(const char *path);
void file_append(const char *path, const char *text);

bool file_is_regular(const char *path);

/* Whether it is a regular file, or there is none yet. */
bool file_is_replaceable(const char *path);

/* Leaves devices alone. `path` may be NULL. Safe in a signal handler. */
void file_remove_output(const char *path);

/* The path of one of mtcc's own files, given relative to its lib directory. */
const char *installed_path(const char *name);

#endif
