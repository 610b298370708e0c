#include "state/call_stack.h"

struct stacks {
	const struct mt_process *process;
	GHashTable *by_stream;
	GHashTable *paths;
};

static unsigned
path_hash(const void *key)
{
	const struct call_path *path = key;

	return (g_direct_hash(path->parent) * 31 + path->site) * 31 +
	    path->caller;
}

static int
path_equal(const void *first, const void *second)
{
	const struct call_path *a = first, *b = second;

	return a->parent == b->parent && a->site == b->site &&
	    a->caller == b->caller;
}

static void
stack_free(void *stack)
{
	g_free(((struct stack *)stack)->frames);
	g_free(stack);
}

struct stacks *
stacks_new(void)
{
	struct stacks *stacks = g_new0(struct stacks, 1);

	stacks->by_stream = g_hash_table_new_full(NULL, NULL, NULL, stack_free);
	stacks->paths =
	    g_hash_table_new_full(path_hash, path_equal, g_free, NULL);
	return stacks;
}

void
stacks_free(struct stacks *stacks)
{
	g_hash_table_unref(stacks->by_stream);
	g_hash_table_unref(stacks->paths);
	g_free(stacks);
}

struct stack *
stacks_find(struct stacks *stacks, const struct mt_batch *batch)
{
	void *stream = GUINT_TO_POINTER(batch->stream);
	struct stack *stack;

	if (batch->process != stacks->process) {
		g_hash_table_remove_all(stacks->by_stream);
		stacks->process = batch->process;
	}
	if ((stack = g_hash_table_lookup(stacks->by_stream, stream)) == NULL) {
		stack = g_new0(struct stack, 1);
		g_hash_table_insert(stacks->by_stream, stream, stack);
	}
	stack->thread = batch->thread;
	return stack;
}

struct frame *
stack_apply(struct stack *stack, const struct mt_event *event)
{
	if (event->kind == MT_LEAVE || event->kind == MT_POP)
		return stack->depth == 0 ? NULL :
					   &stack->frames[--stack->depth];
	if (event->kind != MT_ENTER && event->kind != MT_PUSH)
		return NULL;
	if (stack->depth == stack->capacity) {
		stack->capacity = MAX(16, 2 * stack->capacity);
		stack->frames =
		    g_renew(struct frame, stack->frames, stack->capacity);
	}
	stack->frames[stack->depth] = (struct frame){.site = event->site,
	    .caller = event->caller,
	    .address = event->address};
	return &stack->frames[stack->depth++];
}

static const struct call_path *
path_intern(struct stacks *stacks, struct call_path wanted)
{
	struct call_path *path = g_hash_table_lookup(stacks->paths, &wanted);

	if (path == NULL) {
		path = g_memdup2(&wanted, sizeof(wanted));
		g_hash_table_add(stacks->paths, path);
	}
	return path;
}

const struct call_path *
stack_path(struct stacks *stacks, struct stack *stack)
{
	size_t known = stack->depth;
	const struct call_path *path;

	while (known > 0 && stack->frames[known - 1].path == NULL)
		known--;
	path = known == 0 ? NULL : stack->frames[known - 1].path;
	for (; known < stack->depth; known++) {
		struct frame *frame = &stack->frames[known];

		frame->path = path = path_intern(stacks,
		    (struct call_path){path, frame->site, frame->caller});
	}
	return path;
}

static void
add_positions(GPtrArray *positions, const struct mt_site *site)
{
	for (const struct mt_position *at = site->position; at != NULL;
	    at = at->inlined_at)
		g_ptr_array_add(positions, (void *)at);
}

GPtrArray *
call_path_positions(const struct mt_program *program,
    const struct call_path *path, uint32_t site)
{
	const struct mt_site *const *sites = program->sites;
	GPtrArray *positions = g_ptr_array_new();

	for (; path != NULL; site = path->caller, path = path->parent) {
		if (site != 0)
			add_positions(positions, sites[site]);
		/* Where the call is unknown, its function stands for it. */
		if (sites[site]->owner != sites[path->site]->owner)
			add_positions(positions, sites[path->site]);
	}
	if (site != 0)
		add_positions(positions, sites[site]);
	return positions;
}
