/*
 * A direct call of a known allocator is logged by the caller, whoever defines
 * the allocator. Other calls may reach the runtime's malloc(), which logs the
 * block unless __mtcc_heap says that the caller will.
 */
#include "record/probe/probe_alloc.h"

#include "abi.h"
#include "libc/allocators.h"
#include "libc/measure.h"
#include "record/heap/sources.h"

#define HEAP_SYMBOL "__mtcc_heap"

LLVMValueRef
heap_field(struct ir *ir, size_t offset)
{
	LLVMValueRef heap = LLVMGetNamedGlobal(ir->module, HEAP_SYMBOL);

	if (heap == NULL) {
		heap = LLVMAddGlobal(ir->module,
		    LLVMArrayType2(ir->i8, sizeof(struct abi_heap)),
		    HEAP_SYMBOL);
		LLVMSetThreadLocalMode(heap, LLVMInitialExecTLSModel);
		LLVMSetAlignment(heap, _Alignof(struct abi_heap));
	}
	return ir_offset(ir, heap, offset);
}

LLVMValueRef
heap_store(struct ir *ir, LLVMValueRef field, LLVMValueRef value)
{
	LLVMValueRef store =
	    ir_own(ir, LLVMBuildStore(ir->builder, value, field));

	LLVMSetVolatile(store, true);
	return store;
}

bool
allocation_is_probed(LLVMValueRef call)
{
	return allocator_of(call).block.family != MT_NO_FAMILY;
}

static struct mt_source
source_of_size(const struct probe *probe, const struct libc_block *block)
{
	LLVMValueRef call = probe->instruction;

	if (block->size == 0)
		return (struct mt_source){0};
	LLVMValueRef size = libc_argument(call, block->size);
	LLVMValueRef count = libc_argument(call, block->count);

	/*
	 * The size of calloc(1, size) comes from `size`, but that of
	 * calloc(count, 8) comes from `count`.
	 */
	if (count != NULL && LLVMIsAConstantInt(size) &&
	    LLVMConstIntGetZExtValue(size) == 1)
		size = count;
	else if (count != NULL &&
	    !(LLVMIsAConstantInt(count) &&
		LLVMConstIntGetZExtValue(count) == 1))
		size = LLVMIsAConstantInt(size) ? size : count;
	return source_of_number(probe->traced, call, size);
}

/* Its caller logs what a replacement for operator new or malloc() passes on. */
static bool
is_passed_on(const struct probe *probe, const struct libc_block *block)
{
	return family_uses_malloc(block->family) &&
	    function_is_allocator(probe->traced->function) &&
	    (block->delivery == LIBC_NO_BLOCK ||
		source_of_size(probe, block).parameter != 0);
}

