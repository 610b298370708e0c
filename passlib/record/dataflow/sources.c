#include "record/dataflow/sources.h"

#include <llvm-c/DebugInfo.h>

#define CERTAIN_SOURCES_MAX 4
#define DEPTH_MAX 6
#define POSSIBLE_VISITS_MAX 64
#define USES_MAX 8

static void
add(struct sources *sources, LLVMValueRef value, enum mt_flow_way way)
{
	for (unsigned i = 0; i < sources->count; i++)
		if (sources->items[i].value == value)
			return;
	if (sources->count <
	    (way == MT_POSSIBLE ? SOURCES_MAX : CERTAIN_SOURCES_MAX))
		sources->items[sources->count++] = (struct source){value, way};
}

static bool
is_arithmetic_intrinsic(LLVMValueRef call)
{
	static const char *const prefixes[] = {"llvm.fmuladd.", "llvm.abs.",
	    "llvm.fabs.", "llvm.bswap.", "llvm.sqrt.", "llvm.expect.",
	    "llvm.vector.reduce.add."};

	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
		if (g_str_has_prefix(ir_callee_name(call), prefixes[i]))
			return true;
	return false;
}

/* How many of its first operands an instruction depends on, and in what way. */
static unsigned
needed_operands(LLVMValueRef instruction, enum mt_flow_way *way)
{
	LLVMTypeRef type = LLVMTypeOf(instruction);

	*way = MT_COMPUTED;
	switch (LLVMGetInstructionOpcode(instruction)) {
	case LLVMBitCast:
	case LLVMPtrToInt:
	case LLVMIntToPtr:
		*way = MT_COPIED;
		return 1;
	case LLVMAnd:
	case LLVMShl:
	case LLVMLShr:
	case LLVMAShr:
		*way = MT_MASKED;
		return LLVMIsConstant(LLVMGetOperand(instruction, 1)) &&
		    !LLVMIsNull(LLVMGetOperand(instruction, 1));
	case LLVMSelect:
		return LLVMGetTypeKind(type) == LLVMPointerTypeKind ||
		    (LLVMGetTypeKind(type) == LLVMIntegerTypeKind &&
			LLVMGetIntTypeWidth(type) > 1 &&
			LLVMIsConstant(LLVMGetOperand(instruction, 1)) &&
			LLVMIsConstant(LLVMGetOperand(instruction, 2)));
	case LLVMCall:
		return is_arithmetic_intrinsic(instruction) ?
		    LLVMGetNumArgOperands(instruction) :
		    0;
	case LLVMOr:
		return 0;
	default:
		return LLVMIsABinaryOperator(instruction) ||
			LLVMIsACastInst(instruction) ||
			LLVMIsACmpInst(instruction) ||
			LLVMIsAUnaryOperator(instruction) ||
			LLVMIsAGetElementPtrInst(instruction) ?
		    LLVMGetNumOperands(instruction) :
		    0;
	}
}

static bool
is_source(LLVMValueRef value)
{
	return LLVMIsALoadInst(value) || LLVMIsAArgument(value) ||
	    LLVMIsAPHINode(value) ||
	    (LLVMIsAInstruction(value) && ir_is_call(value) &&
		!LLVMIsAIntrinsicInst(value));
}

static void
search(struct sources *sources, LLVMValueRef value, enum mt_flow_way way,
    unsigned depth)
{
	enum mt_flow_way step;

	if (is_source(value)) {
		add(sources, value, way);
		return;
	}
	if (!LLVMIsAInstruction(value) || depth == DEPTH_MAX)
		return;
	for (unsigned i = 0, count = needed_operands(value, &step); i < count;
	    i++)
		search(sources, LLVMGetOperand(value, i), MAX(way, step),
		    depth + 1);
}

struct sources
sources_of(LLVMValueRef value)
{
	struct sources sources = {0};

	search(&sources, value, MT_COPIED, 0);
	return sources;
}

static void
search_possible(struct sources *sources, LLVMValueRef value, unsigned *visits)
{
	if (is_source(value))
		add(sources, value, MT_POSSIBLE);
	else if (LLVMIsAInstruction(value) && ++*visits <= POSSIBLE_VISITS_MAX)
		for (int i = 0; i < LLVMGetNumOperands(value); i++)
			search_possible(
			    sources, LLVMGetOperand(value, i), visits);
}

void
sources_add_possible(struct sources *sources, LLVMValueRef value)
{
	search_possible(sources, value, &(unsigned){0});
}

static bool
may_discard(LLVMValueRef user, LLVMValueRef value)
{
	LLVMOpcode opcode = LLVMGetInstructionOpcode(user);

	if (opcode == LLVMSelect)
		return LLVMGetOperand(user, 0) != value;
	return opcode == LLVMFreeze ||
	    ((opcode == LLVMAnd || opcode == LLVMOr) &&
		LLVMGetTypeKind(LLVMTypeOf(user)) == LLVMIntegerTypeKind &&
		LLVMGetIntTypeWidth(LLVMTypeOf(user)) == 1);
}

/* Whether every use of a value may discard it. */
static bool
may_be_unneeded(LLVMValueRef value, unsigned depth)
{
	unsigned count = 0;

	FOR_USES (use, value) {
		LLVMValueRef user = LLVMGetUser(use);
		bool computes = LLVMIsABinaryOperator(user) ||
		    LLVMIsACastInst(user) || LLVMIsACmpInst(user) ||
		    LLVMIsAGetElementPtrInst(user);

		if (++count > USES_MAX ||
		    !(may_discard(user, value) ||
			(computes && depth != 0 &&
			    may_be_unneeded(user, depth - 1))))
			return false;
	}
	return count != 0;
}

/* A load that is hoisted to another block loses its line. */
bool
load_may_be_speculated(LLVMValueRef function, LLVMValueRef load)
{
	if (LLVMGetVolatile(load) || ir_is_atomic(load) ||
	    ir_has_attribute(function, "optnone"))
		return false;
	return (LLVMGetSubprogram(function) != NULL &&
		   LLVMGetDebugLocLine(load) == 0) ||
	    may_be_unneeded(load, 2);
}
