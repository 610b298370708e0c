/*
 * Chooses the output's name, and keeps a descriptor for it that the program
 * will not use.
 */
#ifndef RECORD_PATH_H
#define RECORD_PATH_H

#include "state/recording.h"

/*
 * Creates an empty file without harming another process's trace. Returns its
 * descriptor, or an error negated.
 */
long path_create(bool is_forked);

/*
 * Opens an empty file that mttrace made, and returns as path_create() does.
 * Only the first process to ask gets it.
 */
long path_claim(const char *name);

/*
 * The file's descriptor, opened again if the program has closed it, or an error
 * negated. It is an error for the file to have less than `size` bytes.
 */
long path_descriptor(uint64_t size);

const char *path_name(void);
void path_close(enum output);
void path_remove(void);

#endif
