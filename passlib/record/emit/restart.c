#include "record/emit/restart.h"
#include "abi.h"
#include "ir/function.h"
#include "record/emit/descriptor.h"
#include "record/emit/recorder.h"

enum check {
	CHECK_ROOM,
	CHECK_ROOM_AND_TOKEN,
	CHECK_NOTHING, /* Always restarts. */
	CHECK_ENTRY
};

/* A helper's parameters. */
enum { CURSOR, DESCRIPTOR, POINT, FRAME, THREAD, FIRST_EXTRA };

struct helper {
	struct ir *ir;
	LLVMValueRef function;
	LLVMBasicBlockRef rare;
	LLVMValueRef result; /* A phi, unless the helper always restarts. */
};

static LLVMValueRef
parameter(const struct helper *helper, unsigned n)
{
	return LLVMGetParam(helper->function, n);
}

static struct helper
begin_helper(struct ir *ir, LLVMTypeRef *types, unsigned count)
{
	struct helper helper = {
	    ir, ir_add_helper(ir, ir->ptr, types, count), NULL, NULL};

	function_begin_body(ir, helper.function);
	helper.rare =
	    LLVMAppendBasicBlockInContext(ir->context, helper.function, "");
	return helper;
}

static void
restart_if(const struct helper *helper, LLVMIntPredicate predicate,
    LLVMValueRef a, LLVMValueRef b)
{
	struct ir *ir = helper->ir;
	LLVMBasicBlockRef usual =
	    LLVMInsertBasicBlockInContext(ir->context, helper->rare, "");

	ir_branch_rarely(ir, LLVMBuildICmp(ir->builder, predicate, a, b, ""),
	    helper->rare, usual);
	LLVMPositionBuilderAtEnd(ir->builder, usual);
}

static void
restart_if_full(const struct helper *helper)
{
	struct ir *ir = helper->ir;

	restart_if(helper, LLVMIntUGE, parameter(helper, CURSOR),
	    volatile_load(ir, ir->ptr,
		THREAD_FIELD(ir, parameter(helper, THREAD), limit)));
}

/* The helper has one return, so inlining it adds no block to join its paths. */
static void
begin_slow_path(struct helper *helper)
{
	struct ir *ir = helper->ir;
	LLVMBasicBlockRef usual = LLVMGetInsertBlock(ir->builder);
	LLVMBasicBlockRef check = LLVMGetPreviousBasicBlock(usual);

	helper->result = LLVMBuildPhi(ir->builder, ir->ptr, "");
	LLVMAddIncoming(helper->result,
	    &(LLVMValueRef){parameter(helper, CURSOR)}, &check, 1);
	LLVMBuildRet(ir->builder, helper->result);
	LLVMPositionBuilderAtEnd(ir->builder, helper->rare);
}

static void
end_slow_path(struct helper *helper, LLVMValueRef cursor)
{
	if (helper->result == NULL) {
		LLVMBuildRet(helper->ir->builder, cursor);
		return;
	}
	LLVMAddIncoming(helper->result, &cursor, &helper->rare, 1);
	LLVMBuildBr(
	    helper->ir->builder, LLVMGetInstructionParent(helper->result));
}

static LLVMValueRef
call_restart(const struct helper *helper)
{
	struct ir *ir = helper->ir;

	LLVMValueRef point = parameter(helper, POINT);
	LLVMValueRef arguments[] = {parameter(helper, CURSOR),
	    parameter(helper, DESCRIPTOR),
	    LLVMBuildGEP2(
		ir->builder, ir->i8, parameter(helper, CURSOR), &point, 1, ""),
	    parameter(helper, FRAME)};

	return call_preserving(
	    ir, "__mtcc_restart", arguments, G_N_ELEMENTS(arguments));
}

/* The extra parameters are where to put the locals' offsets, and the locals. */
static void
build_entry_check(struct helper *helper)
{
	struct ir *ir = helper->ir;

	restart_if_full(helper);
	/* A call in the middle of a group finds that group's tag here. */
	restart_if(helper, LLVMIntNE,
	    LLVMBuildLoad2(ir->builder, ir->i8, parameter(helper, CURSOR), ""),
	    LLVMConstNull(ir->i8));
	restart_if(helper, LLVMIntULT,
	    volatile_load(ir, ir->i32, parameter(helper, DESCRIPTOR)),
	    volatile_load(ir, ir->i32,
		THREAD_FIELD(ir, parameter(helper, THREAD), first_word)));
	begin_slow_path(helper);
	for (unsigned i = FIRST_EXTRA + 1;
	    i < LLVMCountParams(helper->function); i++)
		volatile_store(ir,
		    LLVMBuildSub(ir->builder,
			build_number(ir, parameter(helper, i), sizeof(int32_t)),
			build_number(
			    ir, parameter(helper, FRAME), sizeof(int32_t)),
			""),
		    ir_offset(ir, parameter(helper, FIRST_EXTRA),
			(i - FIRST_EXTRA - 1) * sizeof(int32_t)));
	end_slow_path(helper, call_restart(helper));
}

/* The extra parameters are the live values. A variable is given by address. */
static void
build_body_check(
    struct helper *helper, enum check check, const GPtrArray *lives)
{
	struct ir *ir = helper->ir;

