/* Events of the kind `alloc`. */
#ifndef PASSLIB_PROBE_ALLOC_H
#define PASSLIB_PROBE_ALLOC_H

#include "record/probe/notes.h"

void probe_allocation(const struct probe *);

/* Whether probe_allocation() has something to do after the call. */
bool allocation_is_probed(LLVMValueRef call);

/*
 * Adds the sites for what the runtime's malloc() and free() see inside a call.
 * They must directly follow the call's own site.
 */
void probe_inner_blocks(const struct probe *);

#endif
