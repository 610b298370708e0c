#include "stack/stack.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define SLOTS_MAX ((size_t)1 << 28)
#define FRAMES_MAX ((size_t)1 << 25)

void
stack_clear(struct stack *stack)
{
	VECTOR_CLEAR(&stack->frames);
	VECTOR_CLEAR(&stack->slots);
}

static uint32_t
caller_site(const struct stack *stack)
{
	const struct frame *top = stack_top(stack);

	return top != NULL && top->call != NULL ? top->call->index : 0;
}

static inline struct frame *
push(struct stack *stack, const struct frame *frame)
{
	size_t first = stack->slots.count;
	size_t end = first + frame->image->function->slot_count;
	struct frame *top;

	if (end > SLOTS_MAX || stack->frames.count >= FRAMES_MAX)
		return NULL;
	VECTOR_RESERVE(&stack->slots, end + SLOT_FIRST);
	VECTOR_PUSH(&stack->frames, *frame);
	stack->slots.count = end;
	stack->slots.items[first + SLOT_ZERO] = 0;
	stack->slots.items[first + SLOT_FRAME] = frame->address;
	top = stack_top(stack);
	top->first_slot = first;
	return top;
}

static inline void
pop(struct stack *stack)
{
	stack->slots.count =
	    stack->frames.items[--stack->frames.count].first_slot;
}

void
stack_empty(struct stack *stack)
{
	stack->frames.count = stack->slots.count = 0;
}

void
stack_restore(struct stack *stack, const struct frame *frame)
{
	push(stack, frame);
}

static void
add_push(const struct stack *stack, size_t n)
{
	const struct frame *frame = &stack->frames.items[n];
	const struct mt_function *function = &frame->image->function->about;
	const struct site *call = n != 0 ? frame[-1].call : NULL;

	batch_add(stack->batch,
	    (struct mt_event){
		.address = function->local_count != 0 ? frame->address : 0,
		.site = function->site,
		.caller = call != NULL ? call->index : 0,
		.data = frame->image->id,
		.kind = MT_PUSH});
}

void
stack_announce(const struct stack *stack)
{
	for (size_t n = 0; n < stack->frames.count; n++)
		add_push(stack, n);
}

bool
stack_push(struct stack *stack, const struct frame *frame)
{
	if (push(stack, frame) == NULL)
		return false;
	add_push(stack, stack->frames.count - 1);
	return true;
}

void
stack_pop(struct stack *stack)
{
	const struct image *image = stack_top(stack)->image;

	batch_add(stack->batch,
	    (struct mt_event){.site = image->function->about.site,
		.data = image->id,
		.kind = MT_POP});
	pop(stack);
}

static inline void
note_ticks(struct stack *stack, const struct site *site, const uint8_t *group)
{
	if (site->ticks_offset != PLAN_NONE)
		stack->ticks =
		    MAX(stack->ticks, log_u64(group + site->ticks_offset));
}

/* Adds an entry or an exit. `path` is NULL if the code logged none. */
static inline void
announce(struct stack *stack, const struct site *site, struct mt_event event,
    const struct path *path, const uint8_t *group)
{
	struct batch *batch = stack->batch;

	/* Those that were logged are counted by their paths' hits. */
	if (batch->tally != NULL && path == NULL && event.kind == MT_LEAVE)
		batch->tally[site->index]++;
	if (batch_wants(batch, event.kind)) {
		if ((event.flags & MT_HAS_TIME) != 0)
			event.time = trace_file_nanoseconds(
			    &batch->trace->file, stack->ticks);
		if (site->has_data && path != NULL) {
			event.data =
			    batch_keep(batch, event.data, group, path->size);
			event.flags |= MT_HAS_DATA;
		}
	}
	batch_add(batch, event);
}

static inline void
leave_by(struct stack *stack, const struct site *site, enum mt_how how,
    const struct path *path, const uint8_t *group)
{
	announce(stack, site, frame_event(stack_top(stack)->image, site, how),
	    path, group);
	pop(stack);
}

static void
leave_unlogged(struct stack *stack, enum mt_how how)
{
	leave_by(stack,
	    function_unlogged_exit(stack_top(stack)->image->function), how,
	    NULL, NULL);
}

