#include "record/state/contents.h"

#include <string.h>

#include "abi_state.h"
#include "ir/arguments.h"
#include "ir/function.h"
#include "libc/libc_call.h"
#include "record/function/calls.h"
#include "record/state/pointers.h"

/* A copy up to this size is logged in its group, which takes no call. */
#define INLINE_BYTES_MAX 64

/* These take pointers, and write nothing that the program can see. */
static const char harmless[] =
    "__mtcc_* mtcc_* __cxa_atexit __cxa_thread_atexit __cxa_*_catch "
    "__cxa_free_exception __dynamic_cast _ZNSaI* _ZSt18_Rb_tree_??crement*";

/*
 * Stands for a function's name. A C++ constructor or destructor is called by
 * one name, with C1 or D1, and defined by another, with C2 or D2.
 */
static LLVMValueRef
name_number(struct ir *ir, const char *name)
{
	uint64_t hash = 0xcbf29ce484222325;
	bool is_mangled = g_str_has_prefix(name, "_Z");

	for (const char *at = name; *at != '\0'; at++)
		hash = 0x100000001b3 *
		    (hash ^
			(is_mangled && *at == '2' && strchr("CD", at[-1]) ?
				'1' :
				(uint8_t)*at));
	return ir_i64(ir, hash);
}

static bool
is_private(LLVMValueRef function)
{
	return LLVMGetLinkage(function) == LLVMInternalLinkage ||
	    LLVMGetLinkage(function) == LLVMPrivateLinkage;
}

static void
store_word(struct ir *ir, LLVMValueRef value, LLVMValueRef base, size_t offset)
{
	ir_own(ir,
	    LLVMBuildStore(ir->builder, value, ir_offset(ir, base, offset)));
}

/*
 * Tells the caller, which may be in another unit, that its callee was traced.
 */
static void
sign_return(struct ir *ir, LLVMValueRef function, LLVMValueRef ret)
{
	LLVMValueRef variable =
	    LLVMGetNamedGlobal(ir->module, ABI_RETURNED_NAME);

	if (variable == NULL) {
		variable = LLVMAddGlobal(ir->module,
		    LLVMArrayType2(ir->i64, sizeof(struct abi_returned) / 8),
		    ABI_RETURNED_NAME);
		LLVMSetThreadLocalMode(variable, LLVMInitialExecTLSModel);
	}
	ir_before(ir, ret);
	variable = ir_call(ir,
	    ir_intrinsic(ir, "llvm.threadlocal.address", ir->ptr), &variable);
	store_word(
	    ir, function, variable, offsetof(struct abi_returned, address));
	if (!is_private(function))
		store_word(ir, name_number(ir, ir_name(function)), variable,
		    offsetof(struct abi_returned, name));
}

bool
function_is_address_taken(LLVMValueRef function)
{
	FOR_USES (use, function) {
		LLVMValueRef user = LLVMGetUser(use);

		if (ir_is_call(user) ?
			LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1) !=
			    use :
			!LLVMIsAFunction(user) && !LLVMIsABlockAddress(user))
			return true;
	}
	return false;
}

static void
sign_returns(struct traced_function *traced)
{
	if (is_private(traced->function) &&
	    !function_is_address_taken(traced->function))
		return;
	FOR_EACH (struct block, block, traced->cfg.order) {
		LLVMValueRef ret = block_terminator(block), before = ret;
		const struct note *note = NULL;

		while (note == NULL &&
		    (before = LLVMGetPreviousInstruction(before)) != NULL)
			note = note_find(traced, before);
		if (LLVMIsAReturnInst(ret) &&
		    (note == NULL || !note->is_tail_call))
			sign_return(traced->ir, traced->function, ret);
	}
}

static LLVMValueRef
call_with_range(
    struct ir *ir, const char *name, LLVMValueRef start, LLVMValueRef size)
{
	if (LLVMTypeOf(start) != ir->ptr)
		start = ir_own(
		    ir, LLVMBuildIntToPtr(ir->builder, start, ir->ptr, ""));
	return ir_call_runtime(ir, name, ir->void_type,
	    (LLVMValueRef[]){start, ir_to_i64(ir, size)}, 2);
}

/* The caller's copy of a structure that is passed by value makes no event. */
void
contents_prepare(struct traced_function *traced)
{
	struct ir *ir = traced->ir;
	LLVMValueRef function = traced->function;
	unsigned count = LLVMCountParams(function);

	sign_returns(traced);
	ir_before(ir, function_start(function));
	for (unsigned i = 0; i < count; i++) {
		LLVMAttributeRef by_value =
		    argument_attribute(function, i + 1, "byval");

		if (by_value != NULL)
			call_with_range(ir, "__mtcc_state_seen",
			    LLVMGetParam(function, i),
			    ir_i64(ir,
				LLVMABISizeOfType(ir->layout,
				    LLVMGetTypeAttributeValue(by_value))));
	}
	if (strcmp(ir_name(function), "main") == 0 && count >= 2 &&
	    LLVMTypeOf(LLVMGetParam(function, 0)) == ir->i32 &&
	    LLVMTypeOf(LLVMGetParam(function, 1)) == ir->ptr)
		call_with_range(ir, "__mtcc_state_arguments",
		    LLVMGetParam(function, 1), LLVMGetParam(function, 0));
}

