#include <string.h>

#include "record/function/symbols.h"
#include "record/layout/tables.h"

struct tables {
	struct traced_function *traced;
	struct plan_writer *plan;
	GHashTable *operands; /* Rows, to their indices. */
};

static guint
operand_hash(gconstpointer key)
{
	const struct plan_operand *operand = key;

	return g_int64_hash(&operand->offset) * 31 + operand->slot * 8191 +
	    operand->symbol * 131071;
}

static gboolean
operand_equal(gconstpointer a, gconstpointer b)
{
	return memcmp(a, b, sizeof(struct plan_operand)) == 0;
}

static uint32_t
write_operand(struct tables *tables, struct operand operand)
{
	struct plan_operand row = {operand.offset, operand.slot,
	    operand.symbol == NULL ?
		PLAN_NONE :
		symbol_number(tables->traced, operand.symbol)};
	void *known;

	if (g_hash_table_lookup_extended(tables->operands, &row, NULL, &known))
		return GPOINTER_TO_UINT(known);
	uint32_t index = plan_add(tables->plan, PLAN_OPERANDS, &row);

	g_hash_table_insert(tables->operands, g_memdup2(&row, sizeof(row)),
	    GUINT_TO_POINTER(index));
	return index;
}

static void
write_step(struct tables *tables, const struct step *step)
{
	struct plan_step row = {
	    step->op, step->bits, step->from_bits, .target = step->target};

	if (step->op == OP_INPUT) {
		row.a = step->operands[0].offset;
	} else {
		row.a = write_operand(tables, step->operands[0]);
		row.b = write_operand(tables, step->operands[1]);
		row.c = write_operand(tables, step->operands[2]);
	}
	plan_add(tables->plan, PLAN_STEPS, &row);
}

static void
write_node(struct tables *tables, const struct node *node)
{
	struct plan_node row = {
	    .parent = node->parent == NULL ? PLAN_NONE : node->parent->index,
	    .tag = node->tag,
	    .size = node->size,
	    .first_step = plan_count(tables->plan, PLAN_STEPS),
	    .settled_count = node->settled_count,
	    .body_count = node->steps->len - node->tail_count,
	    .tail_count = node->tail_count,
	    .exit = node->exit,
	    .target = node->target == NULL ? PLAN_NONE : node->target->index,
	    .site = node->site,
	};

	if (node->exit == EXIT_TAIL)
		row.target = node->call_site;
	plan_add(tables->plan, PLAN_NODES, &row);
	for (unsigned i = 0; i < node->steps->len; i++)
		write_step(tables, &g_array_index(node->steps, struct step, i));
}

static void
write_group(struct tables *tables, const struct group *group)
{
	plan_add(tables->plan, PLAN_GROUPS,
	    &(struct plan_group){group->flags,
		plan_count(tables->plan, PLAN_NODES), group->nodes->len,
		plan_count(tables->plan, PLAN_LIVES), group->live_terms->len});
	FOR_EACH (struct term, term, group->live_terms)
		plan_add(tables->plan, PLAN_LIVES,
		    &(struct plan_live){
			term->slot, bytes_for_bits(term->bits)});
	FOR_EACH (struct node, node, group->nodes)
		write_node(tables, node);
}

void
tables_write(const struct layout *layout)
{
	g_autoptr(GHashTable) operands =
	    g_hash_table_new_full(operand_hash, operand_equal, g_free, NULL);
	struct tables tables = {layout->traced, layout->traced->plan, operands};

	write_operand(&tables, (struct operand){.slot = SLOT_ZERO});
	FOR_EACH (struct group, group, layout->groups)
		write_group(&tables, group);
}
