/* Turns values, edges and noted actions into steps and writes. */
#include "abi.h"
#include "layout.h"
#include "notes.h"

/* Fields that would pass this are left out. A restart needs the other half. */
#define RUN_LIMIT (ABI_SLACK / 2)

struct place {
	const struct node *node;
	uint32_t offset, size;
};

void
pen_write(struct pen *pen, struct write write)
{
	write.before = pen->before;
	if (pen->node != NULL) {
		write.group = pen->node->group;
		write.offset = pen->node->size;
	}
	g_array_append_val(pen->layout->writes, write);
}

static void
remember_place(struct pen *pen, LLVMValueRef value, uint32_t size)
{
	struct place place = {pen->node, pen->node->size, size};

	g_hash_table_insert(
	    pen->layout->places, value, g_memdup2(&place, sizeof(place)));
}

/* Where the way to the pen has all of a value in this group, if it does. */
static const struct place *
find_place(const struct pen *pen, LLVMValueRef value, uint32_t size)
{
	const struct place *place =
	    g_hash_table_lookup(pen->layout->places, value);

	if (place == NULL || place->size < size)
		return NULL;
	for (const struct node *node = pen->node; node != NULL;
	    node = node->parent)
		if (node == place->node)
			return place;
	return NULL;
}

static void
add_step(struct pen *pen, struct step step)
{
	g_array_append_val(pen->node->steps, step);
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
pen_input(struct pen *pen, LLVMValueRef value, unsigned bytes, uint32_t slot)
{
	pen_write(
	    pen, (struct write){WRITE_NUMBER, .value = value, .size = bytes});
	add_step(pen,
	    (struct step){OP_INPUT, 8 * bytes, .target = slot,
		.operands[0].offset = pen->node->size});
	remember_place(pen, value, bytes);
	pen->node->size += bytes;
}

static void
compute(struct pen *pen, const struct term *term)
{
	if (term->earlier != NULL)
		compute(pen, term->earlier);
	add_step(pen,
	    (struct step){term->op, term->bits, term->from_bits, term->slot,
		{operand_of(term->operands[0]), operand_of(term->operands[1]),
		    operand_of(term->operands[2])}});
}

void
pen_define(struct pen *pen, LLVMValueRef value)
{
	struct term *term = terms_defined_by(pen->layout->terms, value);

	if (term == NULL)
		return;
	if (term->fate == FATE_LOGGED)
		pen_input(pen, value, sum_bytes((struct sum){.term = term}),
		    term->slot);
	else if (term->fate == FATE_COMPUTED && term->kind == TERM_STEP)
		compute(pen, term);
}

void
pen_event(struct pen *pen, uint32_t site)
{
	if (site != PLAN_NONE)
		add_step(pen, (struct step){OP_EVENT, .target = site});
}

static struct step
move(uint32_t slot, struct operand from)
{
	return (struct step){OP_LINEAR, 64, 64, slot, {from}};
}

/*
 * Phis change all at once, so a move whose slot a later one reads is made in
 * two halves, through a spare slot.
 */
static void
add_moves(struct pen *pen, GArray *moves)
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
			uint32_t spare = pen->layout->slot_count++;
			struct step half = move(
			    steps[i].target, (struct operand){.slot = spare});

			g_array_append_val(halves, half);
			steps[i].target = spare;
		}
		add_step(pen, steps[i]);
	}
	g_array_append_vals(pen->node->steps, halves->data, halves->len);
}

void
pen_cross(struct pen *pen, const struct edge *edge)
{
	struct terms *terms = pen->layout->terms;
	g_autoptr(GArray) moves = NULL;

	pen_event(pen, edge->site);
	for (LLVMValueRef phi = LLVMGetFirstInstruction(edge->to->ref);
	    LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi)) {
		const struct term *term = terms_defined_by(terms, phi);

		if (term == NULL || term->fate != FATE_COMPUTED)
			continue;
		struct step step = move(term->slot,
		    operand_of(terms_sum(terms, edge_incoming(edge, phi))));

		if (moves == NULL)
			moves = g_array_new(false, false, sizeof(step));
		g_array_append_val(moves, step);
	}
	if (moves != NULL)
		add_moves(pen, moves);
}

static struct operand
operand_of_use(struct pen *pen, const struct use *use, uint32_t scratch)
{
	struct sum sum = terms_sum(pen->layout->terms, use->value);
	struct operand logged = {.slot = scratch};

	if (use->is_logged) {
		/* The modes that check the slice must not rely on it. */
		bool trusts = pen->layout->subject->unit->options->logging ==
		    MTPASS_SLICED;

		pen_input(pen, use->value,
		    trusts ? sum_bytes(sum) : sizeof(uint64_t), scratch);
		return logged;
	}
	if (pen->layout->is_checked && !sum_is_number(sum)) {
		pen_input(pen, use->value, sizeof(uint64_t), scratch);
		add_step(pen,
		    (struct step){
			OP_CHECK, .operands = {operand_of(sum), logged}});
	}
	return operand_of(sum);
}

static void
add_event(struct pen *pen, const struct action *action)
{
	struct step step = {action->op, action->lanes, .target = action->site};

	for (size_t i = 0; i < G_N_ELEMENTS(step.operands); i++)
		step.operands[i] =
		    operand_of_use(pen, &action->uses[i], SLOT_SCRATCH + i);
	add_step(pen, step);
}

/* The modes that check the slice write each value anew. */
static bool
share_field(struct pen *pen, const struct action *action)
{
	struct subject *subject = pen->layout->subject;
	struct plan_field *field =
	    plan_row(subject->plan, PLAN_FIELDS, action->field);
	const struct place *place = find_place(pen, action->value, field->size);

	if (place == NULL || subject->unit->options->logging != MTPASS_SLICED)
		return false;
	field->offset = place->offset;
	pen->open_fields--;
	return true;
}

static void
place_field(struct pen *pen, const struct action *action, enum write_kind kind)
{
	struct plan_field *field =
	    plan_row(pen->layout->subject->plan, PLAN_FIELDS, action->field);

	if (pen->run + pen->node->size + field->size > RUN_LIMIT)
		field->size = field->element_size = 0;
	field->offset = pen->node->size;
	if (field->size > 0) {
		pen_write(pen,
		    (struct write){
			kind, .value = action->value, .size = field->size});
		if (kind == WRITE_VALUE)
			remember_place(pen, action->value, field->size);
		pen->node->size += field->size + (kind == WRITE_PEEK);
	}
	pen->open_fields--;
}

static void
open_fields(struct pen *pen, uint32_t site)
{
	const struct plan_site *row =
	    plan_row(pen->layout->subject->plan, PLAN_SITES, site);

	pen->open_fields += row->field_count;
}

void
pen_act(struct pen *pen, const struct action *action)
{
	switch (action->kind) {
	case ACTION_EVENT:
		add_event(pen, action);
		open_fields(pen, action->site);
		break;
	case ACTION_EXIT:
		open_fields(pen, action->site);
		break;
	case ACTION_VALUE:
		if (!share_field(pen, action))
			place_field(pen, action, WRITE_VALUE);
		break;
	case ACTION_PEEK:
		place_field(pen, action, WRITE_PEEK);
		break;
	case ACTION_TICKS:
		place_field(pen, action, WRITE_TICKS);
		break;
	case ACTION_STAMP:
		break;
	}
}
