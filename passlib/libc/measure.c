/*
 * Sizes are arithmetic on the call's arguments and result where they can be,
 * since the reader can often compute that from what is logged anyway. The rest
 * are measured by the runtime, whose functions accept NULL for any pointer.
 */
#include "libc/measure.h"

#include <dirent.h>
#include <stddef.h>

#include <glib.h>

#include "abi.h"
#include "target/target.h"

#define MEASURE(ir, name, ...)                                              \
	ir_call_runtime(ir, name, (ir)->i64, (LLVMValueRef[]){__VA_ARGS__}, \
	    sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef))

/* A range of one call. `a` and `b` are NULL where the row leaves them out. */
struct operands {
	struct ir *ir;
	LLVMValueRef call, place, start, a, b;
	uint16_t unit;
};

static LLVMValueRef
or_unlimited(struct ir *ir, LLVMValueRef limit)
{
	return limit != NULL ? ir_to_i64(ir, limit) : ir_i64(ir, UINT64_MAX);
}

LLVMValueRef
measure_string(struct ir *ir, LLVMValueRef string, LLVMValueRef limit)
{
	return MEASURE(
	    ir, "__mtcc_string_size", string, or_unlimited(ir, limit));
}

static LLVMValueRef
plus(struct ir *ir, LLVMValueRef value, int64_t number)
{
	return ir_arithmetic(ir, LLVMAdd, value, ir_i64(ir, number));
}

static LLVMValueRef
times(struct ir *ir, LLVMValueRef value, LLVMValueRef factor)
{
	return factor == NULL ? ir_to_i64(ir, value) :
				ir_arithmetic(ir, LLVMMul, value, factor);
}

static LLVMValueRef
in_units(const struct operands *o, LLVMValueRef count)
{
	return times(o->ir, count, o->unit > 1 ? ir_i64(o->ir, o->unit) : NULL);
}

static LLVMValueRef
at_most(struct ir *ir, LLVMValueRef size, LLVMValueRef limit)
{
	if (limit == NULL)
		return size;
	limit = ir_to_i64(ir, limit);
	return ir_select(ir,
	    LLVMBuildICmp(ir->builder, LLVMIntULT, size, limit, ""), size,
	    limit);
}

