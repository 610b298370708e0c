#include "libc/ranges.h"

#include <string.h>

const char *
format_text(LLVMValueRef pointer)
{
	const char *text = constant_text(pointer);

	return text != NULL && strchr(text, '$') == NULL ? text : NULL;
}

static bool
is_variadic(LLVMValueRef call)
{
	return LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(call));
}

/* Passes on `result`, unless it is NULL, then the format and all after it. */
static LLVMValueRef
forward_arguments(struct ir *ir, const char *name, LLVMValueRef result,
    LLVMValueRef call, unsigned format)
{
	g_autoptr(GPtrArray) arguments = g_ptr_array_new();

	if (result != NULL)
		g_ptr_array_add(arguments, result);
	for (unsigned i = format - 1; i < LLVMGetNumArgOperands(call); i++)
		g_ptr_array_add(arguments, LLVMGetOperand(call, i));
	return ir_call_variadic(
	    ir, name, ir->void_type, arguments, result != NULL ? 2 : 1);
}

/* A constant format needs no logger, because the pass parses it itself. */
static LLVMValueRef
log_printed(struct ir *ir, LLVMValueRef call, unsigned format)
{
	bool has_more = LLVMGetNumArgOperands(call) > format;
	LLVMValueRef text = libc_argument(call, (int)format);

	if (!has_more || (is_variadic(call) && format_text(text) != NULL))
		return NULL;
	ir_before(ir, call);
	if (is_variadic(call))
		return forward_arguments(
		    ir, "__mtcc_log_printed", NULL, call, format);
	LLVMValueRef list = LLVMGetOperand(call, format);

	if (LLVMTypeOf(list) != ir->ptr)
		return NULL;
	return ir_call_runtime(ir, "__mtcc_log_printed_list", ir->void_type,
	    (LLVMValueRef[]){text, list}, 2);
}

static LLVMValueRef
log_buffers(struct ir *ir, LLVMValueRef call, const struct libc_range *range)
{
	LLVMValueRef list = libc_argument(call, range->pointer);
	LLVMValueRef is_write = ir_i64(ir, range->is_write);

	ir_after(ir, call);
	LLVMValueRef result = ir_to_i64(ir, call);

	if (range->measure == LIBC_MESSAGE)
		return ir_call_runtime(ir, "__mtcc_log_message", ir->void_type,
		    (LLVMValueRef[]){result, list, is_write}, 3);
	return ir_call_runtime(ir, "__mtcc_log_vectors", ir->void_type,
	    (LLVMValueRef[]){result, list,
		ir_to_i64(ir, libc_argument(call, range->a)), is_write},
	    4);
}

LLVMValueRef
ranges_build_logger(struct ir *ir, LLVMValueRef call,
    const struct libc_function *row, enum mt_kind *kind)
{
	const struct libc_range *range = &row->ranges[0];

	*kind = range->is_write || row->scans != 0 ? MT_STORE : MT_LOAD;
	if (row->prints != 0)
		return log_printed(ir, call, row->prints);
	if (ir_is_forced_tail_call(call))
		return NULL;
	if (row->scans != 0 && is_variadic(call) &&
	    LLVMTypeOf(call) == ir->i32) {
		ir_after(ir, call);
		return forward_arguments(
		    ir, "__mtcc_log_scanned", call, call, row->scans);
	}
	if (range->measure == LIBC_VECTORS || range->measure == LIBC_MESSAGE)
		return log_buffers(ir, call, range);
	return NULL;
}
