/* Declares the scopes and variables of a function, and of each inlined call. */
#ifndef PASSLIB_STATE_SCOPES_H
#define PASSLIB_STATE_SCOPES_H

#include "record/state/context.h"

void scopes_begin(struct function_state *);

/* Declares the variables that optimisation has left no record of. */
void scopes_end(struct function_state *);

/* The row of a location's scope; for NULL, that of the function. */
uint32_t scope_at(struct function_state *, LLVMMetadataRef location);

/* The row of a variable, which starts as DECLARED_BOUND. */
uint32_t scope_variable(struct function_state *, LLVMMetadataRef variable,
    LLVMMetadataRef location);

/* The row of a thread-local global, as a variable of this function. */
uint32_t scope_thread_local(struct function_state *, LLVMMetadataRef variable);

#endif
