/*
 * A successor with one predecessor stores a tag of its own. Of the edges to
 * other successors, the most frequent one stores nothing, and the rest are
 * split so that they can store a tag. If that is impossible, the branch is
 * dynamic: each group that it leads to logs its own number.
 */
#include "record/layout/branches.h"
#include "log.h"
#include "record/function/split_edges.h"

/* The branch's own node has one of the group's tags. */
#define EXITS_MAX (TAG_ENTRY - TAG_NODE - 1)

bool
block_starts_group(const struct block *block)
{
	return block->entries->len != 1 || block->is_named ||
	    ir_is_landing_pad(block->ref);
}

static bool
must_be_dynamic(const struct block *block)
{
	unsigned fixed = 0;

	if (LLVMIsAInvokeInst(block_terminator(block)))
		return false;
	FOR_EACH (struct edge, edge, block->exits)
		fixed += block_starts_group(edge->to) && !edge_can_split(edge);
	return fixed > 1 || block->exits->len > EXITS_MAX;
}

static void
mark_branch_edges(struct block *block)
{
	struct edge *usual = NULL;

	FOR_EACH (struct edge, edge, block->exits) {
		if (!block_starts_group(edge->to))
			continue;
		edge->needs_split = true;
		if (usual == NULL || edge->frequency > usual->frequency)
			usual = edge;
	}
	if (usual != NULL)
		usual->needs_split = false;
}

/* The code after an invoke needs a block with no other predecessor. */
static void
mark_invoke_edge(struct block *block)
{
	struct edge *edge = block->exits->pdata[0];

	edge->needs_split = block_starts_group(edge->to) ||
	    LLVMIsAPHINode(LLVMGetFirstInstruction(edge->to->ref));
}

void
branches_prepare(struct traced_function *traced)
{
	FOR_EACH (struct block, block, traced->cfg.order) {
		block->is_dynamic = must_be_dynamic(block);
		if (block->is_dynamic) {
			FOR_EACH (struct edge, edge, block->exits)
				edge->to->is_named = true;
		} else if (LLVMIsAInvokeInst(block_terminator(block))) {
			mark_invoke_edge(block);
		} else {
			mark_branch_edges(block);
		}
	}
	split_marked_edges(&traced->cfg, traced->ir);
}
