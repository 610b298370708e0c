/*
 * There are two context trees here, and in both a node's `site` is the number
 * of a function's name. One is the graph. A node of the other is a chain of
 * inlined calls, which many sites share. A step from a frame along a chain is
 * cached, so that names are looked at only once.
 */
#include "analysis/flow/flame.h"

#include "analysis/sampler.h"
#include "input/site_groups.h"
#include "state/extent.h"

#define MAX_NODES (1 << 18)
#define MAX_DEPTH 200
#define STEP_BITS 14

struct name {
	const char *text;
	bool is_library;
};

struct node {
	uint64_t weight, own_weight;
	GSList *children;
};

struct step {
	const struct context *from, *chain;
	struct context *to;
};

/* What the flame keeps beside each frame of the replay state. */
struct frame_note {
	struct context *node;
	uint64_t charged_until; /* A time, or 0. */
};

struct flame {
	struct sampler sampler;
	const struct mt_program *program;
	enum flame_unit unit;
	bool folds_library;

	GArray *names;
	GHashTable *name_numbers;   /* By text. */
	GHashTable *name_addresses; /* The same by address, which is quicker. */
	struct context_tree *graph, *chains;
	struct context *root;
	struct context **chain_by_site;
	GPtrArray *node_by_context; /* By the index of the state's context. */
	struct step steps[1 << STEP_BITS];
};

enum flame_unit
flame_unit(const struct mt_program *program)
{
	if (program->kinds & MT_TRACE_MEM)
		return FLAME_ACCESSES;
	return program->kinds & MT_TRACE_TIME ? FLAME_NANOSECONDS : FLAME_CALLS;
}

static struct node *
node_of(const struct context *context)
{
	return (struct node *)context->data;
}

static const struct name *
name_of(const struct flame *flame, const struct context *context)
{
	return &g_array_index(flame->names, struct name, context->site);
}

static uint32_t
number_name(struct flame *flame, const struct mt_position *at)
{
	void *text = (void *)at->function;
	void *number = g_hash_table_lookup(flame->name_addresses, text);

	if (number != NULL)
		return GPOINTER_TO_UINT(number);
	if ((number = g_hash_table_lookup(flame->name_numbers, text)) == NULL) {
		struct name name = {text, position_is_library(at)};

		number = GUINT_TO_POINTER(flame->names->len);
		g_array_append_val(flame->names, name);
		g_hash_table_insert(flame->name_numbers, text, number);
	}
	g_hash_table_insert(flame->name_addresses, text, number);
	return GPOINTER_TO_UINT(number);
}

static struct context *
chain_of(struct flame *flame, const struct mt_position *at)
{
	return context_child(flame->chains,
	    at->inlined_at != NULL ? chain_of(flame, at->inlined_at) : NULL,
	    number_name(flame, at), 0);
}

/* A function that `node` already stands for gets no frame of its own. */
static struct context *
follow(struct flame *flame, struct context *node, const struct context *chain)
{
	const struct name *name = name_of(flame, chain);
	struct context *child;

	if (chain->parent != NULL)
		node = follow(flame, node, chain->parent);
	if (chain->site == node->site || *name->text == '\0' ||
	    (flame->folds_library && name->is_library &&
		name_of(flame, node)->is_library))
		return node;
	child = context_find(flame->graph, node, chain->site, 0);
	if (child != NULL)
		return child;
	if (node->depth == MAX_DEPTH || flame->graph->nodes->len > MAX_NODES)
		return node;
	return context_child(flame->graph, node, chain->site, 0);
}

static inline struct context *
node_at(struct flame *flame, struct context *from, uint32_t site)
{
	struct context *chain = flame->chain_by_site[site];
	struct step *step;

	if (G_UNLIKELY(chain == NULL))
		chain = flame->chain_by_site[site] =
		    chain_of(flame, flame->program->sites[site]->position);
	step = &flame->steps[((uintptr_t)from * 31 + (uintptr_t)chain) *
		UINT64_C(0x9e3779b97f4a7c15) >>
	    (64 - STEP_BITS)];
	if (G_UNLIKELY(step->from != from || step->chain != chain))
		*step = (struct step){from, chain, follow(flame, from, chain)};
	return step->to;
}

