#include "state/calls/call_stack.h"

#include <sys/param.h>

static void
free_stack(void *data)
{
	struct stack *stack = data;

	if (stack != NULL) {
		g_free(stack->frames);
		g_free(stack->data);
		g_free(stack);
	}
}

struct stacks *
stacks_new(void)
{
	struct stacks *stacks = g_new(struct stacks, 1);

	*stacks = (struct stacks){
	    g_ptr_array_new_with_free_func(free_stack), context_tree_new(0), 0};
	return stacks;
}

void
stacks_free(struct stacks *stacks)
{
	g_ptr_array_unref(stacks->by_stream);
	context_tree_free(stacks->contexts);
	g_free(stacks);
}

size_t
stacks_reserve(struct stacks *stacks, size_t size)
{
	size_t offset = stacks->data_size;

	stacks->data_size += roundup(size, sizeof(uint64_t));
	return offset;
}

void
stacks_clear(struct stacks *stacks)
{
	g_ptr_array_set_size(stacks->by_stream, 0);
}

struct stack *
stacks_find(struct stacks *stacks, const struct mt_batch *batch)
{
	struct stack *stack;

	if (batch->stream >= stacks->by_stream->len)
		g_ptr_array_set_size(stacks->by_stream, (int)batch->stream + 1);
	if ((stack = stacks->by_stream->pdata[batch->stream]) == NULL) {
		stack = g_new(struct stack, 1);
		*stack = (struct stack){
		    .stream = batch->stream, .data_size = stacks->data_size};
		stacks->by_stream->pdata[batch->stream] = stack;
	}
	stack->thread = batch->thread;
	return stack;
}

void
stack_grow(struct stack *stack)
{
	stack->capacity = MAX(4, 2 * stack->capacity);
	stack->frames = g_renew(struct frame, stack->frames, stack->capacity);
	stack->data =
	    g_realloc_n(stack->data, stack->capacity, stack->data_size);
}

const struct context *
stack_context(struct stacks *stacks, struct stack *stack)
{
	size_t known = stack->depth;
	struct context *context;

	while (known > 0 && stack->frames[known - 1].context == NULL)
		known--;
	context = known == 0 ? NULL : stack->frames[known - 1].context;
	for (; known < stack->depth; known++) {
		struct frame *frame = &stack->frames[known];

		frame->context = context = context_child(
		    stacks->contexts, context, frame->site, frame->caller);
	}
	return context;
}

static void
add_positions(GPtrArray *positions, const struct mt_site *site)
{
	for (const struct mt_position *at = site->position; at != NULL;
	    at = at->inlined_at)
		g_ptr_array_add(positions, (void *)at);
}

GPtrArray *
context_innermost_positions(const struct mt_program *program,
    const struct context *context, uint32_t site, size_t max)
{
	const struct mt_site *const *sites = program->sites;
	GPtrArray *positions = g_ptr_array_new();

	for (; context != NULL && positions->len < max;
	    site = context->caller, context = context->parent) {
		if (site != 0)
			add_positions(positions, sites[site]);
		/* Where the call is unknown, its function stands for it. */
		if (sites[site]->owner != sites[context->site]->owner)
			add_positions(positions, sites[context->site]);
	}
	if (site != 0)
		add_positions(positions, sites[site]);
	g_ptr_array_set_size(positions, (int)MIN(positions->len, max));
	return positions;
}
