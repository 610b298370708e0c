/*
 * How the log tells which way a branch went. A block with one way in stores a
 * tag of its own. Of the ways to other blocks, one is what the lack of a new
 * tag means, and the rest are given blocks. Where that cannot be, the branch is
 * dynamic: the groups that it leads to state their names.
 */
#include "layout.h"
#include "log.h"

/* The branch's own node has one of the group's tags. */
#define EXITS_MAX (TAG_ENTRY - TAG_NODE - 1)

bool
block_starts_group(const struct block *block)
{
	return block->entries->len != 1 || block->is_named ||
	    block_is_landing_pad(block);
}

static bool
must_be_dynamic(const struct block *block)
{
	unsigned fixed = 0;

	if (LLVMIsAInvokeInst(block_terminator(block)))
		return false;
	FOR_EACH (struct edge, edge, block->exits)
		fixed += block_starts_group(edge->to) && !edge_can_divert(edge);
	return fixed > 1 || block->exits->len > EXITS_MAX;
}

static void
route_branch(struct block *block)
{
	struct edge *usual = NULL;

	FOR_EACH (struct edge, edge, block->exits) {
		if (!block_starts_group(edge->to))
			continue;
		edge->is_diverted = true;
		if (usual == NULL || edge->frequency > usual->frequency)
			usual = edge;
	}
	if (usual != NULL)
		usual->is_diverted = false;
}

/* What follows an invoke needs a block that only it leads to. */
static void
route_invoke(struct block *block)
{
	struct edge *edge = block->exits->pdata[0];

	edge->is_diverted = block_starts_group(edge->to) ||
	    LLVMIsAPHINode(LLVMGetFirstInstruction(edge->to->ref));
}

void
routes_prepare(struct subject *subject)
{
	FOR_EACH (struct block, block, subject->flow.order) {
		block->is_dynamic = must_be_dynamic(block);
		if (block->is_dynamic) {
			FOR_EACH (struct edge, edge, block->exits)
				edge->to->is_named = true;
		} else if (LLVMIsAInvokeInst(block_terminator(block))) {
			route_invoke(block);
		} else {
			route_branch(block);
		}
	}
	flow_divert(&subject->flow, subject->ir);
}
