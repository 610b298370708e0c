#include <llvm/Config/llvm-config.h>

#include "access/access.h"
#include "access/call_access.h"
#include "access/foreign.h"

/* The processor decides the length of a scalable vector. */
static LLVMValueRef
stored_size(struct ir *ir, LLVMTypeRef type)
{
	if (LLVMGetTypeKind(type) != LLVMScalableVectorTypeKind)
		return ir_i64(ir, LLVMStoreSizeOfType(ir->layout, type));
	return ir_arithmetic(ir, LLVMMul,
	    ir_call(ir, ir_intrinsic(ir, "llvm.vscale", ir->i64), NULL),
	    stored_size(ir,
		LLVMVectorType(
		    LLVMGetElementType(type), LLVMGetVectorSize(type))));
}

static struct access
plain_access(struct ir *ir, LLVMValueRef instruction, unsigned pointer,
    LLVMValueRef value, bool is_write)
{
	struct access access =
	    access_range(ir, LLVMGetOperand(instruction, pointer),
		stored_size(ir, LLVMTypeOf(value)), is_write);

	access.value = value;
	access.is_atomic = ir_is_atomic(instruction);
	return access;
}

/* These count up to `limit` and back to zero, or the other way. */
static LLVMValueRef
wrapped_count(struct ir *ir, LLVMValueRef old, LLVMValueRef limit, bool is_up)
{
	LLVMBuilderRef builder = ir->builder;
	LLVMValueRef next = ir_own(ir,
	    LLVMBuildBinOp(builder, is_up ? LLVMAdd : LLVMSub, old,
		LLVMConstInt(LLVMTypeOf(old), 1, false), ""));

	if (is_up)
		return ir_zero_if(ir,
		    LLVMBuildICmp(builder, LLVMIntUGE, old, limit, ""), next);
	return ir_select(ir,
	    LLVMBuildICmp(builder, LLVMIntUGE, next, limit, ""), limit, next);
}

/* What an atomicrmw stored, or NULL for an operation that is not known here. */
static LLVMValueRef
modified_value(struct ir *ir, LLVMValueRef old)
{
	static const struct {
		LLVMOpcode opcode;
		const char *intrinsic;
	} ways[] = {
	    [LLVMAtomicRMWBinOpAdd] = {.opcode = LLVMAdd},
	    [LLVMAtomicRMWBinOpSub] = {.opcode = LLVMSub},
	    [LLVMAtomicRMWBinOpAnd] = {.opcode = LLVMAnd},
	    [LLVMAtomicRMWBinOpNand] = {.opcode = LLVMAnd},
	    [LLVMAtomicRMWBinOpOr] = {.opcode = LLVMOr},
	    [LLVMAtomicRMWBinOpXor] = {.opcode = LLVMXor},
	    [LLVMAtomicRMWBinOpFAdd] = {.opcode = LLVMFAdd},
	    [LLVMAtomicRMWBinOpFSub] = {.opcode = LLVMFSub},
	    [LLVMAtomicRMWBinOpMax] = {.intrinsic = "llvm.smax"},
	    [LLVMAtomicRMWBinOpMin] = {.intrinsic = "llvm.smin"},
	    [LLVMAtomicRMWBinOpUMax] = {.intrinsic = "llvm.umax"},
	    [LLVMAtomicRMWBinOpUMin] = {.intrinsic = "llvm.umin"},
	    [LLVMAtomicRMWBinOpFMax] = {.intrinsic = "llvm.maxnum"},
	    [LLVMAtomicRMWBinOpFMin] = {.intrinsic = "llvm.minnum"},
#if LLVM_VERSION_MAJOR >= 21
	    [LLVMAtomicRMWBinOpUSubSat] = {.intrinsic = "llvm.usub.sat"},
	    [LLVMAtomicRMWBinOpFMaximum] = {.intrinsic = "llvm.maximum"},
	    [LLVMAtomicRMWBinOpFMinimum] = {.intrinsic = "llvm.minimum"},
#endif
	};
	LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(old);
	LLVMValueRef operand = LLVMGetOperand(old, 1);

	if (operation == LLVMAtomicRMWBinOpXchg)
		return operand;
	if (operation == LLVMAtomicRMWBinOpUIncWrap ||
	    operation == LLVMAtomicRMWBinOpUDecWrap)
		return wrapped_count(
		    ir, old, operand, operation == LLVMAtomicRMWBinOpUIncWrap);
	if (operation >= G_N_ELEMENTS(ways))
		return NULL;
	if (ways[operation].intrinsic != NULL)
		return ir_call(ir,
		    ir_intrinsic(
			ir, ways[operation].intrinsic, LLVMTypeOf(old)),
		    (LLVMValueRef[]){old, operand});
	if (ways[operation].opcode == 0)
		return NULL;
	LLVMValueRef result = ir_own(ir,
	    LLVMBuildBinOp(
		ir->builder, ways[operation].opcode, old, operand, ""));

	return operation == LLVMAtomicRMWBinOpNand ?
	    ir_own(ir, LLVMBuildNot(ir->builder, result, "")) :
	    result;
}

