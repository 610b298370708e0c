/*
 * Finds where a call's numbers come from and where its result goes. From that,
 * mttrace tells the wrappers of an allocator from the function that chose the
 * size, and knows what type a block has.
 */
#ifndef PASSLIB_SOURCES_H
#define PASSLIB_SOURCES_H

#include "record/function/traced.h"

/* Where a number that `call` is given came from. */
struct mt_source source_of_number(
    const struct traced_function *, LLVMValueRef call, LLVMValueRef number);

/* Fills in a site's `sources` from the call's first integer arguments. */
void sources_of_arguments(
    const struct traced_function *, LLVMValueRef call, struct plan_site *);

/* Sets a site's `result_type`, and its MT_ARRAY and MT_RETURNED. */
void describe_result(
    struct traced_function *, LLVMValueRef call, struct plan_site *);

#endif
