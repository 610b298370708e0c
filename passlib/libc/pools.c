/*
 * A direct call is marked in the caller, so that the event has the caller's
 * line. A function that may also be reached through a pointer, or from another
 * unit, marks its own entry and returns, unless its caller has said that it
 * will do so.
 */
#include "libc/pools.h"

#include <string.h>

#include "ir/arguments.h"
#include "ir/function.h"
#include "libc/allocators.h"

#define MARK_POOLS "mtcc-pools"

struct pool {
	struct ir *ir;
	const struct rule *rule;
	LLVMValueRef function;
	LLVMValueRef name, key; /* As abi.h describes them. */
};

/* A mark must not count as mtcc's own, or no event would be made of it. */
static LLVMValueRef
build_mark(const struct pool *pool, const char *symbol, LLVMTypeRef result,
    LLVMValueRef *arguments, unsigned count)
{
	struct ir *ir = pool->ir;
	LLVMValueRef call =
	    ir_call_runtime(ir, symbol, result, arguments, count);

	LLVMSetMetadata(call, ir->own_kind, NULL);
	ir_add_attribute(ir, call, "nomerge");
	return call;
}

/* `is_skipped` is an i1, or NULL for false. */
static LLVMValueRef
unless_skipped(struct ir *ir, LLVMValueRef is_skipped, LLVMValueRef pointer)
{
	return is_skipped != NULL ? ir_zero_if(ir, is_skipped, pointer) :
				    pointer;
}

static void
mark_allocation(const struct pool *pool, LLVMValueRef holder,
    LLVMValueRef result, LLVMValueRef is_skipped)
{
	const struct rule *rule = pool->rule;
	struct ir *ir = pool->ir;
	LLVMValueRef size = ir_to_i64(ir, argument_at(holder, rule->size));
	LLVMValueRef old = LLVMConstNull(ir->ptr);

	if (rule->count != 0)
		size = ir_arithmetic(
		    ir, LLVMMul, size, argument_at(holder, rule->count));
	if (rule->pointer != 0)
		old = unless_skipped(
		    ir, is_skipped, argument_at(holder, rule->pointer));
	build_mark(pool, "__mtcc_pool_alloc", ir->ptr,
	    (LLVMValueRef[]){
		unless_skipped(ir, is_skipped, result), size, old, pool->name},
	    4);
}

static void
mark_free(const struct pool *pool, LLVMValueRef holder, LLVMValueRef is_skipped)
{
	struct ir *ir = pool->ir;

	build_mark(pool, "__mtcc_pool_free", ir->void_type,
	    (LLVMValueRef[]){unless_skipped(ir, is_skipped,
				 argument_at(holder, pool->rule->pointer)),
		pool->name},
	    2);
}

static void
mark_call(const struct pool *pool, LLVMValueRef call)
{
	struct ir *ir = pool->ir;

	ir_before(ir, call);
	if (pool->rule->action == RULE_DEALLOCATOR)
		mark_free(pool, call, NULL);
	ir_call_runtime(ir, "__mtcc_pool_call", ir->void_type,
	    (LLVMValueRef[]){pool->key}, 1);
	if (pool->rule->action == RULE_ALLOCATOR) {
		ir_after(ir, call);
		mark_allocation(pool, call, call, NULL);
	}
}

static void
mark_body(const struct pool *pool)
{
	struct ir *ir = pool->ir;

	function_gather_allocas(ir, pool->function);
	ir_before(ir, function_start(pool->function));
	LLVMValueRef is_skipped = ir_equals(ir,
	    ir_call_runtime(ir, "__mtcc_pool_enter", ir->i64,
		(LLVMValueRef[]){pool->key}, 1),
	    0);

	if (pool->rule->action == RULE_DEALLOCATOR) {
		mark_free(pool, pool->function, is_skipped);
		return;
	}
	FOR_BLOCKS (block, pool->function) {
		LLVMValueRef last = LLVMGetBasicBlockTerminator(block);

		if (!LLVMIsAReturnInst(last) ||
		    ir_is_forced_tail_call(LLVMGetOperand(last, 0)))
			continue;
		ir_before(ir, last);
		mark_allocation(
		    pool, pool->function, LLVMGetOperand(last, 0), is_skipped);
	}
}

/* An invoke has no place for a mark if other blocks lead to its successor. */
static bool
has_room_after(LLVMValueRef call)
{
	if (!LLVMIsAInvokeInst(call))
		return !ir_is_forced_tail_call(call);
	g_autoptr(GPtrArray) sources =
	    block_predecessors(LLVMGetNormalDest(call));

	return sources->len == 1;
}

