/*
 * Control leaves a block as often as it enters, so the arcs of a spanning tree
 * need no counters. A call may never return, or return twice, so a block with
 * one has an arc to the outside, like a block that returns.
 */
#include "record/emit/counts.h"
#include "abi.h"
#include "ir/function.h"
#include "record/emit/descriptor.h"
#include "record/emit/recorder.h"
#include "record/function/calls.h"
#include "record/function/split_edges.h"
#include "record/probe/notes.h"

struct arc {
	struct plan_arc row;
	struct edge *edge; /* NULL for one to or from the outside. */
	double weight;	   /* What it would cost to count. */
};

static bool
may_leave(const struct block *block)
{
	FOR_INSTRUCTIONS (instruction, block->ref)
		if (call_may_log(instruction) &&
		    !(ir_has_attribute(instruction, "willreturn") &&
			ir_has_attribute(instruction, "nounwind") &&
			!call_returns_twice(instruction)))
			return true;
	return block->exits->len == 0;
}

static uint32_t
tail_jump_of(const struct traced_function *traced, const struct block *block)
{
	FOR_INSTRUCTIONS (instruction, block->ref) {
		const struct note *note = note_find(traced, instruction);

		if (note != NULL)
			return note->tail_jump;
	}
	return PLAN_NONE;
}

static void
add_arc(GArray *arcs, struct plan_arc row, struct edge *edge, double weight)
{
	struct arc arc = {row, edge, weight};

	g_array_append_val(arcs, arc);
}

static GArray *
list_arcs(const struct traced_function *traced)
{
	GArray *arcs = g_array_new(false, false, sizeof(struct arc));
	uint32_t outside = traced->cfg.order->len;

	add_arc(arcs, (struct plan_arc){outside, 0, 0, PLAN_NONE}, NULL, 1);
	FOR_EACH (struct block, block, traced->cfg.order) {
		if (may_leave(block))
			add_arc(arcs,
			    (struct plan_arc){block->rank, outside,
				tail_jump_of(traced, block), PLAN_NONE},
			    NULL, G_MAXDOUBLE);
		FOR_EACH (struct edge, edge, block->exits)
			add_arc(arcs,
			    (struct plan_arc){block->rank, edge->to->rank,
				edge->site, PLAN_NONE},
			    edge, edge->frequency);
	}
	return arcs;
}

static gint
heaviest_first(gconstpointer a, gconstpointer b)
{
	const struct arc *x = a, *y = b;

	return (x->weight < y->weight) - (x->weight > y->weight);
}

static uint32_t
find_root(uint32_t *parents, uint32_t block)
{
	while (parents[block] != block)
		block = parents[block] = parents[parents[block]];
	return block;
}

/* Kruskal's algorithm. Returns the number of counters. */
static uint32_t
choose_counters(GArray *arcs, uint32_t block_count)
{
	g_autofree uint32_t *parents = g_new(uint32_t, block_count);
	uint32_t count = 0;

	for (uint32_t i = 0; i < block_count; i++)
		parents[i] = i;
	g_array_sort(arcs, heaviest_first);
	for (unsigned i = 0; i < arcs->len; i++) {
		struct plan_arc *row = &g_array_index(arcs, struct arc, i).row;
		uint32_t from = find_root(parents, row->from);
		uint32_t to = find_root(parents, row->to);

		if (from == to)
			row->counter = count++;
		parents[from] = to;
	}
	return count;
}

static LLVMValueRef
add_finder(struct ir *ir)
{
	LLVMTypeRef types[] = {ir->ptr, ir->i64};
	LLVMValueRef helper =
	    ir_add_helper(ir, ir->ptr, types, G_N_ELEMENTS(types));
	LLVMValueRef descriptor = LLVMGetParam(helper, 0);

	function_begin_body(ir, helper);
	LLVMBasicBlockRef usual =
	    LLVMAppendBasicBlockInContext(ir->context, helper, "");
	LLVMBasicBlockRef rare =
	    LLVMAppendBasicBlockInContext(ir->context, helper, "");
	LLVMValueRef thread = thread_find(ir);
	LLVMValueRef first = ir_to_i64(ir,
	    volatile_load(ir, ir->i32,
		ir_offset(ir, descriptor,
		    offsetof(struct abi_function, first_counter))));

	ir_branch_rarely(ir,
	    LLVMBuildICmp(ir->builder, LLVMIntUGT,
		LLVMBuildAdd(ir->builder, first, LLVMGetParam(helper, 1), ""),
		ir_to_i64(ir,
		    volatile_load(
			ir, ir->i32, THREAD_FIELD(ir, thread, counter_end))),
		""),
	    rare, usual);
	LLVMPositionBuilderAtEnd(ir->builder, usual);
	LLVMBuildRet(ir->builder,
	    LLVMBuildGEP2(ir->builder, ir->i64,
		volatile_load(ir, ir->ptr, THREAD_FIELD(ir, thread, counters)),
		&first, 1, ""));
	LLVMPositionBuilderAtEnd(ir->builder, rare);
	LLVMBuildRet(ir->builder,
	    call_preserving(ir, "__mtcc_counters", &descriptor, 1));
	return helper;
}

