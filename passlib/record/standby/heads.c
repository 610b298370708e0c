#include <string.h>

#include "record/function/calls.h"
#include "record/probe/notes.h"
#include "record/standby/heads.h"

/* At most so many loops of one nest test for a switch. */
#define NEST_MAX 8

/*
 * A function cannot switch in a loop if it has a value that cannot be stored in
 * a stack slot, or a call that returns twice, which would resume the old body.
 */
static bool
can_switch_in_loops(const struct traced_function *traced)
{
	FOR_EACH (struct block, block, traced->cfg.order) {
		FOR_INSTRUCTIONS (instruction, block->ref) {
			LLVMTypeKind kind =
			    LLVMGetTypeKind(LLVMTypeOf(instruction));

			if (kind == LLVMTokenTypeKind ||
			    kind == LLVMX86_AMXTypeKind ||
			    (LLVMIsACallBrInst(instruction) &&
				kind != LLVMVoidTypeKind) ||
			    (ir_is_call(instruction) &&
				call_returns_twice(instruction)))
				return false;
		}
	}
	return true;
}

static bool
makes_call(const struct traced_function *traced, const struct block *block)
{
	FOR_INSTRUCTIONS (instruction, block->ref) {
		const struct note *note = note_find(traced, instruction);

		if (note != NULL && note->call_site != 0)
			return true;
	}
	return false;
}

struct loop_contents {
	bool makes_call;
	struct block *first_inner; /* The head of its first inner loop. */
};

static bool
continues_loop(const struct block *head, const struct block *next)
{
	return next->rank > head->rank &&
	    next->loop_depth >= head->loop_depth + next->is_loop_head;
}

static struct loop_contents
look_in_loop(const struct traced_function *traced, struct block *head)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) body = g_ptr_array_new();
	struct loop_contents loop = {0};

	g_ptr_array_add(body, head);
	for (unsigned i = 0; i < body->len; i++) {
		struct block *block = body->pdata[i];

		loop.makes_call |= makes_call(traced, block);
		if (block != head && block->is_loop_head &&
		    (loop.first_inner == NULL ||
			block->rank < loop.first_inner->rank))
			loop.first_inner = block;
		FOR_EACH (struct edge, edge, block->exits)
			if (continues_loop(head, edge->to) &&
			    g_hash_table_add(seen, edge->to))
				g_ptr_array_add(body, edge->to);
	}
	return loop;
}

/*
 * The optimiser splits a loop that has a `continue` into a nest of loops, and a
 * thread may never leave the inner one. So the first loop inside a chosen one
 * is chosen too, if it makes a call.
 */
static void
add_nest(
    const struct traced_function *traced, struct block *head, GPtrArray *heads)
{
	struct loop_contents loop = look_in_loop(traced, head);

	g_ptr_array_add(heads, head);
	for (unsigned depth = 1; depth < NEST_MAX && loop.first_inner != NULL;
	    depth++) {
		head = loop.first_inner;
		loop = look_in_loop(traced, head);
		if (!loop.makes_call || ir_is_landing_pad(head->ref))
			return;
		g_ptr_array_add(heads, head);
	}
}

/*
 * Chooses the loops that test for a switch. An outermost loop with no call and
 * no inner loop is usually short, and the test would slow it most, so it has
 * none unless it is in main().
 */
GPtrArray *
choose_heads(const struct traced_function *traced)
{
	g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
	GPtrArray *heads = g_ptr_array_new();
	bool is_main = strcmp(ir_name(traced->function), "main") == 0;

	if (!can_switch_in_loops(traced))
		return heads;
	FOR_EACH (struct block, block, traced->cfg.order) {
		struct block *head = block->outermost_head;

		if (head != NULL && !ir_is_landing_pad(head->ref) &&
		    (is_main || block->loop_depth > 1 ||
			makes_call(traced, block)) &&
		    g_hash_table_add(chosen, head))
			add_nest(traced, head, heads);
	}
	return heads;
}
