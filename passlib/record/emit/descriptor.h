/* Adds struct abi_unit and struct abi_function to the module. */
#ifndef PASSLIB_DESCRIPTOR_H
#define PASSLIB_DESCRIPTOR_H

#include "record/function/traced.h"

LLVMValueRef unit_descriptor(struct unit *);
LLVMValueRef descriptor_add(struct traced_function *, uint32_t counter_count);

/* Builds a pointer to the offsets of the locals, within a descriptor. */
LLVMValueRef descriptor_local_offsets(
    struct traced_function *, LLVMValueRef descriptor);
void descriptor_finish_unit(struct unit *, GBytes *plan);

#endif
