#include "record/probe/probe_alloc.h"
#include "record/function/calls.h"
#include "record/probe/probe_libc.h"

enum { NONE = -1 };

enum outcome {
	FREES,		/* Only that. */
	RETURNS,	/* The block, or NULL. */
	RETURNS_STRING, /* A copy of a string, or NULL. */
	MAPS,		/* Returns the block, or MAP_FAILED. */
	STORES		/* The block in its first argument, and returns 0. */
};

/* Numbers are those of arguments. The block has `size` times `count` bytes. */
static const struct allocator {
	const char *names, *signature;
	enum outcome outcome;
	signed char old, size, count;
} allocators[] = {
    {"malloc valloc pvalloc _Znwm _Znam _ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t "
     "_ZnwmSt11align_val_t* _ZnamSt11align_val_t*",
	"p:i", RETURNS, NONE, 0, NONE},
    {"calloc", "p:ii", RETURNS, NONE, 0, 1},
    {"aligned_alloc memalign", "p:ii", RETURNS, NONE, 1, NONE},
    {"realloc", "p:pi", RETURNS, 0, 1, NONE},
    {"reallocarray", "p:pii", RETURNS, 0, 1, 2},
    {"posix_memalign", "i:pii", STORES, NONE, 2, NONE},
    {"strdup strndup", "p:p", RETURNS_STRING, NONE, NONE, NONE},
    {"mmap mmap64", "p:pi", MAPS, NONE, 1, NONE},
    {"mremap", "p:pii", MAPS, 0, 2, NONE},
    {"free free_sized free_aligned_sized munmap _ZdlPv _ZdaPv _ZdlPvm* _ZdaPvm* "
     "_ZdlPvRKSt9nothrow_t _ZdaPvRKSt9nothrow_t _ZdlPvSt11align_val_t* "
     "_ZdaPvSt11align_val_t*",
	"?:p", FREES, 0, NONE, NONE},
};

static const struct allocator *
allocator_of(LLVMValueRef call)
{
	const char *name = ir_callee_name(call);

	for (size_t i = 0; *name != '\0' && i < G_N_ELEMENTS(allocators); i++)
		if (name_is_among(name, allocators[i].names) &&
		    call_fits(call, allocators[i].signature))
			return &allocators[i];
	return NULL;
}

bool
allocation_is_probed(LLVMValueRef call)
{
	const struct allocator *allocator = allocator_of(call);

	return allocator != NULL && allocator->outcome != FREES;
}

static LLVMValueRef
equals(struct ir *ir, LLVMValueRef value, uint64_t number)
{
	return ir_own(ir,
	    LLVMBuildICmp(ir->builder, LLVMIntEQ, ir_to_i64(ir, value),
		ir_i64(ir, number), ""));
}

static LLVMValueRef
null_if(struct ir *ir, LLVMValueRef condition, LLVMValueRef pointer)
{
	return ir_select(
	    ir, condition, LLVMConstNull(LLVMTypeOf(pointer)), pointer);
}

/* NULL if the call failed. The reader makes no event of that. */
static LLVMValueRef
new_block(struct ir *ir, LLVMValueRef call, enum outcome outcome)
{
	if (outcome == MAPS)
		return null_if(ir, equals(ir, call, UINT64_MAX), call);
	if (outcome != STORES)
		return call;
	return ir_select(ir, equals(ir, call, 0),
	    ir_own(ir,
		LLVMBuildLoad2(
		    ir->builder, ir->ptr, LLVMGetOperand(call, 0), "")),
	    LLVMConstNull(ir->ptr));
}

static LLVMValueRef
block_size(struct ir *ir, LLVMValueRef call, const struct allocator *allocator)
{
	if (allocator->outcome == RETURNS_STRING)
		return build_string_size(ir, call, NULL);
	LLVMValueRef size =
	    ir_to_i64(ir, LLVMGetOperand(call, allocator->size));

	if (allocator->count == NONE)
		return size;
	return ir_own(ir,
	    LLVMBuildMul(ir->builder, size,
		ir_to_i64(ir, LLVMGetOperand(call, allocator->count)), ""));
}

static void
note_block(const struct probe *probe, LLVMValueRef before, enum mt_kind kind,
    LLVMValueRef block, LLVMValueRef size)
{
	struct plan_site site =
	    traced_site(probe->traced, kind, probe->instruction);

	note_event(probe->traced, before, &site, block, size);
}

void
probe_allocation(const struct probe *probe)
{
	struct ir *ir = probe->ir;
	LLVMValueRef call = probe->instruction;
	const struct allocator *allocator =
	    probe->kinds & MT_TRACE_ALLOC ? allocator_of(call) : NULL;

	if (allocator == NULL)
		return;
	LLVMValueRef old = allocator->old == NONE ?
	    NULL :
	    LLVMGetOperand(call, allocator->old);

	if (allocator->outcome == FREES)
		note_block(probe, call, MT_FREE, old, NULL);
	if (allocator->outcome == FREES || probe->next == NULL)
		return;
	note_at(probe->traced, call)->stamps = true;
	ir_before(ir, probe->next);
	LLVMValueRef block = new_block(ir, call, allocator->outcome);
	LLVMValueRef size = block_size(ir, call, allocator);

	/* The old block survives a failure, and resizing to nothing is not one.
	 */
	if (old != NULL)
		note_block(probe, probe->next, MT_FREE,
		    ir_select(ir, equals(ir, size, 0), old,
			null_if(ir, equals(ir, block, 0), old)),
		    NULL);
	note_block(probe, probe->next, MT_ALLOC, block, size);
}
