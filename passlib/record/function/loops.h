/* What `mttrace loops` cannot work out from the flow graph and the events. */
#ifndef PASSLIB_LOOPS_H
#define PASSLIB_LOOPS_H

#include "record/function/traced.h"

/* Must be called before any block or edge is changed. */
void loops_write(struct traced_function *);

/*
 * Whether an instruction stores to a variable its own value plus a step that
 * the loop around it does not change, as `i++` does in unoptimised code.
 */
bool loop_store_is_step(const struct traced_function *, LLVMValueRef);

#endif
