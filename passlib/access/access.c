#include <fnmatch.h>
#include <string.h>

#include <glib.h>

#include "access/access.h"
#include "access/foreign.h"
#include "libc/libc_call.h"
#include "target/target.h"

enum { VA_LIST_SIZE = 24, NONE = -1, RESULT = -2 };

/* Intrinsics that move a run of bytes. Numbers are those of arguments. */
static const struct block_move {
	const char *glob;
	signed char to, from, size;
} block_moves[] = {
    {"llvm.memcpy.*", 0, 1, 2},
    {"llvm.memmove.*", 0, 1, 2},
    {"llvm.memset.*", 0, NONE, 2},
    {"llvm.va_start*", 0, NONE, NONE},
    {"llvm.va_copy*", 0, 1, NONE},
};

/*
 * Intrinsics that move a vector. The generic masked forms lost an argument in
 * LLVM 22, so their masks are found by type. With `index`, the pointers are
 * `pointer` plus a vector of indices, times the last argument.
 */
static const struct vector_move {
	const char *glob;
	enum access_shape shape;
	signed char value, pointer, index, mask;
} vector_moves[] = {
    {"llvm.masked.load.*", ACCESS_MASKED, RESULT, 0, NONE, NONE},
    {"llvm.masked.store.*", ACCESS_MASKED, 0, 1, NONE, NONE},
    {"llvm.masked.gather.*", ACCESS_SCATTERED, RESULT, 0, NONE, NONE},
    {"llvm.masked.scatter.*", ACCESS_SCATTERED, 0, 1, NONE, NONE},
    {"llvm.masked.expandload.*", ACCESS_PACKED, RESULT, 0, NONE, NONE},
    {"llvm.masked.compressstore.*", ACCESS_PACKED, 0, 1, NONE, NONE},
    {"llvm.x86.avx*.maskload.*", ACCESS_MASKED, RESULT, 0, NONE, 1},
    {"llvm.x86.avx*.maskstore.*", ACCESS_MASKED, 2, 0, NONE, 1},
    {"llvm.x86.sse2.maskmov.dqu", ACCESS_MASKED, 0, 2, NONE, 1},
    {"llvm.x86.avx2.gather.*", ACCESS_SCATTERED, RESULT, 1, 2, 3},
    {"llvm.x86.avx512.mask.gather*", ACCESS_SCATTERED, RESULT, 1, 2, 3},
    {"llvm.x86.avx512.mask.scatter*", ACCESS_SCATTERED, 3, 0, 2, 1},
    {"llvm.x86.*.ldu.dq*", ACCESS_RANGE, RESULT, 0, NONE, NONE},
};

