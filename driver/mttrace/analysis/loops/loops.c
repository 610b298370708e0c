#include "analysis/loops/loops.h"

static void
add_move(struct stride *stride, int64_t bytes)
{
	stride->moves++;
	if (stride->lead == 0 && stride->bytes != bytes) {
		stride->bytes = bytes;
		stride->same = 0;
	}
	stride->same += stride->bytes == bytes;
	stride->lead += stride->bytes == bytes ? 1 : -1;
}

/* Only the accesses in a loop's own function have a stride in it. */
static void
note_stride(struct loop_analysis *self, const struct nest *nest,
    struct state *state, const struct mt_event *access)
{
	const struct running_loop *running = nest_innermost(nest);
	struct stride *stride = &self->strides[access->site];

	if (running == NULL || running->frame != state->stack->depth)
		return;
	if (stride->count++ == 0) {
		stride->site = state->program->sites[access->site];
		stride->loop = running->loop;
		stride->data = object_map_resolve(state->objects, access);
	} else if (running->turn != 0 &&
	    stride->time == running->previous_time) {
		add_move(stride, (int64_t)(access->address - stride->address));
	}
	stride->address = access->address;
	stride->time = running->turn_time;
}

static void
take_event(struct loop_analysis *self, struct nest *nest, struct state *state,
    const struct mt_event *event)
{
	uint64_t time = self->nests->time;

	switch (event->kind) {
	case MT_LOAD:
		note_stride(self, nest, state, event);
		dependences_load(self->dependences, nest, state, event);
		break;
	case MT_STORE:
		note_stride(self, nest, state, event);
		dependences_store(self->dependences, nest, state, event, time);
		break;
	case MT_BRANCH:
	case MT_JUMP:
		nest_follow(
		    self->nests, nest, event->site, state->stack->depth);
		break;
	case MT_LEAVE:
	case MT_POP:
		nest_leave(nest, state->stack->depth);
		break;
	case MT_GAP:
		nest_leave(nest, 0);
		break;
	case MT_ALLOC:
		dependences_allocate(self->dependences, event, time);
		break;
	case MT_FREE:
		dependences_free_block(self->dependences, event);
		break;
	default:
		break;
	}
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct loop_analysis *self = (struct loop_analysis *)analysis;
	struct nest *nest = nests_find(self->nests, span->batch->stream);

	if (!span->selected) {
		nest_leave(nest, 0);
		return;
	}
	for (size_t i = 0; i < span->count; i++)
		take_event(self, nest, state, &span->events[i]);
}

static void
end_process(struct analysis *analysis, G_GNUC_UNUSED struct state *state)
{
	struct loop_analysis *self = (struct loop_analysis *)analysis;

	nests_leave_all(self->nests);
	dependences_forget(self->dependences);
}

struct loop_analysis *
loop_analysis_new(const struct session *session)
{
	static const struct analysis_methods methods = {
	    .take = take, .end_process = end_process};
	struct loop_analysis *self = g_new(struct loop_analysis, 1);

	*self = (struct loop_analysis){
	    {.methods = &methods,
		.events = MT_WANT_ACCESSES | MT_WANT(MT_BRANCH) |
		    MT_WANT(MT_JUMP) | MT_WANT(MT_GAP) | MT_WANT_STACK |
		    MT_WANT(MT_ALLOC) | MT_WANT(MT_FREE),
		.state = STATE_OBJECTS},
	    session, nests_new(session->program),
	    dependences_new(session->program),
	    g_new0(struct stride, site_capacity(session->program))};
	return self;
}

void
loop_analysis_free(struct loop_analysis *self)
{
	nests_free(self->nests);
	dependences_free(self->dependences);
	g_free(self->strides);
	g_free(self);
}
