#include "analysis/flow/inclusive_costs.h"

/* Links are indexes of nodes. Node 0 is the root, and ends a list. */
struct node {
	const struct context *context; /* NULL if it has no cost. */
	uint32_t first_child, sibling;
	uint64_t cost;
};

struct inclusive_costs {
	GArray *nodes; /* A context's node is at its index plus one. */
};

static uint32_t
index_of(const struct context *context)
{
	return context != NULL ? context->index + 1 : 0;
}

static struct node *
node_at(const struct inclusive_costs *costs, uint32_t index)
{
	return &g_array_index(costs->nodes, struct node, index);
}

struct inclusive_costs *
inclusive_costs_new(void)
{
	struct inclusive_costs *costs = g_new(struct inclusive_costs, 1);

	costs->nodes = g_array_new(false, true, sizeof(struct node));
	g_array_set_size(costs->nodes, 1);
	return costs;
}

void
inclusive_costs_free(struct inclusive_costs *costs)
{
	g_array_unref(costs->nodes);
	g_free(costs);
}

void
inclusive_costs_add(
    struct inclusive_costs *costs, const struct context *context, uint64_t cost)
{
	if (index_of(context) >= costs->nodes->len)
		g_array_set_size(costs->nodes, index_of(context) + 1);
	node_at(costs, index_of(context))->cost += cost;
	for (; context != NULL; context = context->parent) {
		struct node *node = node_at(costs, index_of(context));
		struct node *parent = node_at(costs, index_of(context->parent));

		if (node->context != NULL)
			break;
		node->context = context;
		node->sibling = parent->first_child;
		parent->first_child = index_of(context);
	}
}

/* Walks the tree without recursing, since a call stack may be very deep. */
void
inclusive_costs_visit(struct inclusive_costs *costs,
    const struct groups *functions,
    void (*visit)(void *, const struct context *, uint64_t), void *data)
{
	g_autofree uint32_t *open = g_new0(uint32_t, functions->count);
	struct node *node = node_at(costs, 0);

	while (node->first_child != 0 || node->context != NULL) {
		struct node *parent = node;

		if (node->first_child != 0) {
			node = node_at(costs, parent->first_child);
			parent->first_child = node->sibling;
			open[functions->of_site[node->context->site]]++;
			continue;
		}
		if (--open[functions->of_site[node->context->site]] == 0)
			visit(data, node->context, node->cost);
		parent = node_at(costs, index_of(node->context->parent));
		parent->cost += node->cost;
		node = parent;
	}
}