/* A call has failed if its result is negative or NULL. */
static LLVMValueRef
unless_failed(const struct operands *o, LLVMValueRef value)
{
	struct ir *ir = o->ir;
	LLVMTypeRef type = LLVMTypeOf(o->call);

	if (type != ir->ptr && LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
		return value;
	return ir_zero_if(ir,
	    LLVMBuildICmp(ir->builder, type == ir->ptr ? LLVMIntEQ : LLVMIntSLT,
		o->call, LLVMConstNull(type), ""),
	    value);
}

static LLVMValueRef
unless_null(struct ir *ir, LLVMValueRef pointer, LLVMValueRef size)
{
	if (LLVMIsAAllocaInst(pointer))
		return size;
	return ir_zero_if(ir, ir_equals(ir, pointer, 0), size);
}

static LLVMValueRef
given_size(const struct operands *o)
{
	if (o->a == NULL)
		return unless_null(o->ir, o->start, ir_i64(o->ir, o->unit));
	return in_units(o, times(o->ir, o->a, o->b));
}

/* strncat() adds a NUL if it has not copied one, and reads no further. */
static LLVMValueRef
appended_size(struct operands *o)
{
	struct ir *ir = o->ir;

	o->start = ir_arithmetic(ir, LLVMAdd, o->start,
	    plus(ir, measure_string(ir, o->start, NULL), -1));
	return plus(ir,
	    MEASURE(ir, "__mtcc_string_length", o->a, or_unlimited(ir, o->b)),
	    1);
}

/* The string is measured only if the search failed, to stay as fast as it. */
static LLVMValueRef
searched_size(const struct operands *o, LLVMValueRef match_size)
{
	struct ir *ir = o->ir;
	LLVMValueRef start = LLVMGetOperand(o->call, 0);
	LLVMValueRef missed = ir_equals(ir, o->call, 0);
	LLVMValueRef whole = o->b != NULL ?
	    ir_to_i64(ir, o->b) :
	    measure_string(
		ir, ir_select(ir, missed, start, LLVMConstNull(ir->ptr)), NULL);

	return ir_select(ir, missed, whole,
	    ir_arithmetic(ir, LLVMAdd,
		ir_arithmetic(ir, LLVMSub, o->call, start), match_size));
}

static LLVMValueRef
size_from_end(struct operands *o)
{
	struct ir *ir = o->ir;
	LLVMValueRef end = ir_arithmetic(ir, LLVMAdd, o->start, o->b);

	o->start = ir_select(ir, ir_equals(ir, o->call, 0), o->start, o->call);
	return ir_arithmetic(ir, LLVMSub, end, o->start);
}

static LLVMValueRef
socket_address_size(const struct operands *o)
{
	struct ir *ir = o->ir;

	ir_before(ir, o->call);
	LLVMValueRef room = MEASURE(
	    ir, "__mtcc_measure_socklen", unless_null(ir, o->start, o->a));

	ir_before(ir, o->place);
	return unless_failed(o,
	    at_most(ir,
		MEASURE(ir, "__mtcc_measure_socklen",
		    unless_null(ir, o->start, o->a)),
		room));
}

/* strtok() keeps its position to itself, so the runtime follows it too. */
static LLVMValueRef
token_end_size(struct operands *o)
{
	struct ir *ir = o->ir;

	if (o->a == NULL) {
		ir_before(ir, o->call);
		MEASURE(
		    ir, "__mtcc_measure_tokens", LLVMGetOperand(o->call, 0));
		ir_before(ir, o->place);
	}
	o->start = MEASURE(ir, "__mtcc_measure_token_end", o->call,
	    o->a != NULL ? o->a : LLVMConstNull(ir->ptr));
	return unless_null(ir, o->start, ir_i64(ir, 1));
}

static LLVMValueRef
size_before(struct operands *o, enum libc_measure measure)
{
	struct ir *ir = o->ir;

	switch (measure) {
	case LIBC_STRING:
		return measure_string(ir, o->a, o->b);
	case LIBC_WIDE_STRING:
		return MEASURE(ir, "__mtcc_measure_wide", o->a);
	case LIBC_APPENDED:
		return appended_size(o);
	case LIBC_COMPARED:
	case LIBC_CASE_COMPARED:
		return MEASURE(ir, "__mtcc_compared_size",
		    LLVMGetOperand(o->call, 0), LLVMGetOperand(o->call, 1),
		    or_unlimited(ir, o->b),
		    ir_i64(ir, measure == LIBC_CASE_COMPARED));
	default:
		return given_size(o);
	}
}

static LLVMValueRef
size_on_success(struct operands *o, enum libc_measure measure)
{
	struct ir *ir = o->ir;
	const size_t name_offset = offsetof(struct dirent, d_name);

	switch (measure) {
	case LIBC_RETURNED:
		return unless_failed(o,
		    at_most(ir, in_units(o, times(ir, o->call, o->a)), o->b));
	case LIBC_RETURNED_NUL:
		return unless_failed(
		    o, in_units(o, at_most(ir, plus(ir, o->call, 1), o->b)));
	case LIBC_STRING_AFTER:
		return measure_string(ir, unless_failed(o, o->start), NULL);
	case LIBC_STORED_STRING:
		o->start = ir_call_runtime(
		    ir, "__mtcc_string_at", ir->ptr, &o->start, 1);
		return unless_failed(o, plus(ir, o->call, 1));
	case LIBC_SOCKET_ADDRESS:
		return socket_address_size(o);
	case LIBC_DIRECTORY_ENTRY:
		return unless_failed(o,
		    plus(ir,
			measure_string(ir,
			    unless_failed(
				o, ir_offset(ir, o->start, name_offset)),
			    NULL),
			name_offset));
	default:
		return unless_failed(o, given_size(o));
	}
}

static LLVMValueRef
size_after(struct operands *o, enum libc_measure measure)
{
	struct ir *ir = o->ir;

	switch (measure) {
	case LIBC_PATH:
		return MEASURE(ir, "__mtcc_measure_path", o->start,
		    unless_failed(o, ir_i64(ir, true)));
	case LIBC_GIVEN_AFTER:
		return given_size(o);
	case LIBC_FOUND:
		return searched_size(o, ir_i64(ir, 1));
	case LIBC_FOUND_FROM_END:
		return size_from_end(o);
	case LIBC_MATCHED:
		return searched_size(
		    o, plus(ir, measure_string(ir, o->a, NULL), -1));
	case LIBC_MATCHED_BYTES:
		return searched_size(o, o->a);
	case LIBC_COPIED:
		return searched_size(o, ir_i64(ir, 0));
	case LIBC_NUMBER:
		return MEASURE(ir, "__mtcc_measure_number", o->start,
		    o->a != NULL ? o->a : LLVMConstNull(ir->ptr),
		    o->b != NULL ?
			ir_to_i64(ir, o->b) :
			ir_i64(ir, o->unit > 1 ? o->unit : ABI_REAL));
	default:
		return token_end_size(o);
	}
}

struct extent
measure_range(struct ir *ir, LLVMValueRef call, const struct libc_range *range,
    LLVMValueRef place)
{
	struct operands o = {ir, call, place,
	    libc_argument(call, range->pointer), libc_argument(call, range->a),
	    libc_argument(call, range->b),
	    range->unit >= LIBC_UNIT_OF ?
		target_of(ir->module)->libc_sizes[range->unit - LIBC_UNIT_OF] :
		MAX(range->unit, 1)};
	LLVMValueRef size;

	ir_before(ir, place);
	if (range_is_known_before(range))
		size = size_before(&o, range->measure);
	else if (range->measure < LIBC_PATH)
		size = size_on_success(&o, range->measure);
	else
		size = size_after(&o, range->measure);
	return (struct extent){o.start, size};
}