	if (check == CHECK_ROOM_AND_TOKEN)
		restart_if(helper, LLVMIntNE,
		    volatile_load(ir, ir->i64,
			THREAD_FIELD(ir, parameter(helper, THREAD), token)),
		    volatile_load(ir, ir->i64, parameter(helper, FRAME)));
	if (check == CHECK_NOTHING) {
		LLVMDeleteBasicBlock(helper->rare);
	} else {
		restart_if_full(helper);
		begin_slow_path(helper);
	}
	LLVMValueRef cursor = call_restart(helper);
	uint64_t size = 0;

	for (unsigned i = 0; i < lives->len; i++) {
		const struct term *term = lives->pdata[i];
		LLVMValueRef value = parameter(helper, FIRST_EXTRA + i);
		unsigned bytes = bytes_for_bits(term->bits);

		if (term->kind == TERM_VARIABLE)
			value = volatile_load(
			    ir, LLVMGetAllocatedType(term->value), value);
		store_number(ir, value, bytes, ir_offset(ir, cursor, size));
		size += bytes;
	}
	end_slow_path(helper, ir_offset(ir, cursor, size));
}

/* Returns a type that differs for any two checks whose code differs. */
static LLVMTypeRef
helper_key(struct ir *ir, enum check check, const LLVMTypeRef *types,
    unsigned count, const GPtrArray *lives)
{
	g_autofree LLVMTypeRef *parts = g_new(LLVMTypeRef, count + 1);

	for (unsigned i = 0; i < count; i++) {
		const struct term *term = lives != NULL && i >= FIRST_EXTRA ?
		    lives->pdata[i - FIRST_EXTRA] :
		    NULL;

		parts[i] = term != NULL && term->kind == TERM_VARIABLE ?
		    LLVMArrayType2(LLVMGetAllocatedType(term->value), 1) :
		    types[i];
	}
	parts[count] = LLVMArrayType2(ir->i8, check);
	return LLVMStructTypeInContext(ir->context, parts, count + 1, false);
}

/* One helper serves each signature. The entry has no `lives`. */
static LLVMValueRef
call_check(const struct emitter *emitter, enum check check,
    GPtrArray *arguments, const GPtrArray *lives)
{
	struct unit *unit = emitter->layout->traced->unit;
	struct ir *ir = emitter->ir;
	g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, arguments->len);

	for (unsigned i = 0; i < arguments->len; i++)
		types[i] = LLVMTypeOf(arguments->pdata[i]);
	LLVMTypeRef key = helper_key(ir, check, types, arguments->len, lives);
	LLVMValueRef function = g_hash_table_lookup(unit->helpers, key);

	if (function == NULL) {
		struct ir scratch = *ir;

		scratch.builder = LLVMCreateBuilderInContext(ir->context);
		struct helper helper =
		    begin_helper(&scratch, types, arguments->len);

		if (check == CHECK_ENTRY)
			build_entry_check(&helper);
		else
			build_body_check(&helper, check, lives);
		ir_dispose(&scratch);
		g_hash_table_insert(
		    unit->helpers, key, function = helper.function);
	}
	return ir_call(ir, function, (LLVMValueRef *)arguments->pdata);
}

static GPtrArray *
list_arguments(
    const struct emitter *emitter, LLVMValueRef cursor, uint32_t point)
{
	const struct layout *layout = emitter->layout;
	struct ir *ir = emitter->ir;
	GPtrArray *arguments = g_ptr_array_new();

	g_ptr_array_add(arguments, cursor);
	g_ptr_array_add(arguments, emitter->descriptor);
	g_ptr_array_add(arguments, ir_i64(ir, point));
	g_ptr_array_add(arguments,
	    layout->frame != NULL ? layout->frame : LLVMConstNull(ir->ptr));
	g_ptr_array_add(arguments, emitter->thread);
	return arguments;
}

LLVMValueRef
restart_at_entry(const struct emitter *emitter, LLVMValueRef cursor)
{
	struct traced_function *traced = emitter->layout->traced;
	g_autoptr(GPtrArray) arguments = list_arguments(emitter, cursor, 0);

	g_ptr_array_add(
	    arguments, descriptor_local_offsets(traced, emitter->descriptor));
	g_ptr_array_extend(arguments, traced->locals, NULL, NULL);
	return call_check(emitter, CHECK_ENTRY, arguments, NULL);
}

LLVMValueRef
restart_in_body(const struct emitter *emitter, LLVMValueRef cursor,
    const struct group *group)
{
	bool is_jumped_to =
	    group->flags & (GROUP_LANDING | GROUP_RETURNS_TWICE);
	g_autoptr(GPtrArray) arguments = list_arguments(emitter, cursor,
	    group->index << POINT_SHIFT | (is_jumped_to ? POINT_JUMPED_TO : 0) |
		(emitter->layout->traced->has_token ? POINT_HAS_TOKEN : 0));

	FOR_EACH (struct term, term, group->live_terms)
		g_ptr_array_add(arguments, term->value);
	if (is_jumped_to)
		return call_check(
		    emitter, CHECK_NOTHING, arguments, group->live_terms);
	return call_check(emitter,
	    group->origin == ORIGIN_THREAD ? CHECK_ROOM_AND_TOKEN : CHECK_ROOM,
	    arguments, group->live_terms);
}
