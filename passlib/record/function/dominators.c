/* The iterative algorithm of Cooper, Harvey and Kennedy. */
#include "record/function/dominators.h"
#include "plan.h"

static uint32_t
common_dominator(const uint32_t *dominators, uint32_t a, uint32_t b)
{
	while (a != b && a != PLAN_NONE) {
		if (a > b)
			a = dominators[a];
		else
			b = dominators[b];
	}
	return b;
}

/*
 * The entries are taken latest first, so that a chain of blocks which all lead
 * here is climbed only once.
 */
static uint32_t
dominator_of_entries(const uint32_t *dominators, const struct block *block)
{
	uint32_t found = PLAN_NONE;

	for (unsigned i = block->entries->len; i-- > 0;) {
		const struct edge *edge = block->entries->pdata[i];

		if (dominators[edge->from->rank] != PLAN_NONE)
			found = common_dominator(
			    dominators, found, edge->from->rank);
	}
	return found;
}

uint32_t *
dominators_find(const struct cfg *cfg)
{
	const GPtrArray *order = cfg->order;
	uint32_t *dominators = g_new0(uint32_t, order->len);

	for (unsigned rank = 1; rank < order->len; rank++)
		dominators[rank] = PLAN_NONE;
	for (bool has_changed = true; has_changed;) {
		has_changed = false;
		for (unsigned rank = 1; rank < order->len; rank++) {
			uint32_t found = dominator_of_entries(
			    dominators, order->pdata[rank]);

			has_changed |= dominators[rank] != found;
			dominators[rank] = found;
		}
	}
	return dominators;
}