static unsigned
describe_modify(struct ir *ir, LLVMValueRef instruction, bool with_value,
    struct access *accesses)
{
	accesses[0] = plain_access(ir, instruction, 0, instruction, false);
	accesses[1] = accesses[0];
	accesses[1].is_write = true;
	ir_after(ir, instruction);
	accesses[1].value = with_value ? modified_value(ir, instruction) : NULL;
	return 2;
}

/* A compare-and-exchange that fails stores nothing. */
static unsigned
describe_exchange(struct ir *ir, LLVMValueRef instruction, bool with_value,
    struct access *accesses)
{
	accesses[1] = plain_access(
	    ir, instruction, 0, LLVMGetOperand(instruction, 2), true);
	accesses[0] = accesses[1];
	accesses[0].is_write = false;
	ir_after(ir, instruction);
	if (with_value)
		accesses[0].value = ir_own(
		    ir, LLVMBuildExtractValue(ir->builder, instruction, 0, ""));
	accesses[1].is_late = true;
	accesses[1].size = ir_select(ir,
	    LLVMBuildExtractValue(ir->builder, instruction, 1, ""),
	    accesses[1].size, ir_i64(ir, 0));
	return 2;
}

static unsigned
describe(struct ir *ir, LLVMValueRef instruction, bool with_value,
    struct access *accesses)
{
	switch (LLVMGetInstructionOpcode(instruction)) {
	case LLVMLoad:
		*accesses =
		    plain_access(ir, instruction, 0, instruction, false);
		return 1;
	case LLVMStore:
		*accesses = plain_access(
		    ir, instruction, 1, LLVMGetOperand(instruction, 0), true);
		return 1;
	case LLVMAtomicRMW:
		return describe_modify(ir, instruction, with_value, accesses);
	case LLVMAtomicCmpXchg:
		return describe_exchange(ir, instruction, with_value, accesses);
	case LLVMCall:
	case LLVMInvoke:
		return call_access_describe(ir, instruction, accesses);
	case LLVMVAArg:
		ir_warn(ir,
		    "the trace will lack the accesses of va_arg in %s(), because "
		    "code generation chooses them",
		    ir_name(IR_FUNCTION_OF(instruction)));
		return 0;
	default:
		return 0;
	}
}

unsigned
access_describe(struct ir *ir, LLVMValueRef instruction, bool with_value,
    struct access accesses[ACCESS_MAX])
{
	if (LLVMIsAPHINode(instruction) || ir_is_own(ir, instruction) ||
	    foreign_instruction(ir, instruction))
		return 0;
	ir_before(ir, instruction);
	unsigned count = describe(ir, instruction, with_value, accesses);

	for (unsigned i = 0; i < count && !with_value; i++)
		accesses[i].value = NULL;
	return count;
}
