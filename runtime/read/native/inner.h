/*
 * Compiles the reading of what the recorder logs inside a call of untraced
 * code: timestamps, and the blocks that its malloc() and free() see. A program
 * that allocates much would otherwise stop the machine code at each of them.
 */
#ifndef READ_NATIVE_INNER_H
#define READ_NATIVE_INNER_H

#include "native/output.h"

/* Makes the routine. The one that skips a timestamp must have been made. */
void inner_prepare(struct native *);

/*
 * Compiles code that goes to `retry` after reading one such record, inside the
 * call that ends `path`. It goes to `otherwise` if anything else is next.
 */
void inner_compile(struct native *, struct section *, const struct path *,
    label retry, label otherwise);

#endif
