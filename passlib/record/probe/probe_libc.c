#include <string.h>

#include "libc/measure.h"
#include "libc/ranges.h"
#include "record/probe/probe_libc.h"

/* A function that is defined here is traced like any other. */
static const struct libc_function *
row_with_ranges(LLVMValueRef call)
{
	const struct libc_function *row = libc_row_of(call);

	if (row == NULL || row->ranges[0].measure == LIBC_NO_RANGE ||
	    (row->effects & LIBC_BUILTIN) != 0 || libc_is_replaced(call))
		return NULL;
	return row;
}

bool
libc_is_probed(LLVMValueRef call)
{
	return row_with_ranges(call) != NULL;
}

static void
note_range(const struct probe *probe, LLVMValueRef before, enum mt_kind kind,
    LLVMValueRef start, LLVMValueRef size)
{
	struct plan_site site =
	    traced_site(probe->traced, kind, probe->instruction);

	note_event(probe->traced, before, &site, start, size);
}

/* Notes the strings that a constant format's %s and %.Ns conversions read. */
static void
note_formatted(const struct probe *probe, unsigned argument)
{
	struct ir *ir = probe->ir;
	LLVMValueRef call = probe->instruction;
	const char *at = format_text(LLVMGetOperand(call, argument++));
	unsigned count = LLVMGetNumArgOperands(call);

	if (at == NULL ||
	    !LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(call)))
		return;
	ir_before(ir, call);
	while ((at = strchr(at, '%')) != NULL && argument < count) {
		size_t length = strspn(++at, "0123456789 #'*+-.ILhjlqtz");
		const char *dot = memchr(at, '.', length);
		LLVMValueRef limit = NULL;

		for (; length > 0; length--)
			argument += *at++ == '*';
		char conversion = *at;

		at += conversion != '\0';
		if (strchr("%m", conversion) != NULL || argument >= count)
			continue;
		LLVMValueRef string = LLVMGetOperand(call, argument++);

		if (conversion != 's' || at[-2] == 'l' ||
		    LLVMTypeOf(string) != ir->ptr)
			continue;
		if (dot != NULL && dot[1] != '*')
			limit = ir_i64(ir, g_ascii_strtoull(dot + 1, NULL, 10));
		else if (dot != NULL &&
		    LLVMTypeOf(LLVMGetOperand(call, argument - 2)) == ir->i32)
			limit =
			    ir_to_i64(ir, LLVMGetOperand(call, argument - 2));
		note_range(probe, call, MT_LOAD, string,
		    measure_string(ir, string, limit));
	}
}

/* Whether the second range is as long as the first, so needs no measuring. */
static bool
has_same_size(const struct libc_range *x, const struct libc_range *y)
{
	return x->measure == y->measure && x->a == y->a && x->b == y->b &&
	    x->unit == y->unit &&
	    (x->measure == LIBC_STRING || x->measure == LIBC_COMPARED ||
		x->measure == LIBC_CASE_COMPARED);
}

void
probe_libc(const struct probe *probe)
{
	LLVMValueRef call = probe->instruction;
	const struct libc_function *row =
	    probe->kinds & MT_TRACE_LIBC ? row_with_ranges(call) : NULL;
	struct extent extent = {0};

	for (unsigned i = 0; row != NULL && i < LIBC_RANGES_MAX; i++) {
		const struct libc_range *range = &row->ranges[i];
		LLVMValueRef place =
		    range_is_known_before(range) ? call : probe->next;

		if (range->measure == LIBC_NO_RANGE || place == NULL ||
		    range->measure == LIBC_VECTORS ||
		    range->measure == LIBC_MESSAGE)
			continue;
		if (i > 0 && has_same_size(range - 1, range))
			extent.start = libc_argument(call, range->pointer);
		else
			extent = measure_range(probe->ir, call, range, place);
		note_range(probe, place, range->is_write ? MT_STORE : MT_LOAD,
		    extent.start, extent.size);
	}
	if (row != NULL && row->prints != 0)
		note_formatted(probe, row->prints - 1);
}
