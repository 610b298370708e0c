/* Events of the kind `libc`: the ranges that the C library reads and writes. */
#ifndef PASSLIB_PROBE_LIBC_H
#define PASSLIB_PROBE_LIBC_H

#include "record/probe/notes.h"

void probe_libc(const struct probe *);

/* Whether probe_libc() has something to note after the call. */
bool libc_is_probed(LLVMValueRef call);

/* Builds a call of __mtcc_string_size(). `limit` may be NULL. */
LLVMValueRef build_string_size(
    struct ir *, LLVMValueRef string, LLVMValueRef limit);

#endif
