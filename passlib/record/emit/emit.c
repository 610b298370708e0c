#include "record/emit/emit.h"
#include "abi.h"
#include "ir/function.h"
#include "log.h"
#include "record/emit/recorder.h"
#include "record/emit/restart.h"
#include "target/target.h"

static LLVMValueRef
place_of(struct ir *ir, const struct write *write)
{
	return ir_offset(ir, write->group->cursor, write->offset);
}

static void
store_tag(struct ir *ir, const struct group *group, unsigned tag)
{
	volatile_store(ir, LLVMConstInt(ir->i8, tag, false), group->cursor);
}

static LLVMValueRef
step_token(const struct emitter *emitter, int64_t change)
{
	struct ir *ir = emitter->ir;
	LLVMValueRef field = THREAD_FIELD(ir, emitter->thread, token);
	LLVMValueRef token = LLVMBuildAdd(ir->builder,
	    volatile_load(ir, ir->i64, field), ir_i64(ir, change), "");

	volatile_store(ir, token, field);
	return token;
}

static void
push_frame(const struct emitter *emitter, LLVMValueRef word)
{
	struct ir *ir = emitter->ir;
	LLVMValueRef token = step_token(emitter, 1);
	LLVMValueRef depth = LLVMBuildAnd(
	    ir->builder, token, ir_i64(ir, ABI_STACK_SIZE - 1), "");
	LLVMValueRef stack = volatile_load(
	    ir, ir->ptr, THREAD_FIELD(ir, emitter->thread, stack));

	volatile_store(ir, token, emitter->layout->frame);
	volatile_store(ir, word,
	    LLVMBuildGEP2(ir->builder, ir->i32, stack, &depth, 1, ""));
}

static LLVMValueRef
check_at_entry(struct emitter *emitter)
{
	struct ir *ir = emitter->ir;

	emitter->thread = thread_find(ir);
	return restart_at_entry(emitter,
	    volatile_load(
		ir, ir->ptr, THREAD_FIELD(ir, emitter->thread, cursor)));
}

static void
emit_entry(struct emitter *emitter, struct group *group)
{
	struct ir *ir = emitter->ir;

	group->cursor = check_at_entry(emitter);
	LLVMValueRef word = volatile_load(ir, ir->i32, emitter->descriptor);

	volatile_store(ir, word, group->cursor);
	if (emitter->layout->traced->has_token)
		push_frame(emitter, word);
}

static void
leave_frame(const struct emitter *emitter, LLVMValueRef cursor, bool pops)
{
	struct ir *ir = emitter->ir;

	volatile_store(ir, cursor, THREAD_FIELD(ir, emitter->thread, cursor));
	if (pops && emitter->layout->traced->has_token)
		step_token(emitter, -1);
}

/* Any call may have unmapped memory that was readable. */
static void
forget_peeks(const struct emitter *emitter)
{
	if (emitter->layout->traced->has_peeks)
		ir_call_runtime(emitter->ir, "__mtcc_peek_afresh",
		    emitter->ir->void_type, NULL, 0);
}

static void
force_restart(const struct emitter *emitter)
{
	struct ir *ir = emitter->ir;

	volatile_store(ir, LLVMConstNull(ir->ptr),
	    THREAD_FIELD(ir, emitter->thread, limit));
}

LLVMValueRef
emit_arrival(struct emitter *emitter)
{
	struct ir *ir = emitter->ir;
	LLVMValueRef cursor = check_at_entry(emitter);

	if (emitter->layout->traced->has_token)
		push_frame(
		    emitter, volatile_load(ir, ir->i32, emitter->descriptor));
	force_restart(emitter);
	forget_peeks(emitter);
	return cursor;
}

void
emit_departure(struct emitter *emitter, LLVMValueRef cursor)
{
	emitter->thread = thread_find(emitter->ir);
	leave_frame(emitter, cursor, true);
	force_restart(emitter);
}

static LLVMValueRef
find_cursor(const struct emitter *emitter, const struct write *write)
{
	struct ir *ir = emitter->ir;

	if (write->next->origin == ORIGIN_PREVIOUS)
		return place_of(ir, write);
	if (write->next->origin == ORIGIN_THREAD)
		return volatile_load(
		    ir, ir->ptr, THREAD_FIELD(ir, emitter->thread, cursor));
	write->next->phi =
	    block_add_phi(ir, LLVMGetInstructionParent(write->before), ir->ptr);
	ir_before(ir, write->before);
	return write->next->phi;
}

