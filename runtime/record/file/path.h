/* Where the trace is: its name, and a descriptor out of the program's way. */
#ifndef RECORD_PLACE_H
#define RECORD_PLACE_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Makes an empty file that was nobody else's. Returns its descriptor, or an
 * error negated.
 */
long place_create(bool is_forked);

/*
 * The file's descriptor, opened again if the program has closed it, or an error
 * negated. It is an error for the file to have less than `size` bytes.
 */
long place_descriptor(uint64_t size);

const char *place_name(void);
void place_close(void);
void place_remove(void);

#endif
