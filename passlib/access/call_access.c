#include "access/call_access.h"
#include "access/intrinsics.h"
#include "libc/libc_call.h"
#include "target/target.h"

/* The bits of a `memory` attribute for memory that no pointer leads to. */
#define INACCESSIBLE_MEMORY 0xc

/* Returns NULL for 0, or if there is no such argument. */
static LLVMValueRef
argument(LLVMValueRef call, int number)
{
	if (number == INTRINSIC_RESULT)
		return call;
	return number > 0 && number <= (int)LLVMGetNumArgOperands(call) ?
	    LLVMGetOperand(call, number - 1) :
	    NULL;
}

static bool
has_kind(LLVMValueRef value, LLVMTypeKind kind)
{
	return value != NULL && LLVMGetTypeKind(LLVMTypeOf(value)) == kind;
}

static unsigned
lane_count(LLVMValueRef vector)
{
	return LLVMGetVectorSize(LLVMTypeOf(vector));
}

static uint64_t
element_size(struct ir *ir, LLVMValueRef call, const struct intrinsic *row)
{
	if (row->bytes != 0)
		return row->bytes;
	LLVMTypeRef type = row->typed_pointer == 0 ?
	    LLVMTypeOf(argument(call, row->value)) :
	    LLVMGetTypeAttributeValue(LLVMGetCallSiteEnumAttribute(
		call, row->typed_pointer, ir_attribute_kind("elementtype")));

	if (row->vectors != 0 && LLVMGetTypeKind(type) == LLVMStructTypeKind)
		type = LLVMStructGetTypeAtIndex(type, 0);
	if (row->is_one_lane)
		type = LLVMGetElementType(type);
	return LLVMStoreSizeOfType(ir->layout, type) * MAX(row->vectors, 1);
}

static LLVMValueRef
range_size(struct ir *ir, LLVMValueRef call, const struct intrinsic *row)
{
	if (row->form == FORM_VA_LISTS)
		return ir_i64(ir,
		    target_of(ir->module)->va_list_size(IR_FUNCTION_OF(call)));
	uint64_t bytes = element_size(ir, call, row);

	if (row->count == 0)
		return ir_i64(ir, bytes);
	LLVMValueRef count = ir_to_i64(ir, argument(call, row->count));

	return bytes == 1 ?
	    count :
	    ir_arithmetic(ir, LLVMMul, count, ir_i64(ir, bytes));
}

/* A program's own function may have a row's name, and other arguments. */
static bool
ranges_fit(LLVMValueRef call, const struct intrinsic *row)
{
	for (size_t i = 0; i < INTRINSIC_RANGES_MAX; i++) {
		const struct intrinsic_range *range = &row->ranges[i];

		if (range->pointer != 0 &&
		    !has_kind(
			argument(call, range->pointer), LLVMPointerTypeKind))
			return false;
		if ((range->flags & (RANGE_IF_TRUE | RANGE_IF_FALSE)) &&
		    (!LLVMIsACallInst(call) ||
			!has_kind(call, LLVMIntegerTypeKind)))
			return false;
	}
	return row->count == 0 ||
	    has_kind(argument(call, row->count), LLVMIntegerTypeKind);
}

static void
apply_flags(
    struct ir *ir, LLVMValueRef call, unsigned flags, struct access *access)
{
	access->is_atomic = flags & RANGE_ATOMIC;
	access->is_late = flags & (RANGE_IF_TRUE | RANGE_IF_FALSE);
	if (flags & RANGE_ALIGNED)
		access->address = ir_own(ir,
		    LLVMBuildIntToPtr(ir->builder,
			ir_arithmetic(ir, LLVMAnd, access->address,
			    LLVMConstNeg(access->size)),
			ir->ptr, ""));
	if (!access->is_late)
		return;
	ir_after(ir, call);
	access->size = ir_zero_if(ir,
	    LLVMBuildICmp(ir->builder,
		flags & RANGE_IF_TRUE ? LLVMIntEQ : LLVMIntNE, call,
		LLVMConstNull(LLVMTypeOf(call)), ""),
	    access->size);
	ir_before(ir, call);
}

static unsigned
describe_ranges(struct ir *ir, LLVMValueRef call, const struct intrinsic *row,
    struct access *accesses)
{
	unsigned count = 0;

	if (!ranges_fit(call, row))
		return 0;
	LLVMValueRef size = range_size(ir, call, row);

	for (; count < INTRINSIC_RANGES_MAX && row->ranges[count].pointer != 0;
	    count++) {
		const struct intrinsic_range *range = &row->ranges[count];

		accesses[count] = access_range(ir,
		    ir_offset(
			ir, argument(call, range->pointer), range->offset),
		    size, range->flags & RANGE_WRITTEN);
		if (row->count == 0 && row->vectors == 0)
			accesses[count].value = argument(call, row->value);
		apply_flags(ir, call, range->flags, &accesses[count]);
	}
	return count;
}

