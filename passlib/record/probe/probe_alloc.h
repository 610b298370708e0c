/* Events of the kind `alloc`. */
#ifndef PASSLIB_PROBE_ALLOC_H
#define PASSLIB_PROBE_ALLOC_H

#include "record/probe/notes.h"

void probe_allocation(const struct probe *);

/* Whether probe_allocation() has something to note after the call. */
bool allocation_is_probed(LLVMValueRef call);

#endif