/*
 * The chain of a call starts with the calling function, which has a frame
 * already. Following it from that frame therefore adds only inlined calls.
 */
static inline struct context *
callee_node(
    struct flame *flame, struct context *from, uint32_t caller, uint32_t site)
{
	return node_at(flame, node_at(flame, from, caller), site);
}

static inline struct frame_note *
note_at(const struct flame *flame, const struct stack *stack, size_t depth)
{
	return analysis_frame(&flame->sampler.analysis, stack, depth - 1);
}

static inline struct context *
node_at_depth(struct flame *flame, const struct stack *stack, size_t depth)
{
	return depth == 0 ? flame->root : note_at(flame, stack, depth)->node;
}

static void
open_frame(struct flame *flame, const struct stack *stack,
    const struct span *span, const struct mt_event *entry)
{
	struct context *node =
	    callee_node(flame, node_at_depth(flame, stack, stack->depth - 1),
		entry->caller, entry->site);

	*note_at(flame, stack, stack->depth) = (struct frame_note){node, 0};
	if (flame->unit == FLAME_CALLS && entry->kind == MT_ENTER &&
	    span->passes[entry->site] &&
	    !function_is_continuation(
		flame->program->sites[entry->site]->owner))
		node_of(node)->own_weight++;
}

static void
charge_time(struct flame *flame, const struct stack *stack,
    const struct span *span, const struct mt_event *event)
{
	bool opens = MT_WANT(event->kind) & FRAME_OPENING;
	size_t before = stack->depth - opens, after = stack->depth - !opens;

	if (before != 0 && span->passes[stack->frames[before - 1].site]) {
		const struct frame_note *top = note_at(flame, stack, before);

		if (top->charged_until != 0 && top->charged_until < event->time)
			node_of(top->node)->own_weight +=
			    event->time - top->charged_until;
	}
	if (after != 0)
		note_at(flame, stack, after)->charged_until =
		    span->selected ? event->time : 0;
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct flame *flame = (struct flame *)analysis;
	const struct stack *stack = state->stack;
	const struct mt_event *end = span->events + span->count;
	struct context *top;

	if (MT_WANT(span->events->kind) & FRAME_OPENING)
		open_frame(flame, stack, span, span->events);
	top = node_at_depth(flame, stack, stack->depth);
	for (const struct mt_event *event = span->events; event < end;
	    event++) {
		if (is_access(event)) {
			if (flame->unit == FLAME_ACCESSES &&
			    span->passes[event->site])
				node_of(node_at(flame, top, event->site))
				    ->own_weight++;
		} else if (flame->unit == FLAME_NANOSECONDS &&
		    MT_WANT(event->kind) & MT_WANT_STACK &&
		    event->flags & MT_HAS_TIME && stack->depth != 0) {
			charge_time(flame, stack, span, event);
		}
	}
}

static struct context *
node_of_context(struct flame *flame, const struct context *context)
{
	GPtrArray *known = flame->node_by_context;
	g_autoptr(GPtrArray) path = g_ptr_array_new();
	struct context *node;

	if (context != NULL && context->index >= known->len)
		g_ptr_array_set_size(known, (int)context->index + 1);
	for (; context != NULL && known->pdata[context->index] == NULL;
	    context = context->parent)
		g_ptr_array_add(path, (void *)context);
	node = context != NULL ? known->pdata[context->index] : flame->root;
	for (size_t i = path->len; i-- > 0;) {
		context = path->pdata[i];
		known->pdata[context->index] = node =
		    callee_node(flame, node, context->caller, context->site);
	}
	return node;
}

static void
take_sample(
    struct analysis *analysis, const struct span *span, struct state *state)
{
	struct flame *flame = (struct flame *)analysis;
	struct context *top = node_of_context(flame, state_context(state));

	for (size_t i = 0; i < span->count; i++)
		node_of(node_at(flame, top, span->events[i].site))
		    ->own_weight += flame->sampler.period;
}

