/* Finds the loads, calls, arguments and phis that a value depends on. */
#ifndef PASSLIB_SOURCES_H
#define PASSLIB_SOURCES_H

#include "ir/ir.h"
#include "mttrace.h"

#define SOURCES_MAX 12

struct sources {
	unsigned count;
	struct source {
		LLVMValueRef value;
		enum mt_flow_way way;
	} items[SOURCES_MAX];
};

/*
 * Lists only dependences that hold whatever the other operands are. The
 * optimiser loads values that are not needed, and then discards them with
 * `and`, `or`, `select` and `freeze`, so the search stops at those.
 */
struct sources sources_of(LLVMValueRef);

/* Adds the other values that it is computed from, as MT_POSSIBLE. */
void sources_add_possible(struct sources *, LLVMValueRef);

/* Whether the optimiser may have moved a load out from under its condition. */
bool load_may_be_speculated(LLVMValueRef function, LLVMValueRef load);

#endif