static bool
is_plain_call_of(LLVMValueRef user, LLVMValueRef function)
{
	return ir_is_call(user) && LLVMGetCalledValue(user) == function &&
	    LLVMGetCalledFunctionType(user) ==
	    LLVMGlobalGetValueType(function) &&
	    has_room_after(user);
}

/* `functions` are those that may be given new code. */
static void
mark_uses(const struct pool *pool, GHashTable *functions)
{
	LLVMValueRef function = pool->function;
	bool has_other_callers =
	    LLVMGetLinkage(function) != LLVMInternalLinkage;

	FOR_USES (use, function) {
		LLVMValueRef user = LLVMGetUser(use);

		if (is_plain_call_of(user, function) &&
		    g_hash_table_contains(functions, IR_FUNCTION_OF(user)))
			mark_call(pool, user);
		else
			has_other_callers = true;
	}
	if (has_other_callers && g_hash_table_contains(functions, function))
		mark_body(pool);
}

static bool
has_parameter(LLVMValueRef function, unsigned number, LLVMTypeKind kind)
{
	return number == 0 ||
	    (number <= LLVMCountParams(function) &&
		LLVMGetTypeKind(LLVMTypeOf(argument_at(function, number))) ==
		    kind);
}

/* Returns why the rule cannot describe the function, or NULL. */
static const char *
find_mismatch(const struct pool *pool)
{
	const struct rule *rule = pool->rule;
	LLVMValueRef function = pool->function;

	if (!has_parameter(function, rule->size, LLVMIntegerTypeKind) ||
	    !has_parameter(function, rule->count, LLVMIntegerTypeKind))
		return "has no integer argument where size= says";
	if (!has_parameter(function, rule->pointer, LLVMPointerTypeKind))
		return rule->action == RULE_ALLOCATOR ?
		    "has no pointer argument where old= says" :
		    "has no pointer argument where pointer= says";
	if (rule->action == RULE_ALLOCATOR &&
	    LLVMGetReturnType(LLVMGlobalGetValueType(function)) !=
		pool->ir->ptr)
		return "does not return a pointer";
	return NULL;
}

static void
name_pool(struct pool *pool)
{
	struct ir *ir = pool->ir;
	const char *symbol = ir_name(pool->function);

	pool->key = ir_i64(ir, g_str_hash(symbol) | UINT64_C(1) << 32);
	pool->name = ir_add_private(ir, "mtcc.allocator",
	    LLVMConstStringInContext(
		ir->context, symbol, strlen(symbol), false));
	LLVMSetGlobalConstant(pool->name, true);
}

static void
explain_mismatch(const struct rule *rule, const char *name,
    const char *mismatch, GString *error)
{
	g_string_printf(error, "%s: ", rule->label);
	rule_append_printable(error, name);
	g_string_append_printf(error,
	    " %s; arguments count from 1, and in a method that is `this`",
	    mismatch);
}

/* Sets the pool's rule to the last that fits its function, or to NULL. */
static bool
choose_rule(struct pool *pool, struct rules *rules,
    const struct position *position, GString *error)
{
	g_autoptr(GPtrArray) found = rules_allocators(rules, position);

	for (unsigned n = found->len; n-- > 0;) {
		const char *mismatch;

		pool->rule = found->pdata[n];
		if ((mismatch = find_mismatch(pool)) == NULL) {
			rules_note_allocator(rules, position, pool->rule);
			return true;
		}
		/* A glob may match functions that only sound like allocators.
		 */
		if (strpbrk(pool->rule->function, "*?[") == NULL) {
			explain_mismatch(
			    pool->rule, position->function, mismatch, error);
			return false;
		}
	}
	pool->rule = NULL;
	return true;
}

static bool
needs_no_rule(LLVMValueRef function)
{
	return LLVMGetIntrinsicID(function) != 0 ||
	    function_is_allocator(function) ||
	    function_has_mark(function, MARK_ALLOCATOR) ||
	    strstr(ir_name(function), "mtcc_") != NULL;
}

bool
pools_mark(struct ir *ir, struct positions *positions, struct rules *rules,
    GString *error)
{
	if (!rules_have_allocators(rules))
		return true;
	g_autoptr(GPtrArray) claimed = functions_claim(ir, MARK_POOLS);
	g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);

	FOR_EACH (struct LLVMOpaqueValue, function, claimed)
		g_hash_table_add(functions, function);
	FOR_FUNCTIONS (function, ir->module) {
		struct pool pool = {.ir = ir, .function = function};

		if (needs_no_rule(function))
			continue;
		if (!choose_rule(&pool, rules,
			position_of_function(positions, function), error))
			return false;
		if (pool.rule == NULL)
			continue;
		function_mark(ir, function, MARK_ALLOCATOR);
		name_pool(&pool);
		mark_uses(&pool, functions);
	}
	return true;
}