static LLVMValueRef
as_lanes(struct ir *ir, LLVMValueRef value, unsigned lane_bits)
{
	LLVMTypeRef type = LLVMVectorType(
	    LLVMIntTypeInContext(ir->context, lane_bits),
	    LLVMSizeOfTypeInBits(ir->layout, LLVMTypeOf(value)) / lane_bits);

	return type == LLVMTypeOf(value) ?
	    value :
	    ir_own(ir, LLVMBuildBitCast(ir->builder, value, type, ""));
}

static bool
is_mask(const struct ir *ir, LLVMValueRef value)
{
	return has_kind(value, LLVMVectorTypeKind) &&
	    LLVMGetElementType(LLVMTypeOf(value)) == ir->i1;
}

/* A mask is a bit for each lane, or else the lanes' sign bits. */
static LLVMValueRef
lane_mask(struct ir *ir, LLVMValueRef call, const struct intrinsic *row,
    unsigned lane_bytes)
{
	LLVMValueRef mask = argument(call, row->mask);

	for (int number = 1; mask == NULL; number++)
		if (number != row->value && is_mask(ir, argument(call, number)))
			mask = argument(call, number);
	if (is_mask(ir, mask) || has_kind(mask, LLVMIntegerTypeKind))
		return as_lanes(ir, mask, 1);
	mask = as_lanes(ir, mask, 8 * lane_bytes);
	return ir_own(ir,
	    LLVMBuildICmp(ir->builder, LLVMIntSLT, mask,
		LLVMConstNull(LLVMTypeOf(mask)), ""));
}

/* Builds a vector of each lane's number times `factor`, as i64. */
static LLVMValueRef
lane_numbers(struct ir *ir, unsigned count, LLVMValueRef factor)
{
	LLVMValueRef numbers = LLVMGetPoison(LLVMVectorType(ir->i64, count));

	for (unsigned i = 0; i < count; i++)
		numbers = ir_own(ir,
		    LLVMBuildInsertElement(ir->builder, numbers,
			ir_arithmetic(ir, LLVMMul, factor, ir_i64(ir, i)),
			ir_i32(ir, i), ""));
	return numbers;
}

static LLVMValueRef
limit_mask(struct ir *ir, LLVMValueRef mask, LLVMValueRef length)
{
	for (unsigned i = 0; i < lane_count(mask); i++) {
		LLVMValueRef lane = ir_i32(ir, i);

		mask = ir_own(ir,
		    LLVMBuildInsertElement(ir->builder, mask,
			ir_zero_if(ir,
			    LLVMBuildICmp(
				ir->builder, LLVMIntUGE, lane, length, ""),
			    ir_own(ir,
				LLVMBuildExtractElement(
				    ir->builder, mask, lane, ""))),
			lane, ""));
	}
	return mask;
}

static LLVMValueRef
lane_addresses(struct ir *ir, LLVMValueRef call, const struct intrinsic *row,
    unsigned count)
{
	LLVMValueRef pointer = argument(call, row->ranges[0].pointer);
	LLVMValueRef indices = argument(call, row->index);
	LLVMTypeRef unit = ir->i8, flat = LLVMVectorType(ir->ptr, count);

	if (has_kind(pointer, LLVMVectorTypeKind))
		return LLVMTypeOf(pointer) == flat ?
		    pointer :
		    ir_own(ir,
			LLVMBuildAddrSpaceCast(ir->builder, pointer, flat, ""));
	pointer = access_flat_address(ir, pointer);
	if (row->form != FORM_SCATTERED)
		return pointer;
	if (indices == NULL) {
		indices = lane_numbers(ir, count,
		    ir_own(ir,
			LLVMBuildSExt(ir->builder, argument(call, row->stride),
			    ir->i64, "")));
	} else {
		indices = ir_shuffle(ir, indices, indices, 0, count);
		unit = LLVMArrayType2(ir->i8,
		    LLVMConstIntGetZExtValue(
			argument(call, LLVMGetNumArgOperands(call))));
	}
	return ir_own(
	    ir, LLVMBuildGEP2(ir->builder, unit, pointer, &indices, 1, ""));
}

