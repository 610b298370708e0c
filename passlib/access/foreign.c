/*
 * Sanitizers and coverage tools add accesses, and mark few of them as theirs.
 * Swift's error slot is not memory at all: it stands for a register.
 */
#include <string.h>

#include <glib.h>
#include <llvm-c/DebugInfo.h>

#include "access/foreign.h"
#include "ir/arguments.h"
#include "ir/function.h"
#include "target/target.h"

#define FOREIGN_MARK "nosanitize"
#define SEARCH_DEPTH 4

static bool
is_tool_variable(LLVMValueRef global)
{
	static const char *const prefixes[] = {"__profc_", "__profbm_",
	    "__llvm_gcov_ctr", "__sancov_", "__asan_", "__msan_"};

	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
		if (g_str_has_prefix(ir_name(global), prefixes[i]))
			return true;
	return false;
}

static bool
is_tool_address(const struct target *target, LLVMValueRef value, unsigned depth)
{
	if (LLVMIsAGlobalValue(value))
		return is_tool_variable(value);
	if (depth == 0 ||
	    (!LLVMIsAInstruction(value) && !LLVMIsAConstantExpr(value)))
		return false;
	LLVMOpcode opcode = LLVMIsAInstruction(value) ?
	    LLVMGetInstructionOpcode(value) :
	    LLVMGetConstOpcode(value);

	switch (opcode) {
	case LLVMAdd:
	case LLVMOr:
	case LLVMXor: {
		LLVMValueRef term = LLVMGetOperand(value, 1);

		if (LLVMIsAConstantInt(term) &&
		    LLVMGetIntTypeWidth(LLVMTypeOf(term)) == 64 &&
		    LLVMConstIntGetZExtValue(term) ==
			(opcode == LLVMXor ? target->msan_shadow_mask :
					     target->asan_shadow_offset))
			return true;
		break;
	}
	case LLVMSelect:
		return is_tool_address(
		    target, LLVMGetOperand(value, 1), depth - 1);
	case LLVMGetElementPtr:
	case LLVMIntToPtr:
	case LLVMPtrToInt:
	case LLVMPHI:
		break;
	default:
		return false;
	}
	return LLVMGetNumOperands(value) > 0 &&
	    is_tool_address(target, LLVMGetOperand(value, 0), depth - 1);
}

bool
foreign_instruction(const struct ir *ir, LLVMValueRef instruction)
{
	bool is_store = LLVMIsAStoreInst(instruction) != NULL;

	if (LLVMGetMetadata(instruction, ir_metadata_kind(ir, FOREIGN_MARK)))
		return true;
	return (is_store || LLVMIsALoadInst(instruction) ||
		   LLVMIsAAtomicRMWInst(instruction)) &&
	    is_tool_address(target_of(ir->module),
		LLVMGetOperand(instruction, is_store), SEARCH_DEPTH);
}

bool
foreign_is_error_slot(LLVMValueRef holder, unsigned index)
{
	return (LLVMIsAFunction(holder) || ir_is_call(holder)) &&
	    argument_has_attribute(holder, index + 1, "swifterror");
}

/*
 * Printing takes time in proportion to the function, and LLVM 22 cannot print
 * an alloca that is in none. So a copy is printed, in a function of its own.
 */
static char *
print_alone(struct ir *ir, LLVMValueRef instruction)
{
	struct ir scratch;

	ir_init(&scratch, LLVMModuleCreateWithNameInContext("", ir->context));
	function_begin_body(&scratch,
	    LLVMAddFunction(scratch.module, "alone",
		LLVMFunctionType(ir->void_type, NULL, 0, false)));
	LLVMValueRef copy = LLVMInstructionClone(instruction);

	LLVMInsertIntoBuilder(scratch.builder, copy);
	LLVMInstructionSetDebugLoc(copy, NULL);
	char *text = LLVMPrintValueToString(copy);

	ir_dispose(&scratch);
	LLVMDisposeModule(scratch.module);
	return text;
}

/* LLVM-C shows the swifterror flag only in an instruction's text. */
static bool
allocates_error_slot(struct ir *ir, LLVMValueRef instruction)
{
	if (!LLVMIsAAllocaInst(instruction) ||
	    LLVMGetAllocatedType(instruction) != ir->ptr ||
	    !LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)))
		return false;
	char *text = print_alone(ir, instruction);
	bool is_slot = strstr(text, "alloca swifterror ") != NULL;

	LLVMDisposeMessage(text);
	return is_slot;
}

static void
mark_slot(struct ir *ir, LLVMValueRef slot)
{
	unsigned kind = ir_metadata_kind(ir, FOREIGN_MARK);

	if (LLVMIsAInstruction(slot))
		ir_set_metadata(ir, slot, kind, NULL, 0);
	FOR_USES (use, slot)
		if (!ir_is_call(LLVMGetUser(use)))
			ir_set_metadata(ir, LLVMGetUser(use), kind, NULL, 0);
}

void
foreign_mark_error_slots(struct ir *ir, LLVMValueRef function)
{
	for (unsigned i = 0; i < LLVMCountParams(function); i++)
		if (foreign_is_error_slot(function, i))
			mark_slot(ir, LLVMGetParam(function, i));
	FOR_BLOCKS (block, function)
		FOR_INSTRUCTIONS (instruction, block)
			if (allocates_error_slot(ir, instruction))
				mark_slot(ir, instruction);
}
