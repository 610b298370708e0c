#ifndef PASSLIB_LABELS_H
#define PASSLIB_LABELS_H

#include "record/function/traced.h"

/*
 * A label's address, which the program may keep anywhere, must serve both
 * bodies. So it becomes a number, which each computed goto looks up in a table
 * of its own body's labels. `copies` is from copy_body().
 */
void labels_separate(struct traced_function *, GHashTable *copies);

#endif
