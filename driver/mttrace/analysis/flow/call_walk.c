#include "analysis/flow/call_walk.h"

#include <glib.h>
#include <string.h>

struct stream {
	uint32_t thread, number;
	struct call *calls; /* Open ones hold the costs before their entry. */
	size_t depth, capacity;
	uint32_t *open; /* Frames by function; NULL while there are none. */
	uint64_t costs[COST_COUNT];
	uint64_t time;
	size_t
	    stretch; /* Of the filter at `time`; 0 if the clock is stopped. */
};

struct walk {
	const struct mt_program *program;
	const struct groups *functions;
	const struct call_visitor *visitor;
	void *context;
	unsigned *kinds; /* By site: what its function records. */
	const struct mt_process *process;
	GHashTable *streams;
	GPtrArray *spare; /* Arrays for `open`, which threads use in turn. */
};

static void
visit(struct walk *walk, void (*function)(void *, const struct call_step *),
    const struct stream *stream, struct call *call, const struct span *span,
    const struct mt_event *event)
{
	if (function != NULL)
		function(walk->context,
		    &(struct call_step){call,
			call == NULL || call == stream->calls ? NULL : call - 1,
			span, event, walk->process, stream->thread,
			stream->number, stream->time});
}

static void
advance_clock(struct stream *stream, const struct span *span, uint64_t now)
{
	size_t timed =
	    stream->depth == 0 ? 0 : stream->calls[stream->depth - 1].timed;

	now = MAX(now, stream->time);
	if (span->selected && stream->stretch == span->stretch && timed != 0) {
		stream->costs[COST_NS] += now - stream->time;
		stream->calls[timed - 1].self_ns += now - stream->time;
	}
	stream->time = now;
	stream->stretch = span->selected ? span->stretch : 0;
}

static struct call *
push_call(struct walk *walk, struct stream *stream)
{
	if (stream->depth == stream->capacity) {
		stream->capacity = MAX(8, 2 * stream->capacity);
		stream->calls =
		    g_renew(struct call, stream->calls, stream->capacity);
	}
	if (stream->open == NULL)
		stream->open = walk->spare->len == 0 ?
		    g_new0(uint32_t, walk->functions->count) :
		    g_ptr_array_steal_index(walk->spare, walk->spare->len - 1);
	return &stream->calls[stream->depth++];
}

static void
begin_call(struct walk *walk, struct stream *stream, const struct span *span,
    const struct mt_event *event)
{
	struct call *call = push_call(walk, stream);
	uint32_t function = walk->functions->of_site[event->site];

	*call = (struct call){.function = function,
	    .site = event->site,
	    .caller = event->caller,
	    .is_counted = event->kind == MT_ENTER &&
		span->passes[event->site] &&
		!function_is_continuation(
		    walk->program->sites[event->site]->owner),
	    .is_outermost = stream->open[function]++ == 0};
	if (walk->kinds[event->site] & MT_TRACE_TIME)
		call->timed = stream->depth;
	else if (stream->depth > 1)
		call->timed = call[-1].timed;
	memcpy(call->costs, stream->costs, sizeof(call->costs));
	stream->costs[COST_CALLS] += call->is_counted;
	visit(walk, walk->visitor->begin, stream, call, span, event);
}

static void
end_call(struct walk *walk, struct stream *stream, const struct span *span,
    const struct mt_event *event)
{
	struct call *call = &stream->calls[--stream->depth];

	for (size_t i = 0; i < COST_COUNT; i++)
		call->costs[i] = stream->costs[i] - call->costs[i];
	stream->open[call->function]--;
	if (stream->depth == 0)
		g_ptr_array_add(walk->spare, g_steal_pointer(&stream->open));
	visit(walk, walk->visitor->end, stream, call, span, event);
}

static inline void
take_event(struct walk *walk, struct stream *stream, const struct span *span,
    const struct mt_event *event)
{
	if (event->flags & MT_HAS_TIME)
		advance_clock(stream, span, event->time);
	switch (event->kind) {
	case MT_LOAD:
		stream->costs[COST_LOADS] += span->passes[event->site];
		break;
	case MT_STORE:
		stream->costs[COST_STORES] += span->passes[event->site];
		break;
	case MT_BRANCH:
		stream->costs[COST_BRANCHES] += span->passes[event->site];
		break;
	case MT_ENTER:
	case MT_PUSH:
		if (walk->kinds[event->site] & MT_TRACE_CALL)
			begin_call(walk, stream, span, event);
		break;
	case MT_LEAVE:
	case MT_POP:
		if (walk->kinds[event->site] & MT_TRACE_CALL &&
		    stream->depth != 0)
			end_call(walk, stream, span, event);
		break;
	default:
		if (event->kind == MT_GAP)
			stream->stretch = 0;
		if (span->passes[event->site])
			visit(walk, walk->visitor->other, stream, NULL, span,
			    event);
	}
}

static int
end_stream(void *key, void *data, void *walk)
{
	struct stream *stream = data;

	(void)key;
	while (stream->depth != 0)
		end_call(walk, stream, NULL, NULL);
	g_free(stream->calls);
	g_free(stream);
	return true;
}

static struct stream *
stream_of(struct walk *walk, const struct mt_batch *batch)
{
	void *key = GUINT_TO_POINTER(batch->stream);
	struct stream *stream;

	if (batch->process != walk->process) {
		g_hash_table_foreach_remove(walk->streams, end_stream, walk);
		walk->process = batch->process;
	}
	if ((stream = g_hash_table_lookup(walk->streams, key)) == NULL) {
		stream = g_new(struct stream, 1);
		*stream = (struct stream){
		    .thread = batch->thread, .number = batch->stream};
		g_hash_table_insert(walk->streams, key, stream);
	}
	return stream;
}

void
call_walk(struct session *session, const struct groups *functions,
    const struct call_visitor *visitor, void *context)
{
	const struct mt_program *program = session->program;
	g_autofree unsigned *kinds = g_new0(unsigned, program->site_count);
	g_autoptr(GHashTable) streams = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) spare = g_ptr_array_new_with_free_func(g_free);
	struct walk walk = {
	    program, functions, visitor, context, kinds, NULL, streams, spare};
	struct span span;

	for (size_t i = 1; i < program->site_count; i++)
		kinds[i] = program->sites[i]->owner->kinds;
	session_start(session,
	    MT_WANT_STACK | MT_WANT(MT_MARK) | MT_WANT(MT_GAP) |
		visitor->wanted);
	while (session_next(session, &span)) {
		struct stream *stream = stream_of(&walk, span.batch);

		for (size_t i = 0; i < span.count; i++)
			take_event(&walk, stream, &span, &span.events[i]);
	}
	g_hash_table_foreach_remove(streams, end_stream, &walk);
}
