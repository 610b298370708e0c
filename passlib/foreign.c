/*
 * Recognises the accesses that sanitizers and coverage add. They are not the
 * program's, yet few of them are marked as such.
 */
#include <string.h>

#include <glib.h>

#include "access.h"

#define ASAN_SHADOW_OFFSET 0x7fff8000
#define MSAN_SHADOW_MASK 0x500000000000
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
is_tool_address(LLVMValueRef value, unsigned depth)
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
			(opcode == LLVMXor ? MSAN_SHADOW_MASK :
					     ASAN_SHADOW_OFFSET))
			return true;
		break;
	}
	case LLVMSelect:
		return is_tool_address(LLVMGetOperand(value, 1), depth - 1);
	case LLVMGetElementPtr:
	case LLVMIntToPtr:
	case LLVMPtrToInt:
	case LLVMPHI:
		break;
	default:
		return false;
	}
	return LLVMGetNumOperands(value) > 0 &&
	    is_tool_address(LLVMGetOperand(value, 0), depth - 1);
}

bool
access_is_foreign(const struct ir *ir, LLVMValueRef instruction)
{
	static const char mark[] = "nosanitize";

	if (LLVMGetMetadata(instruction,
		LLVMGetMDKindIDInContext(ir->context, mark, strlen(mark))))
		return true;
	if (LLVMIsAStoreInst(instruction))
		return is_tool_address(
		    LLVMGetOperand(instruction, 1), SEARCH_DEPTH);
	return (LLVMIsALoadInst(instruction) ||
		   LLVMIsAAtomicRMWInst(instruction)) &&
	    is_tool_address(LLVMGetOperand(instruction, 0), SEARCH_DEPTH);
}
