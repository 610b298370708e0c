/*
 * Drops an access to a line that is not wanted: see mt_filter_lines().
 *
 * The data has a copy of the filter. Only the line in which an access starts is
 * looked up, so the copy also wants the line before each wanted one.
 */
#ifndef READ_NATIVE_WANTED_LINES_H
#define READ_NATIVE_WANTED_LINES_H

#include "native/output.h"

/* Makes the table and the routine, if there is a filter and room for it. */
void wanted_lines_prepare(struct native *);

bool wanted_lines_may_drop(const struct native *, const struct instruction *);

/*
 * Compiles the test of an access whose address is in RAX. If it is kept, its
 * event goes `offset` bytes past OUT, and OUT moves on by one event.
 */
void wanted_lines_compile(
    struct native *, const struct mt_event *, int32_t offset);

#endif
