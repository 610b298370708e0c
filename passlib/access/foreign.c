/*
 * Recognises the accesses that sanitizers and coverage add. They are not the
 * program's, yet few of them are marked as such. Nor is Swift's error slot
 * memory at all: it stands for a register, and has no address to take.
 */
#include <string.h>

#include <glib.h>
#include <llvm-c/DebugInfo.h>

#include "access/foreign.h"
#include "ir/function.h"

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

static unsigned
foreign_mark(const struct ir *ir)
{
	static const char name[] = "nosanitize";

	return LLVMGetMDKindIDInContext(ir->context, name, strlen(name));
}

bool
foreign_instruction(const struct ir *ir, LLVMValueRef instruction)
{
	if (LLVMGetMetadata(instruction, foreign_mark(ir)))
		return true;
	if (LLVMIsAStoreInst(instruction))
		return is_tool_address(
		    LLVMGetOperand(instruction, 1), SEARCH_DEPTH);
	return (LLVMIsALoadInst(instruction) ||
		   LLVMIsAAtomicRMWInst(instruction)) &&
	    is_tool_address(LLVMGetOperand(instruction, 0), SEARCH_DEPTH);
}

bool
foreign_is_error_slot(LLVMValueRef holder, unsigned index)
{
	static const char name[] = "swifterror";
	unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));

	if (LLVMIsAFunction(holder))
		return LLVMGetEnumAttributeAtIndex(holder, index + 1, kind);
	return ir_is_call(holder) &&
	    LLVMGetCallSiteEnumAttribute(holder, index + 1, kind);
}

/*
 * Printing takes time in proportion to the function, and LLVM 22 cannot print
 * an alloca that is in none. So a copy is given a function to itself.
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

/* LLVM-C tells only in text. */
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
	LLVMValueRef empty = LLVMMetadataAsValue(
	    ir->context, LLVMMDNodeInContext2(ir->context, NULL, 0));

	if (LLVMIsAInstruction(slot))
		LLVMSetMetadata(slot, foreign_mark(ir), empty);
	for (LLVMUseRef use = LLVMGetFirstUse(slot); use != NULL;
	    use = LLVMGetNextUse(use))
		if (!ir_is_call(LLVMGetUser(use)))
			LLVMSetMetadata(
			    LLVMGetUser(use), foreign_mark(ir), empty);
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
