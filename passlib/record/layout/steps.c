#include "record/layout/steps.h"
#include "abi.h"
#include "record/slice/slice.h"

/*
 * Fields that would end past this are left out, because a restart's live values
 * need the other half of the slack.
 */
#define RUN_LIMIT (ABI_SLACK / 2)

struct place {
	const struct node *node;
	uint32_t offset, size;
};

void
steps_write(struct insert_point *at, struct write write)
{
	write.before = at->before;
	if (at->node != NULL) {
		write.group = at->node->group;
		write.offset = at->node->size;
	}
	g_array_append_val(at->layout->writes, write);
}

static void
remember_place(struct insert_point *at, LLVMValueRef value, uint32_t size)
{
	struct place place = {at->node, at->node->size, size};

	g_hash_table_insert(
	    at->layout->places, value, g_memdup2(&place, sizeof(place)));
}

/* Finds a value that this group has already logged on the current path. */
static const struct place *
find_place(const struct insert_point *at, LLVMValueRef value, uint32_t size)
{
	const struct place *place =
	    g_hash_table_lookup(at->layout->places, value);

	if (place == NULL || place->size < size)
		return NULL;
	for (const struct node *node = at->node; node != NULL;
	    node = node->parent)
		if (node == place->node)
			return place;
	return NULL;
}

static void
add_step(struct insert_point *at, struct step step)
{
	g_array_append_val(at->node->steps, step);
}

static struct operand
operand_of(struct sum sum)
{
	struct operand operand = {SLOT_ZERO, sum.symbol, sum.offset};

	if (sum.term != NULL)
		operand.slot = sum.term->slot;
	else if (sum.symbol != NULL && LLVMIsAAllocaInst(sum.symbol))
		operand.slot = SLOT_FRAME;
	return operand;
}

void
steps_input(
    struct insert_point *at, LLVMValueRef value, unsigned bytes, uint32_t slot)
{
	steps_write(
	    at, (struct write){WRITE_NUMBER, .value = value, .size = bytes});
	add_step(at,
	    (struct step){OP_INPUT, 8 * bytes, .target = slot,
		.operands[0].offset = at->node->size});
	remember_place(at, value, bytes);
	at->node->size += bytes;
}

static void
compute(struct insert_point *at, const struct term *term)
{
	if (term->earlier != NULL)
		compute(at, term->earlier);
	add_step(at,
	    (struct step){term->op, term->bits, term->from_bits, term->slot,
		{operand_of(term->operands[0]), operand_of(term->operands[1]),
		    operand_of(term->operands[2])}});
}

void
steps_provide(struct insert_point *at, struct term *term)
{
	if (term->choice == CHOICE_LOGGED)
		steps_input(at, term->value,
		    sum_bytes((struct sum){.term = term}), term->slot);
	else if (term->choice == CHOICE_COMPUTED && term->kind == TERM_STEP)
		compute(at, term);
}

void
steps_define(struct insert_point *at, LLVMValueRef value)
{
	struct term *term = terms_defined_by(at->layout->terms, value);

	if (term != NULL && term->places == NULL)
		steps_provide(at, term);
}

void
steps_event(struct insert_point *at, uint32_t site)
{
	if (site != PLAN_NONE)
		add_step(at, (struct step){OP_EVENT, .target = site});
}

static struct step
move(uint32_t slot, struct operand from)
{
	return (struct step){OP_LINEAR, 64, 64, slot, {from}};
}

/*
 * A block's phis change all at once. So a move to a slot that a later move
 * reads goes through a spare slot.
 */
static void
add_moves(struct insert_point *at, GArray *moves)
{
	g_autoptr(GHashTable) last_reads = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) halves =
	    g_array_new(false, false, sizeof(struct step));
	struct step *steps = (struct step *)moves->data;

	for (unsigned i = 0; i < moves->len; i++)
		g_hash_table_insert(last_reads,
		    GUINT_TO_POINTER(steps[i].operands[0].slot),
		    GUINT_TO_POINTER(i));
	for (unsigned i = 0; i < moves->len; i++) {
		if (GPOINTER_TO_UINT(g_hash_table_lookup(
			last_reads, GUINT_TO_POINTER(steps[i].target))) > i) {
			uint32_t spare = at->layout->slot_count++;
			struct step half = move(
			    steps[i].target, (struct operand){.slot = spare});

			g_array_append_val(halves, half);
			steps[i].target = spare;
		}
		add_step(at, steps[i]);
	}
	g_array_append_vals(at->node->steps, halves->data, halves->len);
}

