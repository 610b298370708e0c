#include "analysis/flow/flame.h"

#include "state/extent.h"

#define MAX_NODES (1 << 18)
#define MAX_DEPTH 200

/* What a frame of the stack keeps in its slots. */
enum { SLOT_NODE, SLOT_CHARGED_UNTIL };

struct node {
	struct flame_frame frame; /* Its name is interned. */
	struct node *parent;
	GSList *children;
};

/* Where a site's events go, while they come under one node. */
struct route {
	const struct node *from;
	struct node *to;
};

struct flame {
	struct analysis analysis;
	const struct mt_program *program;
	enum flame_unit unit;
	struct node root;
	GHashTable *nodes;    /* By parent and name. */
	struct route *routes; /* By site. */
};

enum flame_unit
flame_unit(const struct mt_program *program)
{
	if (program->kinds & MT_TRACE_MEM)
		return FLAME_ACCESSES;
	return program->kinds & MT_TRACE_TIME ? FLAME_NANOSECONDS : FLAME_CALLS;
}

static unsigned
node_hash(const void *key)
{
	const struct node *node = key;

	return g_direct_hash(node->parent) * 31 +
	    g_direct_hash(node->frame.name);
}

static int
node_equal(const void *first, const void *second)
{
	const struct node *a = first, *b = second;

	return a->parent == b->parent && a->frame.name == b->frame.name;
}

static void
node_free(void *node)
{
	g_slist_free(((struct node *)node)->children);
	g_free(node);
}

static void take(struct analysis *, const struct span *, struct state *);

struct flame *
flame_new(const struct mt_program *program)
{
	static const struct analysis_methods methods = {.take = take};
	struct flame *flame = g_new0(struct flame, 1);

	flame->program = program;
	flame->unit = flame_unit(program);
	flame->analysis = (struct analysis){.methods = &methods,
	    .events = MT_WANT_ACCESSES,
	    .state = STATE_STACKS};
	flame->root.frame.name = "all";
	flame->nodes =
	    g_hash_table_new_full(node_hash, node_equal, node_free, NULL);
	flame->routes = g_new0(struct route, program->site_count);
	return flame;
}

void
flame_weigh(struct flame *flame, enum flame_unit unit)
{
	flame->unit = unit;
	flame->analysis.events = unit == FLAME_ACCESSES ? MT_WANT_ACCESSES : 0;
}

void
flame_free(struct flame *flame)
{
	g_slist_free(flame->root.children);
	g_hash_table_unref(flame->nodes);
	g_free(flame->routes);
	g_free(flame);
}

static struct node *
child_named(struct flame *flame, struct node *parent, const char *name)
{
	struct node wanted = {
	    {g_intern_string(name), parent->frame.depth + 1, 0}, parent, NULL};
	struct node *child = g_hash_table_lookup(flame->nodes, &wanted);

	if (child != NULL)
		return child;
	if (wanted.frame.name == parent->frame.name || *name == '\0' ||
	    wanted.frame.depth > MAX_DEPTH ||
	    g_hash_table_size(flame->nodes) == MAX_NODES)
		return parent;
	child = g_memdup2(&wanted, sizeof(wanted));
	g_hash_table_add(flame->nodes, child);
	parent->children = g_slist_prepend(parent->children, child);
	return child;
}

/* The outermost function is folded into `node` when that is its frame. */
static struct node *
descend(struct flame *flame, struct node *node, const struct mt_position *at)
{
	if (at->inlined_at != NULL)
		node = descend(flame, node, at->inlined_at);
	return child_named(flame, node, at->function);
}

static inline struct node *
node_at(struct flame *flame, struct node *from, uint32_t site)
{
	struct route *route = &flame->routes[site];

	if (route->from != from)
		*route = (struct route){from,
		    descend(
			flame, from, flame->program->sites[site]->position)};
	return route->to;
}

static struct node *
top_node(struct flame *flame, const struct stack *stack, size_t depth)
{
	if (depth == 0)
		return &flame->root;
	return (struct node *)stack->frames[depth - 1].slot[SLOT_NODE];
}

static void
charge_time(const struct frame *top, const struct span *span, uint64_t now)
{
	uint64_t since = top->slot[SLOT_CHARGED_UNTIL];

	if (since != 0 && since < now && span->passes[top->site])
		((struct node *)top->slot[SLOT_NODE])->frame.weight +=
		    now - since;
}

static void
move_stack(struct flame *flame, struct stack *stack, const struct span *span,
    const struct mt_event *event)
{
	bool opens = MT_WANT(event->kind) & FRAME_OPENING;
	size_t before = stack->depth - opens, after = stack->depth - !opens;

	if (opens) {
		struct node *node = node_at(flame,
		    node_at(
			flame, top_node(flame, stack, before), event->caller),
		    event->site);

		stack->frames[before].slot[SLOT_NODE] = (uint64_t)node;
		if (flame->unit == FLAME_CALLS && event->kind == MT_ENTER)
			node->frame.weight += span->passes[event->site];
	}
	if (flame->unit != FLAME_NANOSECONDS || !(event->flags & MT_HAS_TIME))
		return;
	if (before != 0)
		charge_time(&stack->frames[before - 1], span, event->time);
	if (after != 0)
		stack->frames[after - 1].slot[SLOT_CHARGED_UNTIL] = event->time;
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct flame *flame = (struct flame *)analysis;
	struct stack *stack = state->stack;

	for (size_t i = 0; i < span->count; i++) {
		const struct mt_event *event = &span->events[i];

		if (is_access(event)) {
			if (flame->unit == FLAME_ACCESSES &&
			    span->passes[event->site])
				node_at(flame,
				    top_node(flame, stack, stack->depth),
				    event->site)
				    ->frame.weight++;
		} else if (MT_WANT(event->kind) & MT_WANT_STACK &&
		    stack->depth != 0) {
			move_stack(flame, stack, span, event);
		}
	}
}

struct analysis *
flame_analysis(struct flame *flame)
{
	return &flame->analysis;
}

static int
heavier_first(const void *first, const void *second)
{
	const struct node *a = first, *b = second;

	return (a->frame.weight < b->frame.weight) -
	    (a->frame.weight > b->frame.weight);
}

static uint64_t
add_up(struct node *node)
{
	for (GSList *child = node->children; child != NULL; child = child->next)
		node->frame.weight += add_up(child->data);
	node->children = g_slist_sort(node->children, heavier_first);
	return node->frame.weight;
}

static void
list_frames(GArray *frames, const struct node *node, uint64_t least)
{
	if (node->frame.weight < least)
		return;
	g_array_append_val(frames, node->frame);
	for (GSList *child = node->children; child != NULL; child = child->next)
		list_frames(frames, child->data, least);
}

GArray *
flame_frames(struct flame *flame, double min_share)
{
	GArray *frames = g_array_new(false, false, sizeof(struct flame_frame));
	uint64_t least = min_share * add_up(&flame->root);

	list_frames(frames, &flame->root, MAX(least, 1));
	return frames;
}
