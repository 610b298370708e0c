#include "replay/stream.h"

#include "replay/ending.h"
#include "replay/records.h"

void
stream_add_gap(struct stream *stream, enum mt_why why)
{
	stack_forget(&stream->stack);
	parcel_add(stream->decoder->parcel,
	    (struct mt_event){.kind = MT_GAP, .code = why});
	stream->dynamic = NULL;
	stream->is_lost = true;
}

static void
take_exit(struct stream *stream, const struct path *path, const uint8_t *group)
{
	struct frame *top = stack_top(&stream->stack);

	top->route = path->next;
	switch (path->node->exit) {
	case EXIT_CALL:
		top->call = &top->image->function->sites[path->node->site];
		top->escape = top->call->flags;
		break;
	case EXIT_RETURN:
	case EXIT_TAIL:
	case EXIT_UNWIND:
		stack_leave(&stream->stack, path, group);
		break;
	case EXIT_DYNAMIC:
		stream->dynamic = path;
		break;
	default:
		break;
	}
}

static const struct path *
enter_function(struct stream *stream, const uint8_t *group)
{
	struct decoder *decoder = stream->decoder;
	struct image *image = trace_image(
	    decoder->trace, (uint32_t)log_u64(group) >> LOG_NAME_SHIFT);
	const struct path *path;

	if (image == NULL || image->function->plan.count[PLAN_GROUPS] == 0)
		return NULL;
	path = codebook_path(
	    &decoder->book, codebook_route(&decoder->book, image, 0), *group);
	stream->dynamic = NULL;
	stream->is_closed = false;
	return path != NULL && stack_enter(&stream->stack, path, group) ? path :
									  NULL;
}

static const struct path *
continue_function(struct stream *stream, const uint8_t *group)
{
	struct frame *top;

	if (stream->dynamic != NULL &&
	    !stream_take_way(
		stream, (uint32_t)log_u64(group) >> LOG_NAME_SHIFT))
		return NULL;
	top = stack_top(&stream->stack);
	if (top != NULL && top->exit != NULL) {
		stack_settle(&stream->stack);
		top = stack_top(&stream->stack);
	}
	if (top == NULL || top->route == NULL)
		return NULL;
	top->call = NULL;
	top->escape = 0;
	return codebook_path(&stream->decoder->book, top->route, *group);
}

static bool
read_group(struct stream *stream)
{
	struct feed *feed = &stream->feed;
	const struct path *path = *feed->at >= TAG_ENTRY ?
	    enter_function(stream, feed->at) :
	    continue_function(stream, feed->at);
	struct machine machine;

	if (path == NULL)
		return false;
	if (feed->at + path->size > feed->whole) {
		stream_run_unfinished(stream, path, feed->at);
		stack_top(&stream->stack)->route = NULL;
		feed->at = feed->end;
		return true;
	}
	machine = stream_run(stream, path, feed->at);
	/* A way out of a dynamic exit has no bytes, so this is after its group.
	 */
	feed->at = machine.group + machine.path->size;
	take_exit(stream, machine.path, machine.group);
	return true;
}

static void
skip_damage(struct stream *stream)
{
	trace_note_damage(stream->decoder->trace);
	if (!stream->is_lost || stream->stack.frames.count != 0)
		stream_add_gap(stream, MT_GAP_DAMAGED);
	stream->feed.at = stream->feed.end;
}

static bool
next_chunk(struct stream *stream)
{
	const struct trace *trace = stream->decoder->trace;
	enum feed_result result =
	    feed_advance(&stream->feed, &stream->decoder->unpacking);

	if (result == FEED_SKIPPED)
		stream_add_gap(
		    stream, trace->has_wrapped ? MT_GAP_RING : MT_GAP_DAMAGED);
	return result != FEED_ENDED;
}

bool
stream_decode(struct stream *stream, uint64_t horizon)
{
	struct feed *feed = &stream->feed;

	while (!parcel_is_full(stream->decoder->parcel) &&
	    stream->time <= horizon) {
		if (feed->at == feed->end) {
			if (next_chunk(stream))
				continue;
			stream_finish(stream);
			return false;
		}
		if (!(*feed->at >= TAG_RESTART ? stream_read_control(stream) :
						 read_group(stream)))
			skip_damage(stream);
	}
	return true;
}

void
stream_peek(struct stream *stream)
{
	struct feed *feed = &stream->feed;
	const struct piece *first = feed->next;

	if (feed_advance(feed, &stream->decoder->unpacking) != FEED_ENDED)
		stream->time = feed_first_ticks(feed);
	feed_clear(feed);
	feed->next = first;
	feed->sequence = 0;
}

void
stream_clear(struct stream *stream)
{
	feed_clear(&stream->feed);
	stack_clear(&stream->stack);
}
