/* Declares a unit's globals, and has the recorder write their addresses. */
#ifndef PASSLIB_STATE_GLOBALS_H
#define PASSLIB_STATE_GLOBALS_H

#include "record/state/context.h"

/* Lists the globals, and the functions that pointers may hold. */
GPtrArray *globals_list(struct ir *);

/* Call it after the functions, since static variables are in their scopes. */
void globals_declare(struct unit *);

/* Adds a constructor that gives struct abi_state_unit to the recorder. */
void globals_register(struct unit *, LLVMValueRef descriptor);

#endif