void
flame_sample(struct flame *flame, uint32_t period)
{
	static const struct analysis_methods methods = {
	    .take = take_sample, SAMPLER_METHODS};

	flame->sampler = (struct sampler){.analysis = {.methods = &methods,
					      .events = SAMPLER_EVENTS,
					      .state = STATE_STACKS},
	    .period = period};
}

void
flame_add_misses(struct flame *flame, const struct misses *misses)
{
	g_autoptr(GArray) rows = misses_rows(misses, MISS_BY_CONTEXT);

	for (size_t i = 0; i < rows->len; i++) {
		const struct miss_row *row =
		    &g_array_index(rows, struct miss_row, i);
		struct context *from = node_of_context(flame, row->context);

		node_of(node_at(flame, from, row->site))->own_weight +=
		    miss_count(&row->counts, CACHE_L1);
	}
}

struct flame *
flame_new(
    const struct mt_program *program, enum flame_unit unit, bool folds_library)
{
	static const struct analysis_methods methods = {.take = take};
	static const struct name all = {.text = "all"};
	struct flame *flame = g_new0(struct flame, 1);

	flame->sampler.analysis = (struct analysis){.methods = &methods,
	    .events =
		MT_WANT_STACK | (unit == FLAME_ACCESSES ? MT_WANT_ACCESSES : 0),
	    .state = STATE_STACKS,
	    .frame_size = sizeof(struct frame_note)};
	flame->program = program;
	flame->unit = unit;
	flame->folds_library = folds_library;
	flame->names = g_array_new(false, false, sizeof(struct name));
	g_array_append_val(flame->names, all);
	flame->name_numbers = g_hash_table_new(g_str_hash, g_str_equal);
	flame->name_addresses = g_hash_table_new(NULL, NULL);
	flame->graph = context_tree_new(sizeof(struct node));
	flame->chains = context_tree_new(0);
	flame->root = context_child(flame->graph, NULL, 0, 0);
	flame->chain_by_site = g_new0(struct context *, site_capacity(program));
	flame->node_by_context = g_ptr_array_new();
	return flame;
}

void
flame_free(struct flame *flame)
{
	for (size_t i = 0; i < flame->graph->nodes->len; i++)
		g_slist_free(node_of(flame->graph->nodes->pdata[i])->children);
	g_array_unref(flame->names);
	g_hash_table_unref(flame->name_numbers);
	g_hash_table_unref(flame->name_addresses);
	context_tree_free(flame->graph);
	context_tree_free(flame->chains);
	g_free(flame->chain_by_site);
	g_ptr_array_unref(flame->node_by_context);
	g_free(flame);
}

struct analysis *
flame_analysis(struct flame *flame)
{
	return &flame->sampler.analysis;
}

static int
heavier_first(const void *first, const void *second)
{
	uint64_t a = node_of(first)->weight, b = node_of(second)->weight;

	return (a < b) - (a > b);
}

/* A node comes after its parent, so a backward pass meets children first. */
static void
add_up(const GPtrArray *contexts)
{
	for (size_t i = contexts->len; i-- > 0;) {
		struct context *context = contexts->pdata[i];
		struct node *node = node_of(context), *parent;

		node->weight += node->own_weight;
		node->children = g_slist_sort(node->children, heavier_first);
		if (context->parent == NULL)
			continue;
		parent = node_of(context->parent);
		parent->weight += node->weight;
		parent->children = g_slist_prepend(parent->children, context);
	}
}

static void
list_frames(const struct flame *flame, GArray *frames,
    const struct context *context, uint64_t least)
{
	const struct node *node = node_of(context);
	const struct name *name = name_of(flame, context);
	struct flame_frame frame = {name->text, name->is_library,
	    context->depth, node->weight, node->own_weight};

	if (node->weight < least)
		return;
	g_array_append_val(frames, frame);
	for (GSList *child = node->children; child != NULL; child = child->next)
		list_frames(flame, frames, child->data, least);
}

GArray *
flame_frames(struct flame *flame, double min_share)
{
	GArray *frames = g_array_new(false, false, sizeof(struct flame_frame));
	uint64_t least;

	add_up(flame->graph->nodes);
	least = min_share * (double)node_of(flame->root)->weight;
	list_frames(flame, frames, flame->root, MAX(least, 1));
	return frames;
}