/* A mask or a vector of indices may have more lanes than are moved. */
static struct access
describe_lanes(struct ir *ir, LLVMValueRef call, const struct intrinsic *row)
{
	LLVMValueRef value = argument(call, row->value);
	unsigned bytes = row->bytes != 0 ?
	    row->bytes :
	    LLVMStoreSizeOfType(
		ir->layout, LLVMGetElementType(LLVMTypeOf(value)));
	LLVMValueRef mask = lane_mask(ir, call, row, bytes);
	unsigned count = lane_count(value != NULL ? value : mask);

	if (row->index != 0)
		count = MIN(count, lane_count(argument(call, row->index)));
	mask = ir_shuffle(ir, mask, mask, 0, count);
	if (row->length != 0)
		mask = limit_mask(ir, mask, argument(call, row->length));
	return (struct access){
	    .shape = row->form == FORM_MASKED ? ACCESS_MASKED :
		row->form == FORM_PACKED      ? ACCESS_PACKED :
						ACCESS_SCATTERED,
	    .is_write = row->ranges[0].flags & RANGE_WRITTEN,
	    .address = lane_addresses(ir, call, row, count),
	    .size = ir_i64(ir, bytes),
	    .mask = mask,
	    .value = row->bytes == 0 ? value : NULL,
	};
}

static bool
takes_pointer(LLVMValueRef call)
{
	for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
		LLVMValueRef value = LLVMGetOperand(call, i);
		LLVMTypeRef type = LLVMTypeOf(value);

		if (has_kind(value, LLVMVectorTypeKind) ||
		    has_kind(value, LLVMScalableVectorTypeKind))
			type = LLVMGetElementType(type);
		if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
			return true;
	}
	return false;
}

static bool
may_touch_memory(LLVMValueRef call)
{
	LLVMAttributeRef effects =
	    LLVMGetEnumAttributeAtIndex(LLVMGetCalledValue(call),
		LLVMAttributeFunctionIndex, ir_attribute_kind("memory"));

	return takes_pointer(call) &&
	    (effects == NULL ||
		(LLVMGetEnumAttributeValue(effects) & ~INACCESSIBLE_MEMORY) !=
		    0);
}

static unsigned
warn_of_unknown(struct ir *ir, LLVMValueRef call)
{
	ir_warn(ir,
	    "the trace will lack the accesses that %s makes in %s(), because "
	    "mtcc cannot tell which bytes they are",
	    ir_callee_name(call), ir_name(IR_FUNCTION_OF(call)));
	return 0;
}

static unsigned
describe_row(struct ir *ir, LLVMValueRef call, const struct intrinsic *row,
    struct access *accesses)
{
	if (row->form == FORM_HARMLESS)
		return 0;
	if (row->form == FORM_RANGES || row->form == FORM_VA_LISTS)
		return describe_ranges(ir, call, row, accesses);
	if (row->form == FORM_UNKNOWN ||
	    has_kind(argument(call, row->value), LLVMScalableVectorTypeKind))
		return warn_of_unknown(ir, call);
	*accesses = describe_lanes(ir, call, row);
	return 1;
}

static unsigned
describe_builtin(struct ir *ir, LLVMValueRef call,
    const struct libc_range *ranges, struct access *accesses)
{
	unsigned count = 0;

	for (; ranges[count].measure != LIBC_NO_RANGE; count++)
		accesses[count] =
		    access_range(ir, libc_argument(call, ranges[count].pointer),
			libc_argument(call, ranges[count].a),
			ranges[count].is_write);
	return count;
}

/* A structure that is passed by value is read where the caller keeps it. */
static unsigned
describe_copied_arguments(
    struct ir *ir, LLVMValueRef call, struct access *accesses)
{
	unsigned kind = ir_attribute_kind("byval"), count = 0;

	for (unsigned n = 1; n <= LLVMGetNumArgOperands(call); n++) {
		LLVMAttributeRef copied =
		    LLVMGetCallSiteEnumAttribute(call, n, kind);

		if (copied == NULL)
			continue;
		if (count == ACCESS_MAX)
			return count + warn_of_unknown(ir, call);
		accesses[count++] = access_range(ir, argument(call, n),
		    ir_i64(ir,
			LLVMABISizeOfType(
			    ir->layout, LLVMGetTypeAttributeValue(copied))),
		    false);
	}
	return count;
}

unsigned
call_access_describe(
    struct ir *ir, LLVMValueRef call, struct access accesses[ACCESS_MAX])
{
	const char *name = ir_callee_name(call);
	bool is_intrinsic = g_str_has_prefix(name, "llvm.");

	if (is_intrinsic && !may_touch_memory(call))
		return 0;
	if (is_intrinsic || g_str_has_prefix(name, "__atomic_")) {
		const struct intrinsic *row =
		    intrinsic_find(target_of(ir->module)->intrinsics, name);

		if (row != NULL)
			return describe_row(ir, call, row, accesses);
	}
	if (is_intrinsic)
		return warn_of_unknown(ir, call);
	const struct libc_function *row = libc_row_of(call);

	if (row != NULL && (row->effects & LIBC_BUILTIN) != 0 &&
	    !libc_is_replaced(call))
		return describe_builtin(ir, call, row->ranges, accesses);
	return describe_copied_arguments(ir, call, accesses);
}