static void
emit_head(const struct emitter *emitter, const struct write *write)
{
	struct ir *ir = emitter->ir;
	struct group *group = write->next;
	LLVMValueRef cursor = find_cursor(emitter, write);

	if (group->stamp != STAMP_NONE)
		cursor = call_preserving(ir,
		    group->stamp == STAMP_TIME ? "__mtcc_stamp" :
						 "__mtcc_order",
		    &cursor, 1);
	if (group->checks)
		cursor = restart_in_body(emitter, cursor, group);
	group->cursor = cursor;
	if (group->flags & GROUP_NAMED)
		volatile_store(ir,
		    ir_i32(ir, group->index << LOG_NAME_SHIFT | TAG_NODE),
		    cursor);
	else
		store_tag(ir, group, TAG_NODE);
}

/* A store leaves the spare bits of an odd-sized value undefined. */
static LLVMValueRef
whole_bytes(struct ir *ir, LLVMValueRef value, unsigned size)
{
	unsigned long long bits =
	    LLVMSizeOfTypeInBits(ir->layout, LLVMTypeOf(value));

	if (bits % 8 == 0)
		return value;
	return build_number(ir,
	    LLVMBuildBitCast(ir->builder, value,
		LLVMIntTypeInContext(ir->context, bits), ""),
	    size);
}

static void
emit_jump(struct ir *ir, const struct write *write)
{
	if (write->next->incoming == NULL)
		write->next->incoming = g_hash_table_new(NULL, NULL);
	g_hash_table_insert(write->next->incoming,
	    LLVMGetInstructionParent(write->before), place_of(ir, write));
}

/* Inline assembly may unmap memory too, and does not end a group. */
static void
emit_peek(const struct emitter *emitter, const struct write *write)
{
	struct ir *ir = emitter->ir;

	ir_call_runtime(ir,
	    emitter->layout->traced->has_assembly ? "__mtcc_peek" :
						    "__mtcc_peek_cached",
	    ir->void_type,
	    (LLVMValueRef[]){
		place_of(ir, write), write->value, ir_i64(ir, write->size)},
	    3);
}

static void
emit_write(struct emitter *emitter, const struct write *write)
{
	struct ir *ir = emitter->ir;

	ir_before(ir, write->before);
	switch (write->kind) {
	case WRITE_HEAD:
		if (write->next->origin == ORIGIN_ENTRY)
			emit_entry(emitter, write->next);
		else
			emit_head(emitter, write);
		if (write->next->origin == ORIGIN_ENTRY ||
		    write->next->origin == ORIGIN_THREAD)
			forget_peeks(emitter);
		break;
	case WRITE_TAG:
		store_tag(ir, write->group, write->size);
		break;
	case WRITE_NUMBER:
		store_number(ir, write->value,
		    write->size > 4 ? 8 : write->size, place_of(ir, write));
		break;
	case WRITE_VALUE:
		volatile_store(ir, whole_bytes(ir, write->value, write->size),
		    place_of(ir, write));
		break;
	case WRITE_PEEK:
		emit_peek(emitter, write);
		break;
	case WRITE_TICKS:
		volatile_store(ir,
		    ir_call(ir,
			ir_intrinsic(
			    ir, target_of(ir->module)->ticks_intrinsic, NULL),
			NULL),
		    place_of(ir, write));
		break;
	case WRITE_JUMP:
		emit_jump(ir, write);
		break;
	case WRITE_CALL:
	case WRITE_LEAVE:
		leave_frame(
		    emitter, place_of(ir, write), write->kind == WRITE_LEAVE);
		break;
	}
}

/* A predecessor that cannot be reached has passed no cursor. */
static void
complete_phi(struct ir *ir, const struct group *group)
{
	g_autoptr(GPtrArray) blocks =
	    block_predecessors(LLVMGetInstructionParent(group->phi));

	FOR_EACH (struct LLVMOpaqueBasicBlock, block, blocks) {
		LLVMValueRef cursor =
		    g_hash_table_lookup(group->incoming, block);

		if (cursor == NULL)
			cursor = LLVMGetPoison(ir->ptr);
		LLVMAddIncoming(group->phi, &cursor, &block, 1);
	}
}

void
emit_writes(struct emitter *emitter)
{
	const struct layout *layout = emitter->layout;

	for (unsigned i = 0; i < layout->writes->len; i++)
		emit_write(
		    emitter, &g_array_index(layout->writes, struct write, i));
	FOR_EACH (struct group, group, layout->groups)
		if (group->phi != NULL)
			complete_phi(emitter->ir, group);
}
