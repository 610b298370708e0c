#include "stack/resume.h"

#include <stdlib.h>
#include <string.h>

/* A coroutine that switched by a tail call is resumed in an older frame. */
static uint64_t
resuming_token(const struct stack *stack, size_t first)
{
	size_t i = stack->frames.count - 1;

	while (i > first && stack->frames.items[i].exit != NULL)
		i--;
	return stack->frames.items[i].token;
}

static void
park(struct stack *stack, size_t first)
{
	size_t count = stack->frames.count - first;
	struct parked *parked =
	    parking_add(stack->parking, resuming_token(stack, first), count);

	memcpy(parked->frames, stack->frames.items + first,
	    count * sizeof(struct frame));
	while (stack->frames.count > first)
		stack_pop(stack);
}

static bool
switches(const struct frame *frame)
{
	return (frame->escape & SITE_SWITCHES) != 0;
}

/* Ends the frames above the first `count`, which control has left behind. */
static void
abandon_to(struct stack *stack, size_t count, bool is_landing)
{
	while (stack->frames.count > count) {
		const struct frame *top = stack_top(stack);
		size_t first = stack->frames.count - 1;
		bool throws = is_landing || (top->escape & SITE_THROWS) != 0;

		while (
		    first > count && !switches(&stack->frames.items[first - 1]))
			first--;
		if (switches(top))
			park(stack, first);
		else if (top->is_inherited && top->call == NULL && !throws)
			stack_pop(stack);
		else
			stack_unwind_to(
			    stack, first, throws ? MT_UNWIND : MT_LONGJMP);
	}
}

static bool
unpark(struct stack *stack, uint64_t token)
{
	struct parked *parked = parking_take(stack->parking, token);
	bool fits = parked != NULL;

	for (size_t i = 0; fits && i < parked->count; i++)
		fits = stack_push(stack, &parked->frames[i]);
	free(parked);
	stack_settle(stack);
	return fits;
}

static bool
is_restarting(const struct frame *frame, const struct function *function,
    const struct log_restart *restart)
{
	if (frame->image->function != function || frame->exit != NULL)
		return false;
	if (frame->is_inherited)
		return restart->old_token != 0 &&
		    frame->token == TOKEN_DEPTH(restart->token);
	return frame->token == restart->old_token;
}

/* Returns how many frames there are up to the restarting one, or 0. */
static size_t
find_restarting(const struct stack *stack, const struct function *function,
    const struct log_restart *restart)
{
	for (size_t count = stack->frames.count; count != 0; count--) {
		if (is_restarting(
			&stack->frames.items[count - 1], function, restart))
			return count;
		/* One with no token makes no calls, so it is on top. */
		if (restart->old_token == 0)
			break;
	}
	return 0;
}

static void
drop_inherited(struct stack *stack, const struct log_restart *restart)
{
	const struct frame *top;

	while (restart->old_token != 0 && (top = stack_top(stack)) != NULL &&
	    top->is_inherited && top->token >= TOKEN_DEPTH(restart->token))
		stack_pop(stack);
}

static bool
bring_to_top(
    struct stack *stack, struct route *route, const struct log_restart *restart)
{
	const struct function *function = route->image->function;
	size_t count = find_restarting(stack, function, restart);
	const struct frame *top;

	if (count != 0) {
		abandon_to(
		    stack, count, (route->group->flags & GROUP_LANDING) != 0);
		/* Only now is it known where its locals are. */
		if (!stack_top(stack)->is_inherited ||
		    function->about.local_count == 0)
			return true;
		stack_pop(stack);
	} else if (unpark(stack, restart->old_token) &&
	    (top = stack_top(stack)) != NULL &&
	    top->image->function == function) {
		return true;
	}
	drop_inherited(stack, restart);
	return stack_push(stack,
	    &(struct frame){.image = route->image, .address = restart->frame});
}

static void
take_unwind_edge(struct stack *stack, const struct frame *top)
{
	const struct mt_edge *edge =
	    top->call != NULL ? top->call->about.edge : NULL;

	if (edge != NULL)
		batch_add(stack->batch,
		    (struct mt_event){.site = edge->site,
			.data = top->image->id,
			.kind = program_site(stack->batch->program, edge->site)
			    ->about.kind});
}

bool
stack_resume(
    struct stack *stack, struct route *route, const struct log_restart *restart)
{
	bool is_landing = (route->group->flags & GROUP_LANDING) != 0;
	struct frame *top = stack_top(stack);

	if (top != NULL && !is_landing &&
	    (top->escape & (SITE_JUMPS | SITE_THROWS | SITE_SWITCHES)) == 0)
		stack_settle(stack);
	if (!bring_to_top(stack, route, restart))
		return false;
	top = stack_top(stack);
	if (is_landing)
		take_unwind_edge(stack, top);
	*top = (struct frame){.image = route->image,
	    .route = route,
	    .token = restart->old_token != 0 ? restart->token : 0,
	    .address = restart->frame,
	    .first_slot = top->first_slot,
	    .tail_calls = top->tail_calls};
	stack_slots(stack)[SLOT_FRAME] = restart->frame;
	return true;
}