static bool
is_pointer(LLVMValueRef value)
{
	return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

static unsigned
lane_count(LLVMValueRef vector)
{
	return LLVMGetVectorSize(LLVMTypeOf(vector));
}

static LLVMValueRef
size_of(struct ir *ir, LLVMTypeRef type)
{
	return ir_i64(ir, LLVMStoreSizeOfType(ir->layout, type));
}

static LLVMValueRef
flat_address(struct ir *ir, LLVMValueRef pointer)
{
	return LLVMTypeOf(pointer) == ir->ptr ?
	    pointer :
	    target_of(ir->module)->flat_address(ir, pointer);
}

static LLVMValueRef
flat_addresses(struct ir *ir, LLVMValueRef pointers)
{
	LLVMTypeRef type = LLVMVectorType(ir->ptr, lane_count(pointers));

	if (LLVMTypeOf(pointers) == type)
		return pointers;
	return ir_own(
	    ir, LLVMBuildAddrSpaceCast(ir->builder, pointers, type, ""));
}

static struct access
range_of(struct ir *ir, LLVMValueRef pointer, LLVMValueRef size, bool is_write)
{
	return (struct access){
	    .address = flat_address(ir, pointer),
	    .size = ir_to_i64(ir, size),
	    .is_write = is_write,
	};
}

static struct access
plain_access(struct ir *ir, LLVMValueRef instruction, unsigned pointer,
    LLVMValueRef value, bool is_write)
{
	struct access access =
	    range_of(ir, LLVMGetOperand(instruction, pointer),
		size_of(ir, LLVMTypeOf(value)), is_write);

	access.value = value;
	access.is_atomic = ir_is_atomic(instruction);
	return access;
}

/* What an atomicrmw stored, or NULL for the few operations not known here. */
static LLVMValueRef
modified_value(struct ir *ir, LLVMValueRef old)
{
	static const LLVMOpcode arithmetic[] = {
	    [LLVMAtomicRMWBinOpAdd] = LLVMAdd,
	    [LLVMAtomicRMWBinOpSub] = LLVMSub,
	    [LLVMAtomicRMWBinOpAnd] = LLVMAnd,
	    [LLVMAtomicRMWBinOpNand] = LLVMAnd,
	    [LLVMAtomicRMWBinOpOr] = LLVMOr,
	    [LLVMAtomicRMWBinOpXor] = LLVMXor,
	    [LLVMAtomicRMWBinOpFAdd] = LLVMFAdd,
	    [LLVMAtomicRMWBinOpFSub] = LLVMFSub,
	};
	static const LLVMIntPredicate keeps_old[] = {
	    [LLVMAtomicRMWBinOpMax] = LLVMIntSGT,
	    [LLVMAtomicRMWBinOpMin] = LLVMIntSLT,
	    [LLVMAtomicRMWBinOpUMax] = LLVMIntUGT,
	    [LLVMAtomicRMWBinOpUMin] = LLVMIntULT,
	};
	LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(old);
	LLVMValueRef operand = LLVMGetOperand(old, 1), result;
	LLVMBuilderRef builder = ir->builder;

	if (operation == LLVMAtomicRMWBinOpXchg)
		return operand;
	if (operation == LLVMAtomicRMWBinOpFMax ||
	    operation == LLVMAtomicRMWBinOpFMin)
		return ir_select(ir,
		    LLVMBuildFCmp(builder,
			operation == LLVMAtomicRMWBinOpFMax ? LLVMRealOGT :
							      LLVMRealOLT,
			old, operand, ""),
		    old, operand);
	if (operation < G_N_ELEMENTS(keeps_old) && keeps_old[operation] != 0)
		return ir_select(ir,
		    LLVMBuildICmp(
			builder, keeps_old[operation], old, operand, ""),
		    old, operand);
	if (operation >= G_N_ELEMENTS(arithmetic) || arithmetic[operation] == 0)
		return NULL;
	result = ir_own(ir,
	    LLVMBuildBinOp(builder, arithmetic[operation], old, operand, ""));
	return operation == LLVMAtomicRMWBinOpNand ?
	    ir_own(ir, LLVMBuildNot(builder, result, "")) :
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
describe_block_move(struct ir *ir, LLVMValueRef call,
    const struct block_move *move, struct access *accesses)
{
	int arguments = LLVMGetNumArgOperands(call);
	unsigned count = 0;

	/* Nothing makes a program's own function of the same name conform. */
	if (MAX(MAX(move->to, move->from), move->size) >= arguments)
		return 0;
	LLVMValueRef to = LLVMGetOperand(call, move->to);
	LLVMValueRef from =
	    move->from == NONE ? NULL : LLVMGetOperand(call, move->from);
	LLVMValueRef size = move->size == NONE ?
	    ir_i64(ir, VA_LIST_SIZE) :
	    LLVMGetOperand(call, move->size);

	if (!is_pointer(to) || (from != NULL && !is_pointer(from)) ||
	    LLVMGetTypeKind(LLVMTypeOf(size)) != LLVMIntegerTypeKind)
		return 0;
	if (from != NULL)
		accesses[count++] = range_of(ir, from, size, false);
	accesses[count++] = range_of(ir, to, size, true);
	return count;
}

/* In x86's own intrinsics, a lane is on if its sign bit is. */
static LLVMValueRef
lane_mask(struct ir *ir, LLVMValueRef call, const struct vector_move *move)
{
	for (unsigned i = 0; move->mask == NONE; i++) {
		LLVMValueRef argument = LLVMGetOperand(call, i);
		LLVMTypeRef type = LLVMTypeOf(argument);

		if ((int)i != move->value &&
		    LLVMGetTypeKind(type) == LLVMVectorTypeKind &&
		    LLVMGetElementType(type) == ir->i1)
			return argument;
	}
	LLVMValueRef mask = LLVMGetOperand(call, move->mask);
	LLVMTypeRef lane = LLVMGetElementType(LLVMTypeOf(mask));
	LLVMTypeRef integers =
	    LLVMVectorType(LLVMIntTypeInContext(ir->context,
			       LLVMSizeOfTypeInBits(ir->layout, lane)),
		lane_count(mask));

	if (lane == ir->i1)
		return mask;
	if (integers != LLVMTypeOf(mask))
		mask = ir_own(
		    ir, LLVMBuildBitCast(ir->builder, mask, integers, ""));
	return ir_own(ir,
	    LLVMBuildICmp(
		ir->builder, LLVMIntSLT, mask, LLVMConstNull(integers), ""));
}

static void
apply_indices(struct ir *ir, LLVMValueRef call, const struct vector_move *move,
    struct access *access)
{
	LLVMValueRef indices = LLVMGetOperand(call, move->index);
	LLVMValueRef scale =
	    LLVMGetOperand(call, LLVMGetNumArgOperands(call) - 1);
	unsigned count = MIN(lane_count(indices), lane_count(access->value));

	indices = ir_shuffle(ir, indices, indices, 0, count);
	access->mask = ir_shuffle(ir, access->mask, access->mask, 0, count);
	access->address = ir_own(ir,
	    LLVMBuildGEP2(ir->builder,
		LLVMArrayType2(ir->i8, LLVMConstIntGetZExtValue(scale)),
		access->address, &indices, 1, ""));
}

static unsigned
describe_vector_move(struct ir *ir, LLVMValueRef call,
    const struct vector_move *move, struct access *access)
{
	LLVMValueRef value =
	    move->value == RESULT ? call : LLVMGetOperand(call, move->value);
	LLVMValueRef pointer = LLVMGetOperand(call, move->pointer);
	LLVMTypeRef type = LLVMTypeOf(value);

	if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
		return 0;
	*access = (struct access){
	    .shape = move->shape,
	    .is_write = move->value != RESULT,
	    .address = is_pointer(pointer) ? flat_address(ir, pointer) :
					     flat_addresses(ir, pointer),
	    .size = size_of(ir,
		move->shape == ACCESS_RANGE ? type : LLVMGetElementType(type)),
	    .value = value,
	};
	if (move->shape != ACCESS_RANGE)
		access->mask = lane_mask(ir, call, move);
	if (move->index != NONE)
		apply_indices(ir, call, move, access);
	return 1;
}

static bool
name_matches(const char *glob, const char *name)
{
	return glob[0] == name[0] && fnmatch(glob, name, 0) == 0;
}

static unsigned
describe_builtin(struct ir *ir, LLVMValueRef call,
    const struct libc_range *ranges, struct access *accesses)
{
	unsigned count = 0;

	for (; ranges[count].measure != LIBC_NO_RANGE; count++)
		accesses[count] =
		    range_of(ir, libc_argument(call, ranges[count].pointer),
			libc_argument(call, ranges[count].a),
			ranges[count].is_write);
	return count;
}

static unsigned
describe_call(struct ir *ir, LLVMValueRef call, struct access *accesses)
{
	const char *name = ir_callee_name(call);
	const struct libc_function *row = libc_row_of(call);

	if (row != NULL && (row->effects & LIBC_BUILTIN) != 0)
		return describe_builtin(ir, call, row->ranges, accesses);
	for (size_t i = 0; i < G_N_ELEMENTS(block_moves); i++)
		if (name_matches(block_moves[i].glob, name))
			return describe_block_move(
			    ir, call, &block_moves[i], accesses);
	for (size_t i = 0; i < G_N_ELEMENTS(vector_moves); i++)
		if (name_matches(vector_moves[i].glob, name))
			return describe_vector_move(
			    ir, call, &vector_moves[i], accesses);
	return 0;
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
		return describe_call(ir, instruction, accesses);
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
