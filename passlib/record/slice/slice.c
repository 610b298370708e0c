/*
 * Events depend on opaque values through arithmetic, and on every such path
 * some value must be logged. The cheapest choice is a minimum cut between the
 * opaque values and the events. Each term is two vertices. If the cut passes
 * between them the term is logged, and if it passes before both it is computed.
 */
#include "record/slice/slice.h"
#include "ir/function.h"
#include "record/probe/notes.h"
#include "record/slice/mincut.h"
#include "record/slice/placement.h"

/* A cost is the bytes logged for each call of the function, times this. */
#define COST_SCALE 1e5

/*
 * A computed value compresses less well than its inputs, so logging it costs
 * this much more.
 */
#define RESULT_COST 1.25

/* The reader's time for one step, as a number of bytes. */
#define STEP_COST 0.03

struct demand {
	struct use *use;
	struct sum sum;
	const struct block *block;
};

static uint64_t
cost(double bytes, double frequency)
{
	return 1 + (uint64_t)(bytes * frequency * COST_SCALE);
}

static void
add_demands(GArray *demands, struct terms *terms, const struct note *note,
    const struct block *block)
{
	for (unsigned i = 0; note != NULL && i < note->actions->len; i++) {
		struct action *action =
		    &g_array_index(note->actions, struct action, i);

		for (size_t n = 0; n < G_N_ELEMENTS(action->uses); n++) {
			struct use *use = &action->uses[n];
			struct demand demand = {
			    use, terms_sum(terms, use->value), block};

			use->is_logged = !sum_is_number(demand.sum);
			if (use->is_logged)
				g_array_append_val(demands, demand);
		}
	}
}

/* Lists the values that events need, and marks each as logged for now. */
static GArray *
list_demands(struct terms *terms)
{
	GArray *demands = g_array_new(false, false, sizeof(struct demand));

	FOR_EACH (struct block, block, terms->traced->cfg.order)
		FOR_INSTRUCTIONS (instruction, block->ref)
			add_demands(demands, terms,
			    note_find(terms->traced, instruction), block);
	return demands;
}

/*
 * Whether a value is logged in any case, as a field of its load or of the
 * function's entry.
 */
static bool
is_in_field(const struct traced_function *traced, LLVMValueRef value)
{
	const struct note *note = NULL;

	if (LLVMIsALoadInst(value))
		note = note_find(traced, LLVMGetNextInstruction(value));
	else if (LLVMIsAArgument(value))
		note = note_find(traced, function_start(traced->function));
	for (unsigned i = 0; note != NULL && i < note->actions->len; i++) {
		const struct action *action =
		    &g_array_index(note->actions, struct action, i);

		if (action->kind == ACTION_VALUE && action->value == value)
			return true;
	}
	return false;
}

static void
open_term(struct term *term, GPtrArray *open)
{
	if (term == NULL || term->kind == TERM_VARIABLE ||
	    term->choice == CHOICE_OPEN)
		return;
	term->choice = CHOICE_OPEN;
	g_ptr_array_add(open, term);
}

/* Lists the terms that events depend on, and notes where they need them. */
static GPtrArray *
list_open_terms(struct terms *terms, const GArray *demands)
{
	GPtrArray *open = g_ptr_array_new();

	for (unsigned i = 0; i < demands->len; i++) {
		const struct demand *demand =
		    &g_array_index(demands, struct demand, i);

		open_term(demand->sum.term, open);
		term_add_need(demand->sum.term, demand->block);
	}
	for (unsigned i = 0; i < open->len; i++) {
		const struct term *term = open->pdata[i];

		for (unsigned n = 0; n < term_operand_count(term); n++)
			open_term(term_operand(terms, term, n).term, open);
	}
	return open;
}

