/*
 * A debugger stops in a function where its prologue ends, and LLVM 22 looks for
 * that only before the first branch, which is now mtcc's. So in unoptimised
 * code the arguments are saved first, and mtcc's code takes the first line.
 */
#include <llvm-c/DebugInfo.h>

#include "ir/function.h"
#include "ir/prologue.h"

/* Code that mtcc puts before an instruction with no line gets line 0. */
static bool
has_line_zero(LLVMValueRef value)
{
	return LLVMIsAInstruction(value) &&
	    LLVMInstructionGetDebugLoc(value) != NULL &&
	    LLVMGetDebugLocLine(value) == 0;
}

static bool
saves_argument(LLVMValueRef instruction)
{
	if (LLVMInstructionGetDebugLoc(instruction) != NULL)
		return false;
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
		if (has_line_zero(LLVMGetOperand(instruction, i)))
			return false;
	if (LLVMIsAStoreInst(instruction))
		return !LLVMGetVolatile(instruction);
	return LLVMIsACastInst(instruction) ||
	    LLVMIsAGetElementPtrInst(instruction);
}

void
prologue_restore(struct ir *ir, LLVMValueRef function)
{
	if (LLVMIsDeclaration(function) ||
	    LLVMGetSubprogram(function) == NULL ||
	    !ir_has_attribute(function, "optnone"))
		return;
	LLVMValueRef start = function_start(function), body = start;

	if (!has_line_zero(start))
		return;
	while (!LLVMIsATerminatorInst(body) &&
	    (has_line_zero(body) || saves_argument(body))) {
		LLVMValueRef next = LLVMGetNextInstruction(body);

		if (!has_line_zero(body))
			ir_move_before(ir, body, start);
		body = next;
	}
	if (LLVMInstructionGetDebugLoc(body) == NULL)
		return;
	for (; start != body; start = LLVMGetNextInstruction(start))
		LLVMInstructionSetDebugLoc(
		    start, LLVMInstructionGetDebugLoc(body));
}