/* NULL if the call failed. The reader makes no event of that. */
static LLVMValueRef
new_address(struct ir *ir, LLVMValueRef call, enum libc_delivery delivery)
{
	if (delivery == LIBC_RETURNS_MAPPING)
		return ir_zero_if(ir, ir_equals(ir, call, UINT64_MAX), call);
	if (delivery == LIBC_IS_GIVEN)
		return LLVMGetOperand(call, 0);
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

static LLVMValueRef
old_block(LLVMValueRef call, const struct libc_block *block)
{
	LLVMValueRef old = libc_argument(call, block->old);

	return old != NULL && LLVMIsAConstantPointerNull(old) ? NULL : old;
}

/* A pool's allocator returns the block that its mark is given. */
static LLVMValueRef
delivered_value(LLVMValueRef call, const struct libc_block *block)
{
	LLVMValueRef given = LLVMGetOperand(call, 0);

	return block->family == MT_POOL && LLVMIsAInstruction(given) ? given :
								       call;
}

static struct plan_site
block_site(const struct probe *probe, enum mt_kind kind,
    const struct libc_block *block)
{
	LLVMValueRef call = probe->instruction;
	struct plan_site site = traced_site(probe->traced, kind, call);
	const char *name = block->name != 0 ?
	    constant_text(libc_argument(call, block->name)) :
	    NULL;

	site.family = block->family;
	if (name != NULL)
		site.name = plan_string(probe->traced->plan, name);
	if (block->delivery != LIBC_NO_BLOCK && old_block(call, block) != NULL)
		site.effects |= MT_RESIZES;
	if (kind != MT_ALLOC)
		return site;
	site.effects |= block->is_zeroed ? MT_ZEROED : 0;
	site.sources[0] = source_of_size(probe, block);
	describe_result(probe->traced, delivered_value(call, block), &site);
	return site;
}

static void
note_block(const struct probe *probe, LLVMValueRef before, enum mt_kind kind,
    const struct libc_block *block, struct extent extent)
{
	struct plan_site site = block_site(probe, kind, block);

	note_event(probe->traced, before, &site, extent.start, extent.size);
}

static void
note_usable(const struct probe *probe, LLVMValueRef block, LLVMValueRef size)
{
	struct plan_site site =
	    traced_site(probe->traced, MT_REGION, probe->instruction);

	site.family = MT_USABLE;
	note_event(probe->traced, probe->next, &site, block, size);
}

/*
 * The free comes before the time is logged, because another thread may have
 * been given the old block before the call returned. The old block survives a
 * failure, which resizing to 0 is not.
 */
static void
note_resized(const struct probe *probe, const struct libc_block *block,
    struct extent new)
{
	struct ir *ir = probe->ir;
	LLVMValueRef call = probe->instruction, old = old_block(call, block);
	LLVMValueRef if_moved =
	    ir_zero_if(ir, ir_equals(ir, new.start, 0), old);

	note_block(probe, probe->next, MT_FREE, block,
	    (struct extent){block->family == MT_MAPPING ?
		    if_moved :
		    ir_select(ir, ir_equals(ir, new.size, 0), old, if_moved),
		libc_argument(call, block->old_size)});
}

static LLVMValueRef
first_pointer(const struct ir *ir, LLVMValueRef call)
{
	for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
		if (LLVMTypeOf(LLVMGetOperand(call, i)) == ir->ptr)
			return LLVMGetOperand(call, i);
	return NULL;
}

/* A function that returns the block that it was given has only resized it. */
static LLVMValueRef
declared_address(const struct probe *probe, const struct allocator *allocator,
    LLVMValueRef size)
{
	struct ir *ir = probe->ir;
	LLVMValueRef call = probe->instruction, block = call;
	LLVMValueRef given = first_pointer(ir, call);

	if (given != NULL && !allocator->guesses_size) {
		LLVMValueRef is_same =
		    LLVMBuildICmp(ir->builder, LLVMIntEQ, call, given, "");

		note_usable(probe,
		    ir_select(ir, is_same, call, LLVMConstNull(ir->ptr)), size);
		block = ir_zero_if(ir, is_same, call);
	}
	return ir_call_runtime(ir, "__mtcc_measure_block", ir->ptr,
	    (LLVMValueRef[]){block, size, ir_i64(ir, allocator->guesses_size)},
	    3);
}

static void
note_allocation(const struct probe *probe, const struct allocator *allocator)
{
	const struct libc_block *block = &allocator->block;
	struct ir *ir = probe->ir;
	LLVMValueRef call = probe->instruction;
	struct extent new = {.size = new_size(ir, call, block)};

	new.start = block->family == MT_DECLARED ?
	    declared_address(probe, allocator, new.size) :
	    new_address(ir, call, block->delivery);
	if (family_uses_malloc(block->family)) {
		SET_HEAP(ir, address, new.start);
		SET_HEAP(ir, size, new.size);
	}
	if (old_block(call, block) != NULL)
		note_resized(probe, block, new);
	/*
	 * A pool, or a declared allocator, needs no stamp: the allocator that
	 * it wraps has logged the time.
	 */
	if (old_block(call, block) != NULL)
		note_stamp(probe->traced, probe->next, STAMP_ORDER);
	else if (block->family != MT_POOL)
		note_at(probe->traced, call)->stamp = STAMP_ORDER;
	note_block(probe, probe->next, MT_ALLOC, block, new);
}

/* Tells the runtime what the call is, and leaves the builder after it. */
static void
surround_call(const struct probe *probe, const struct libc_block *block)
{
	struct ir *ir = probe->ir;
	LLVMValueRef call = probe->instruction;
	bool resizes =
	    block->delivery != LIBC_NO_BLOCK && old_block(call, block) != NULL;
	bool sets_state = family_uses_malloc(block->family) ||
	    (resizes && block->family == MT_MAPPING);

	ir_before(ir, call);
	if (sets_state)
		SET_HEAP(ir, state,
		    ir_i64(ir, resizes ? HEAP_RESIZING : HEAP_LOGGING));
	if (block->family == MT_DECLARED)
		SET_HEAP(ir, address, ir_i64(ir, 0));
	ir_before(ir, probe->next);
	if (sets_state)
		SET_HEAP(ir, state, ir_i64(ir, HEAP_UNWATCHED));
}

void
probe_allocation(const struct probe *probe)
{
	LLVMValueRef call = probe->instruction;

	if (!(probe->kinds & MT_TRACE_ALLOC))
		return;
	struct allocator allocator = allocator_of(call);
	const struct libc_block *block = &allocator.block;

	if (block->family == MT_NO_FAMILY)
		return;
	if (block->delivery == LIBC_MEASURES) {
		if (probe->next != NULL)
			note_usable(probe, LLVMGetOperand(call, 0), call);
		return;
	}
	if (is_passed_on(probe, block))
		return;
	if (block->delivery == LIBC_NO_BLOCK)
		note_block(probe, call, MT_FREE, block,
		    (struct extent){libc_argument(call, block->old),
			libc_argument(call, block->old_size)});
	if (probe->next == NULL)
		return;
	surround_call(probe, block);
	if (block->delivery != LIBC_NO_BLOCK)
		note_allocation(probe, &allocator);
}

/* A call through a pointer may be of malloc(), whose size comes last. */
static struct mt_source
source_of_inner_size(const struct probe *probe, const struct libc_block *block)
{
	LLVMValueRef call = probe->instruction;
	unsigned count = LLVMGetNumArgOperands(call);

	if (block->family != MT_NO_FAMILY)
		return source_of_size(probe, block);
	if (*ir_callee_name(call) != '\0' || count == 0)
		return (struct mt_source){0};
	return source_of_number(
	    probe->traced, call, LLVMGetOperand(call, count - 1));
}

static unsigned
inner_effects(LLVMValueRef call, const struct libc_block *block)
{
	const struct libc_function *row = libc_find(ir_callee_name(call));

	if (*ir_callee_name(call) == '\0' || block->family != MT_NO_FAMILY)
		return MT_INNER;
	if (row == NULL || (row->effects & (LIBC_HANDS_OVER | LIBC_GUESSED)))
		return MT_INNER | MT_USED_INSIDE;
	return MT_INNER | MT_USED_INSIDE | MT_KEPT;
}

/*
 * A function whose use of memory is restricted allocates none. What a failed
 * assertion allocates for its message would only hide the cause of the crash.
 */
static bool
has_inner_blocks(const struct probe *probe, const struct libc_block *block)
{
	LLVMValueRef call = probe->instruction;

	if (block->family != MT_NO_FAMILY)
		return block->family == MT_DECLARED ||
		    is_passed_on(probe, block);
	return !ir_has_attribute(call, "memory") &&
	    !g_str_has_prefix(ir_callee_name(call), "__assert_");
}

void
probe_inner_blocks(const struct probe *probe)
{
	struct traced_function *traced = probe->traced;
	LLVMValueRef call = probe->instruction;
	struct libc_block block = allocator_of(call).block;

	if (!has_inner_blocks(probe, &block))
		return;
	struct plan_site site = traced_site(traced, MT_FREE, call);

	site.name = plan_string(traced->plan, ir_callee_name(call));
	site.family = MT_MALLOC;
	site.effects = inner_effects(call, &block);
	plan_add(traced->plan, PLAN_SITES, &site);
	site.kind = MT_ALLOC;
	site.sources[0] = source_of_inner_size(probe, &block);
	if (!(site.effects & MT_USED_INSIDE))
		describe_result(traced, call, &site);
	plan_add(traced->plan, PLAN_SITES, &site);
}