void
steps_cross_edge(struct insert_point *at, const struct edge *edge)
{
	struct terms *terms = at->layout->terms;
	g_autoptr(GArray) moves = NULL;

	steps_event(at, edge->site);
	for (LLVMValueRef phi = LLVMGetFirstInstruction(edge->to->ref);
	    LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi)) {
		const struct term *term = terms_defined_by(terms, phi);

		if (term == NULL || term->choice != CHOICE_COMPUTED)
			continue;
		struct step step = move(term->slot,
		    operand_of(terms_sum(terms, edge_incoming(edge, phi))));

		if (moves == NULL)
			moves = g_array_new(false, false, sizeof(step));
		g_array_append_val(moves, step);
	}
	if (moves != NULL)
		add_moves(at, moves);
}

static struct operand
operand_of_use(struct insert_point *at, const struct use *use, uint32_t scratch)
{
	struct sum sum = terms_sum(at->layout->terms, use->value);
	struct operand logged = {.slot = scratch};

	if (use->is_logged) {
		/*
		 * --mt-plain and --mt-check test the slice, so they must not
		 * rely on its widths.
		 */
		bool trusts =
		    at->layout->traced->unit->options->logging == MTPASS_SLICED;

		steps_input(at, use->value,
		    trusts ? sum_bytes(sum) : sizeof(uint64_t), scratch);
		return logged;
	}
	if (at->layout->is_checked && !sum_is_number(sum)) {
		steps_input(at, use->value, sizeof(uint64_t), scratch);
		add_step(at,
		    (struct step){
			OP_CHECK, .operands = {operand_of(sum), logged}});
	}
	return operand_of(sum);
}

static void
add_event(struct insert_point *at, const struct action *action)
{
	struct step step = {action->op, action->lanes, .target = action->site};

	for (size_t i = 0; i < G_N_ELEMENTS(step.operands); i++)
		step.operands[i] =
		    operand_of_use(at, &action->uses[i], SLOT_SCRATCH + i);
	add_step(at, step);
	const struct term *variable =
	    terms_variable(at->layout->terms, action->variable);

	if (variable != NULL && variable->choice != CHOICE_UNUSED)
		add_step(at, move(variable->slot, step.operands[2]));
}

/*
 * Reuses a constant or bytes already logged for a field, and returns whether it
 * could. --mt-plain and --mt-check write each value anew.
 */
static bool
share_field(struct insert_point *at, const struct action *action)
{
	struct traced_function *traced = at->layout->traced;
	struct plan_field *field =
	    plan_row(traced->plan, PLAN_FIELDS, action->field);
	const struct place *place = find_place(at, action->value, field->size);

	if (traced->unit->options->logging != MTPASS_SLICED)
		return false;
	if (field->size > 0 && constant_bits(action->value, &field->constant))
		field->source = FIELD_CONSTANT;
	else if (place != NULL)
		field->offset = place->offset;
	else
		return false;
	at->open_fields--;
	return true;
}

static void
place_field(
    struct insert_point *at, const struct action *action, enum write_kind kind)
{
	struct plan_field *field =
	    plan_row(at->layout->traced->plan, PLAN_FIELDS, action->field);

	if (at->run + at->node->size + field->size > RUN_LIMIT)
		field->size = field->element_size = 0;
	field->offset = at->node->size;
	if (field->size > 0) {
		steps_write(at,
		    (struct write){
			kind, .value = action->value, .size = field->size});
		if (kind == WRITE_VALUE)
			remember_place(at, action->value, field->size);
		at->node->size += field->size + (kind == WRITE_PEEK);
	}
	at->open_fields--;
}

static void
open_fields(struct insert_point *at, uint32_t site)
{
	const struct plan_site *row =
	    plan_row(at->layout->traced->plan, PLAN_SITES, site);

	if (row->field_count == 0)
		return;
	const struct plan_field *first =
	    plan_row(at->layout->traced->plan, PLAN_FIELDS, row->first_field);

	if (first->source != FIELD_COMPUTED)
		at->open_fields += row->field_count;
}

void
steps_act(struct insert_point *at, const struct action *action)
{
	switch (action->kind) {
	case ACTION_EVENT:
		add_event(at, action);
		open_fields(at, action->site);
		break;
	case ACTION_EXIT:
		open_fields(at, action->site);
		break;
	case ACTION_VALUE:
		if (!share_field(at, action))
			place_field(at, action, WRITE_VALUE);
		break;
	case ACTION_PEEK:
		place_field(at, action, WRITE_PEEK);
		break;
	case ACTION_TICKS:
		place_field(at, action, WRITE_TICKS);
		break;
	case ACTION_STAMP:
		break;
	}
}
