#include <stdlib.h>

#include "record/function/dominators.h"
#include "record/slice/placement.h"

/* Each further place is more code, so several must save this share of runs. */
#define LEAST_SAVING 0.15

/* A loop may turn far more often than is estimated, so entering one is dear. */
#define LOOP_PENALTY 4

/* A term whose needs are further away than this, in blocks, is not deferred. */
#define BLOCKS_PER_NEED 256

/*
 * A block where a term could be placed: on the dominator tree, between its
 * definition and the blocks that need it.
 */
struct candidate {
	double cost; /* Of the best places at or below it. */
	unsigned place_count;
	bool is_listed, is_needed, is_chosen, is_covered;
};

struct placer {
	struct terms *terms;
	uint32_t *dominators;
	struct candidate *candidates; /* By rank. */
	GArray *listed;		      /* The ranks of those that are in use. */
};

struct placer *
placer_new(struct terms *terms)
{
	const struct cfg *cfg = &terms->traced->cfg;
	struct placer *placer = g_new(struct placer, 1);

	*placer = (struct placer){terms, dominators_find(cfg),
	    g_new0(struct candidate, cfg->order->len),
	    g_array_new(false, false, sizeof(uint32_t))};
	return placer;
}

void
placer_free(struct placer *placer)
{
	g_free(placer->dominators);
	g_free(placer->candidates);
	g_array_unref(placer->listed);
	g_free(placer);
}

void
term_add_need(struct term *term, const struct block *block)
{
	if (term != NULL && (term->needs == NULL || term->needs->data != block))
		term->needs = g_slist_prepend(term->needs, (void *)block);
}

static gint
compare_ranks(gconstpointer a, gconstpointer b)
{
	uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;

	return (x > y) - (x < y);
}

/* Returns false if the term must stay where it is defined. */
static bool
list_candidates(struct placer *placer, const struct term *term)
{
	uint32_t home = term->block->rank;
	size_t limit = 0;

	for (const GSList *need = term->needs; need != NULL;
	    need = need->next) {
		uint32_t rank = ((const struct block *)need->data)->rank;
		struct candidate *needed = &placer->candidates[rank];

		limit += BLOCKS_PER_NEED;
		for (; rank > home && !placer->candidates[rank].is_listed;
		    rank = placer->dominators[rank]) {
			placer->candidates[rank].is_listed = true;
			g_array_append_val(placer->listed, rank);
			if (placer->listed->len > limit)
				return false;
		}
		if (rank < home || !needed->is_listed)
			return false;
		needed->is_needed = true;
	}
	g_array_sort(placer->listed, compare_ranks);
	return placer->listed->len > 0;
}

/* Decides between a block and the best places below it. */
static void
weigh(struct candidate *candidate, const struct block *block,
    const struct term *term)
{
	double cost = block->frequency;

	if (block->loop_depth > term->block->loop_depth)
		cost *= LOOP_PENALTY;
	candidate->is_chosen = candidate->is_needed ||
	    candidate->cost >
		cost * (candidate->place_count > 1 ? 1 - LEAST_SAVING : 1);
	if (candidate->is_chosen) {
		candidate->cost = cost;
		candidate->place_count = 1;
	}
}

static void
choose_places(struct placer *placer, struct term *term)
{
	const GPtrArray *order = placer->terms->traced->cfg.order;
	const uint32_t *ranks = (const uint32_t *)placer->listed->data;
	struct candidate *all = placer->candidates,
			 *home = &all[term->block->rank];

	for (unsigned i = placer->listed->len; i-- > 0;) {
		struct candidate *parent = &all[placer->dominators[ranks[i]]];

		weigh(&all[ranks[i]], order->pdata[ranks[i]], term);
		parent->cost += all[ranks[i]].cost;
		parent->place_count += all[ranks[i]].place_count;
	}
	weigh(home, term->block, term);
	term->frequency = home->cost;
	for (unsigned i = 0; !home->is_chosen && i < placer->listed->len; i++) {
		struct candidate *candidate = &all[ranks[i]];
		bool is_below = all[placer->dominators[ranks[i]]].is_covered;

		candidate->is_covered = is_below || candidate->is_chosen;
		if (!is_below && candidate->is_chosen)
			term->places = g_slist_prepend(
			    term->places, order->pdata[ranks[i]]);
	}
	*home = (struct candidate){0};
}

/*
 * A computed phi is set on edges, and an invoke's result exists on only one.
 * With values, a field has most terms' bytes where they are defined.
 */
static bool
can_defer(const struct placer *placer, const struct term *term)
{
	if (term->kind == TERM_PHI && term->choice == CHOICE_COMPUTED)
		return false;
	return term->kind != TERM_UNPLACED && !LLVMIsAInvokeInst(term->value) &&
	    !(placer->terms->traced->kinds &
		(MT_TRACE_VALUE | MT_TRACE_OPERANDS));
}

static void
place_term(struct placer *placer, struct term *term)
{
	term->frequency = term->block->frequency;
	if (can_defer(placer, term) && list_candidates(placer, term))
		choose_places(placer, term);
	for (unsigned i = 0; i < placer->listed->len; i++)
		placer->candidates[g_array_index(placer->listed, uint32_t, i)] =
		    (struct candidate){0};
	g_array_set_size(placer->listed, 0);
}

static bool
may_be_computed(const struct term *term)
{
	return term->choice == CHOICE_COMPUTED || term->choice == CHOICE_OPEN;
}

/*
 * An address that takes several steps is computed all at once, so the operands
 * of every step are needed where the whole is placed.
 */
static void
pass_needs_to_operands(const struct term *whole)
{
	for (const struct term *part = whole; part != NULL;
	    part = part->earlier) {
		for (size_t n = 0; n < G_N_ELEMENTS(part->operands); n++) {
			struct term *operand = part->operands[n].term;

			if (whole->places == NULL)
				term_add_need(operand, whole->block);
			for (const GSList *place = whole->places; place != NULL;
			    place = place->next)
				term_add_need(operand, place->data);
		}
	}
}

static void
pass_needs_along_edges(struct terms *terms, const struct term *phi)
{
	for (unsigned n = 0; n < term_operand_count(phi); n++) {
		const struct edge *edge = phi->block->entries->pdata[n];

		term_add_need(term_operand(terms, phi, n).term, edge->from);
	}
}

/* A step's operands come before it in the list, so its needs reach them. */
void
place_terms(struct placer *placer)
{
	GPtrArray *all = placer->terms->all;

	for (unsigned i = 0; i < all->len; i++) {
		const struct term *term = all->pdata[i];

		if (term->kind == TERM_PHI && may_be_computed(term))
			pass_needs_along_edges(placer->terms, term);
	}
	for (unsigned i = all->len; i-- > 0;) {
		struct term *term = all->pdata[i];

		g_clear_slist(&term->places, NULL);
		if (term->choice != CHOICE_UNUSED && term->value != NULL &&
		    term->kind != TERM_VARIABLE) {
			place_term(placer, term);
			if (term->kind == TERM_STEP && may_be_computed(term))
				pass_needs_to_operands(term);
		}
		g_clear_slist(&term->needs, NULL);
	}
}
