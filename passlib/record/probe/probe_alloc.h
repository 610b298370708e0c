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

/* The address of a member of __mtcc_heap, and a store to it. */
LLVMValueRef heap_field(struct ir *, size_t offset);
LLVMValueRef heap_store(struct ir *, LLVMValueRef field, LLVMValueRef value);

#define HEAP_FIELD(ir, member) heap_field(ir, offsetof(struct abi_heap, member))
#define SET_HEAP(ir, member, value) \
	heap_store(ir, HEAP_FIELD(ir, member), value)

#endif
