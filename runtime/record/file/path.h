/* Where the trace is: its name, and a descriptor out of the program's way. */
#ifndef RECORD_PATH_H
#define RECORD_PATH_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Creates an empty file without harming another process's trace. Returns its
 * descriptor, or an error negated.
 */
long path_create(bool is_forked);

/*
 * The file's descriptor, opened again if the program has closed it, or an error
 * negated. It is an error for the file to have less than `size` bytes.
 */
long path_descriptor(uint64_t size);

const char *path_name(void);
void path_close(void);
void path_remove(void);

#endif