static bool
log_in_group(const struct probe *probe, const struct action *event)
{
	struct ir *ir = probe->ir;
	LLVMValueRef size = event->uses[1].value;

	if (call_may_log(probe->instruction) || !LLVMIsAConstantInt(size) ||
	    LLVMConstIntGetZExtValue(size) - 1 >= INLINE_BYTES_MAX ||
	    LLVMTypeOf(event->uses[0].value) != ir->ptr)
		return false;
	LLVMValueRef bytes = ir_own(ir,
	    LLVMBuildLoad2(ir->builder,
		LLVMVectorType(ir->i8, LLVMConstIntGetZExtValue(size)),
		event->uses[0].value, ""));

	LLVMSetAlignment(bytes, 1);
	note_field(probe->traced, probe->next, event->site, ROLE_RESULT, bytes);
	return true;
}

static void
log_stores_noted_at(const struct probe *probe, LLVMValueRef place,
    uint32_t first_site, GPtrArray *calls)
{
	const struct note *note = note_find(probe->traced, place);

	for (unsigned i = 0; note != NULL && i < note->actions->len; i++) {
		struct action event =
		    g_array_index(note->actions, struct action, i);

		if (event.kind != ACTION_EVENT || event.op != OP_EVENT ||
		    event.site < first_site || event.uses[0].value == NULL ||
		    event.uses[1].value == NULL)
			continue;
		struct plan_site *site =
		    plan_row(probe->traced->plan, PLAN_SITES, event.site);

		/* After an atomic store, another thread may have stored. */
		if (site->kind != MT_STORE || site->field_count != 0 ||
		    (site->flags & SITE_ATOMIC) != 0 ||
		    !ir_is_call(probe->instruction))
			continue;
		ir_before(probe->ir, probe->next);
		if (calls->len == 0 && log_in_group(probe, &event))
			continue;
		site->state |= STORE_IS_FOLLOWED;
		g_ptr_array_add(calls,
		    call_with_range(probe->ir, "__mtcc_state_written",
			event.uses[0].value, event.uses[1].value));
	}
}

void
contents_after_stores(
    const struct probe *probe, uint32_t first_site, GPtrArray *calls)
{
	log_stores_noted_at(probe, probe->instruction, first_site, calls);
	log_stores_noted_at(probe, probe->next, first_site, calls);
}

static bool
may_be_untraced(const struct probe *probe, LLVMValueRef callee)
{
	if (!LLVMIsAFunction(callee))
		return !LLVMIsAInlineAsm(callee) && !LLVMIsAGlobalAlias(callee);
	return !name_is_among(ir_name(callee), harmless) &&
	    unit_may_not_record(probe->traced->unit, callee, MT_TRACE_STATE);
}

/* A block that has moved is logged whole, since its old size is not known. */
static void
log_moved_block(const struct probe *probe, GPtrArray *calls)
{
	struct ir *ir = probe->ir;
	LLVMValueRef call = probe->instruction;
	const struct libc_function *row = libc_row_of(call);

	if (row == NULL || row->block.old == 0 ||
	    row->block.delivery != LIBC_RETURNS)
		return;
	ir_before(ir, probe->next);
	LLVMValueRef size = libc_argument(call, row->block.size);

	if (row->block.count != 0)
		size = ir_arithmetic(
		    ir, LLVMMul, size, libc_argument(call, row->block.count));
	g_ptr_array_add(calls,
	    ir_call_runtime(ir, "__mtcc_state_resized", ir->void_type,
		(LLVMValueRef[]){libc_argument(call, row->block.old), call,
		    ir_to_i64(ir, size)},
		3));
}

void
contents_after_call(const struct probe *probe, GPtrArray *calls)
{
	struct ir *ir = probe->ir;
	LLVMValueRef call = probe->instruction;

	if (!ir_is_call(call) ||
	    !may_be_untraced(probe, LLVMGetCalledValue(call)))
		return;
	log_moved_block(probe, calls);
	LLVMValueRef callee = LLVMGetCalledValue(call);
	g_autoptr(GPtrArray) list = pointers_list(probe);

	if (list->len == 0)
		return;
	ir_before(ir, probe->next);
	g_ptr_array_insert(list, 0, ir_i64(ir, list->len / 2));
	g_ptr_array_insert(list, 0,
	    LLVMIsAFunction(callee) ? name_number(ir, ir_name(callee)) :
				      ir_to_i64(ir, callee));
	g_ptr_array_add(calls,
	    ir_call_variadic(
		ir, "__mtcc_state_called", ir->void_type, list, 2));
}
