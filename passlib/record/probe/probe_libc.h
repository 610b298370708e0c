/* Events of the kind `libc`: the ranges that the C library reads and writes. */
#ifndef PASSLIB_PROBE_LIBC_H
#define PASSLIB_PROBE_LIBC_H

#include "record/probe/notes.h"

void probe_libc(const struct probe *);

/* Whether probe_libc() has something to note after the call. */
bool libc_is_probed(LLVMValueRef call);

#endif
