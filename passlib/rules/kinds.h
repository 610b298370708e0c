/* Lists of what to record, as --mt-trace and events= take them. */
#ifndef PASSLIB_KINDS_H
#define PASSLIB_KINDS_H

#include <stdbool.h>

#include <glib.h>

#include "mttrace.h"

#define KINDS_DEFAULT                                                     \
	(MT_TRACE_MEM | MT_TRACE_LIBC | MT_TRACE_BRANCH | MT_TRACE_CALL | \
	    MT_TRACE_ALLOC | MT_TRACE_SYNC)

/*
 * Replaces *kinds with those of the list and all that they imply, or adds to
 * it if the list starts with a plus sign. On failure explains in `error`.
 */
bool kinds_parse(const char *list, unsigned *kinds, GString *error);

#endif