/* The second of a term's two vertices is the one at which it is known. */
static void
add_term(struct network *network, const struct terms *terms, struct term *term)
{
	bool is_opaque = term_operand_count(term) == 0;
	bool can_log = term->value != NULL && term->kind != TERM_UNPLACED;
	double bytes = is_in_field(terms->traced, term->value) ?
	    STEP_COST :
	    sum_bytes((struct sum){.term = term});

	term->vertex = network_add_vertex(network);
	network_add_arc(network, term->vertex, network_add_vertex(network),
	    can_log ?
		cost(is_opaque ? bytes : bytes * RESULT_COST, term->frequency) :
		CAPACITY_UNLIMITED);
	network_add_arc(network, NETWORK_SOURCE, term->vertex,
	    is_opaque ? CAPACITY_UNLIMITED : cost(STEP_COST, term->frequency));
}

static void
connect_operands(
    struct network *network, struct terms *terms, const struct term *term)
{
	for (unsigned n = 0; n < term_operand_count(term); n++) {
		const struct term *from = term_operand(terms, term, n).term;

		if (from != NULL && from->kind != TERM_VARIABLE)
			network_add_arc(network, from->vertex + 1, term->vertex,
			    CAPACITY_UNLIMITED);
	}
}

/* Each term costs what it would if all that depends on it were computed. */
static void
build_network(struct network *network, struct terms *terms,
    struct placer *placer, const GArray *demands)
{
	g_autoptr(GPtrArray) open = list_open_terms(terms, demands);

	place_terms(placer);
	FOR_EACH (struct term, term, open)
		add_term(network, terms, term);
	FOR_EACH (struct term, term, open) {
		connect_operands(network, terms, term);
		term->choice = CHOICE_UNUSED;
	}
	for (unsigned i = 0; i < demands->len; i++) {
		const struct demand *demand =
		    &g_array_index(demands, struct demand, i);

		if (demand->sum.term != NULL)
			network_add_arc(network, demand->sum.term->vertex + 1,
			    NETWORK_SINK,
			    cost(sum_bytes(demand->sum) * RESULT_COST,
				demand->block->frequency));
	}
}

static void
require(const struct network *network, struct term *term, GPtrArray *needed)
{
	if (term == NULL || term->choice != CHOICE_UNUSED)
		return;
	term->choice = term->kind == TERM_VARIABLE ||
		network_is_on_sink_side(network, term->vertex) ?
	    CHOICE_COMPUTED :
	    CHOICE_LOGGED;
	term->slot = SLOT_FIRST_TERM + needed->len;
	g_ptr_array_add(needed, term);
}

static uint32_t
follow_cut(const struct network *network, struct terms *terms, GArray *demands)
{
	g_autoptr(GPtrArray) needed = g_ptr_array_new();

	for (unsigned i = 0; i < demands->len; i++) {
		const struct demand *demand =
		    &g_array_index(demands, struct demand, i);
		struct term *term = demand->sum.term;

		demand->use->is_logged = term != NULL &&
		    !network_is_on_sink_side(network, term->vertex + 1);
		if (demand->use->is_logged)
			continue;
		require(network, term, needed);
		term_add_need(term, demand->block);
	}
	for (unsigned i = 0; i < needed->len; i++) {
		const struct term *term = needed->pdata[i];

		for (unsigned n = 0; term->choice == CHOICE_COMPUTED &&
		    n < term_operand_count(term);
		    n++)
			require(
			    network, term_operand(terms, term, n).term, needed);
	}
	return needed->len;
}

uint32_t
slice_choose(struct terms *terms, enum mtpass_logging logging)
{
	g_autoptr(GArray) demands = list_demands(terms);
	uint32_t count = 0;

	FOR_EACH (struct term, term, terms->all)
		term->choice = CHOICE_UNUSED;
	if (logging == MTPASS_PLAIN)
		return SLOT_FIRST_TERM;
	struct network *network = network_new();
	struct placer *placer = placer_new(terms);

	build_network(network, terms, placer, demands);
	if (network_cut(network))
		count = follow_cut(network, terms, demands);
	place_terms(placer);
	placer_free(placer);
	network_free(network);
	return SLOT_FIRST_TERM + count;
}
