/*
 * A child of clone() that runs beside its parent thread, in the same memory and
 * with the same thread-local variables, would write over that thread's log. So
 * neither is recorded until the child ends.
 */
#ifndef RECORD_SHARING_H
#define RECORD_SHARING_H

#include <stdbool.h>

/* The parent calls these two around clone(); `child` is its result. */
void sharing_begin(void);
void sharing_name_child(int child);

/* The child runs no more traced code. */
void sharing_end(void);

/* Whether this thread has such a child, or is one. */
bool sharing_goes_on(void);

#endif