void
stack_settle(struct stack *stack)
{
	const struct frame *top;

	while ((top = stack_top(stack)) != NULL && top->exit != NULL)
		leave_by(stack, top->exit, MT_RETURN, NULL, NULL);
}

/*
 * A tail call's callee is shown inside its caller only if it surely is the
 * callee: anything else may have been called after an untraced one returned.
 */
static uint8_t
continue_tail_calls(struct stack *stack, const struct function *callee)
{
	const struct frame *top = stack_top(stack);

	if (top == NULL || top->exit == NULL)
		return 0;
	if (top->tail_calls < TAIL_CALLS_MAX &&
	    strcmp(top->call->about.name, callee->symbol) == 0)
		return top->tail_calls + 1;
	stack_settle(stack);
	return 0;
}

bool
stack_enter(struct stack *stack, const struct path *path, const uint8_t *group)
{
	struct image *image = path->route->image;
	const struct function *function = image->function;
	struct frame frame = {.image = image};
	struct mt_event event =
	    frame_event(image, &function->sites[0], MT_RETURN);

	frame.tail_calls = continue_tail_calls(stack, function);
	note_ticks(stack, &function->sites[0], group);
	if (function->has_token)
		frame.token = ++stack->token;
	if (function->about.local_count != 0)
		frame.address =
		    log_u64(group + LOG_NAMED_SIZE) & low_bits(ADDRESS_BITS);
	event.address = frame.address;
	event.caller = caller_site(stack);
	if (push(stack, &frame) == NULL)
		return false;
	announce(stack, &function->sites[0], event, path, group);
	return true;
}

bool
stack_reserve(struct stack *stack, size_t slots)
{
	if (stack->slots.count + slots > SLOTS_MAX ||
	    stack->frames.count + slots > FRAMES_MAX)
		return false;
	VECTOR_RESERVE(&stack->slots, stack->slots.count + slots + SLOT_FIRST);
	return true;
}

void
stack_adopt(struct stack *stack, struct image *image)
{
	const struct frame *caller = stack_top(stack);
	struct frame frame = {.image = image};

	if (caller->exit != NULL)
		frame.tail_calls = caller->tail_calls + 1;
	if (image->function->has_token)
		frame.token = ++stack->token;
	if (image->function->about.local_count != 0)
		frame.address =
		    stack->slots.items[stack->slots.count + SLOT_FRAME];
	push(stack, &frame);
}

void
stack_note_call(struct stack *stack, const struct path *path)
{
	struct frame *top = stack_top(stack);

	top->route = path->next;
	top->call = path_call(path);
	top->escape = top->call->flags;
	if (path->node->exit == EXIT_TAIL) {
		stack->token -= top->image->function->has_token;
		top->exit = path_site(path);
		top->token = 0;
	}
}

void
stack_note_return(struct stack *stack)
{
	stack->token -= stack_top(stack)->image->function->has_token;
	pop(stack);
	stack_settle(stack);
}

void
stack_leave(struct stack *stack, const struct path *path, const uint8_t *group)
{
	struct frame *top = stack_top(stack);
	const struct function *function = top->image->function;
	const struct site *site = &function->sites[path->node->site];

	stack->token -= path->node->exit != EXIT_TAIL && function->has_token;
	note_ticks(stack, site, group);
	if (path->node->exit == EXIT_TAIL) {
		stack_note_call(stack, path);
	} else if (path->node->exit == EXIT_RETURN) {
		leave_by(stack, site, MT_RETURN, path, group);
		stack_settle(stack);
	} else {
		leave_by(stack, site, MT_UNWIND, path, group);
		while ((top = stack_top(stack)) != NULL && top->exit != NULL)
			leave_unlogged(stack, MT_UNWIND);
		if (top != NULL)
			top->escape |= SITE_THROWS;
	}
}

bool
stack_inherit(struct stack *stack, struct image *image, uint32_t depth)
{
	return stack_push(stack,
	    &(struct frame){
		.image = image, .token = depth, .is_inherited = true});
}

void
stack_unwind_to(struct stack *stack, size_t count, enum mt_how how)
{
	while (stack->frames.count > count)
		leave_unlogged(stack, how);
}

void
stack_unwind(struct stack *stack, enum mt_how how)
{
	stack_unwind_to(stack, 0, how);
}

void
stack_forget(struct stack *stack)
{
	while (stack->frames.count != 0)
		stack_pop(stack);
}
