#include "record/probe/probe_alloc.h"
#include "libc/measure.h"

static const struct libc_block *
block_of(LLVMValueRef call)
{
	const struct libc_function *row = libc_row_of(call);

	if (row == NULL || row->block.family == LIBC_NO_FAMILY ||
	    row->block.delivery == LIBC_MEASURES)
		return NULL;
	return &row->block;
}

bool
allocation_is_probed(LLVMValueRef call)
{
	const struct libc_block *block = block_of(call);

	return block != NULL && block->delivery != LIBC_NO_BLOCK;
}

/* NULL if the call failed. The reader makes no event of that. */
static LLVMValueRef
new_address(struct ir *ir, LLVMValueRef call, enum libc_delivery delivery)
{
	if (delivery == LIBC_RETURNS_MAPPING)
		return ir_zero_if(ir, ir_equals(ir, call, UINT64_MAX), call);
	if (delivery != LIBC_STORES)
		return call;
	return ir_select(ir, ir_equals(ir, call, 0),
	    ir_own(ir,
		LLVMBuildLoad2(
		    ir->builder, ir->ptr, LLVMGetOperand(call, 0), "")),
	    LLVMConstNull(ir->ptr));
}

static LLVMValueRef
new_size(struct ir *ir, LLVMValueRef call, const struct libc_block *block)
{
	if (block->delivery == LIBC_RETURNS_STRING)
		return measure_string(ir, call, NULL);
	LLVMValueRef size = ir_to_i64(ir, libc_argument(call, block->size));

	if (block->count == 0)
		return size;
	return ir_arithmetic(
	    ir, LLVMMul, size, libc_argument(call, block->count));
}

static void
note_block(const struct probe *probe, LLVMValueRef before, enum mt_kind kind,
    LLVMValueRef address, LLVMValueRef size)
{
	struct plan_site site =
	    traced_site(probe->traced, kind, probe->instruction);

	note_event(probe->traced, before, &site, address, size);
}

void
probe_allocation(const struct probe *probe)
{
	struct ir *ir = probe->ir;
	LLVMValueRef call = probe->instruction;
	const struct libc_block *block =
	    probe->kinds & MT_TRACE_ALLOC ? block_of(call) : NULL;

	if (block == NULL)
		return;
	LLVMValueRef old = libc_argument(call, block->old);

	if (block->delivery == LIBC_NO_BLOCK)
		note_block(probe, call, MT_FREE, old, NULL);
	if (block->delivery == LIBC_NO_BLOCK || probe->next == NULL)
		return;
	note_at(probe->traced, call)->stamps = true;
	ir_before(ir, probe->next);
	LLVMValueRef address = new_address(ir, call, block->delivery);
	LLVMValueRef size = new_size(ir, call, block);

	/* The old block survives a failure, which resizing to 0 is not. */
	if (old != NULL)
		note_block(probe, probe->next, MT_FREE,
		    ir_select(ir, ir_equals(ir, size, 0), old,
			ir_zero_if(ir, ir_equals(ir, address, 0), old)),
		    NULL);
	note_block(probe, probe->next, MT_ALLOC, address, size);
}
