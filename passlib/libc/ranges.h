/*
 * Some library calls touch any number of ranges, by a format or a list of
 * buffers. The runtime finds those, and logs them itself.
 */
#ifndef PASSLIB_RANGES_H
#define PASSLIB_RANGES_H

#include "libc/libc_call.h"

/* The text of a constant format that has no numbered arguments, or NULL. */
const char *format_text(LLVMValueRef pointer);

/*
 * Builds a call of the runtime beside a library call, if its row needs one.
 * Returns that, and the kind of event that it logs; or NULL.
 */
LLVMValueRef ranges_build_logger(struct ir *, LLVMValueRef call,
    const struct libc_function *, enum mt_kind *);

#endif