static void
build_increase(
    struct ir *ir, LLVMValueRef counters, uint32_t counter, LLVMValueRef amount)
{
	LLVMValueRef place =
	    ir_offset(ir, counters, counter * sizeof(uint64_t));

	volatile_store(ir,
	    ir_own(ir,
		LLVMBuildAdd(ir->builder, volatile_load(ir, ir->i64, place),
		    amount, "")),
	    place);
}

/* An instruction that runs only with the edge, or NULL. */
static LLVMValueRef
place_on(const struct edge *edge)
{
	LLVMValueRef terminator = block_terminator(edge->from);

	if (edge->from->exits->len == 1 && LLVMIsABranchInst(terminator))
		return terminator;
	return edge->to->entries->len == 1 ? ir_block_start(edge->to->ref) :
					     NULL;
}

/* For edges that cannot be split, a phi chooses the counter to increase. */
static void
count_by_phi(struct ir *ir, LLVMValueRef counters, const struct block *block,
    GHashTable *by_edge, uint32_t spare)
{
	g_autoptr(GPtrArray) sources = block_predecessors(block->ref);
	g_autoptr(GHashTable) by_source = g_hash_table_new(NULL, NULL);
	LLVMValueRef index = block_add_phi(ir, block->ref, ir->i64);

	FOR_EACH (struct edge, edge, block->entries)
		g_hash_table_insert(by_source, edge->from->ref,
		    g_hash_table_lookup(by_edge, edge));
	FOR_EACH (struct LLVMOpaqueBasicBlock, source, sources) {
		const struct arc *arc = g_hash_table_lookup(by_source, source);
		LLVMValueRef counter =
		    ir_i64(ir, arc != NULL ? arc->row.counter : spare);

		LLVMAddIncoming(index, &counter, &source, 1);
	}
	ir_before(ir, ir_block_start(block->ref));
	build_increase(ir,
	    ir_own(ir,
		LLVMBuildGEP2(ir->builder, ir->i64, counters, &index, 1, "")),
	    0, ir_i64(ir, 1));
}

static void
place_counters(struct traced_function *traced, GArray *arcs,
    LLVMValueRef counters, uint32_t spare)
{
	struct ir *ir = traced->ir;
	g_autoptr(GHashTable) unplaced = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) merges = g_hash_table_new(NULL, NULL);

	for (unsigned i = 0; i < arcs->len; i++) {
		struct arc *arc = &g_array_index(arcs, struct arc, i);

		if (arc->row.counter == PLAN_NONE)
			continue;
		LLVMValueRef before = arc->edge == NULL ?
		    LLVMGetNextInstruction(counters) :
		    place_on(arc->edge);

		if (before != NULL) {
			ir_before(ir, before);
			build_increase(
			    ir, counters, arc->row.counter, ir_i64(ir, 1));
		} else {
			g_hash_table_insert(unplaced, arc->edge, arc);
			g_hash_table_add(merges, arc->edge->to);
		}
	}
	FOR_EACH (struct block, block, traced->cfg.order)
		if (g_hash_table_contains(merges, block))
			count_by_phi(ir, counters, block, unplaced, spare);
}

void
counts_instrument(struct traced_function *traced)
{
	struct unit *unit = traced->unit;
	struct ir *ir = traced->ir;
	g_autoptr(GArray) arcs = list_arcs(traced);
	uint32_t count = choose_counters(arcs, traced->cfg.order->len + 1);

	for (unsigned i = 0; i < arcs->len; i++) {
		const struct arc *arc = &g_array_index(arcs, struct arc, i);

		plan_add(traced->plan, PLAN_ARCS, &arc->row);
		if (arc->edge != NULL && arc->row.counter != PLAN_NONE)
			arc->edge->needs_split = place_on(arc->edge) == NULL &&
			    edge_can_split(arc->edge);
	}
	split_marked_edges(&traced->cfg, ir);
	if (unit->counter_finder == NULL)
		unit->counter_finder = add_finder(ir);
	/*
	 * count_by_phi() sends the edges that need no counter to a spare one.
	 */
	LLVMValueRef arguments[] = {
	    descriptor_add(traced, count + 1), ir_i64(ir, count + 1)};

	ir_before(ir, function_start(traced->function));
	place_counters(
	    traced, arcs, ir_call(ir, unit->counter_finder, arguments), count);
}
