#include "replay/decode.h"

#include <sys/param.h>

#include "native/repeats.h"
#include "replay/checkpoint.h"
#include "replay/compiled.h"
#include "replay/ending.h"
#include "replay/external.h"
#include "replay/parts.h"
#include "replay/records.h"
#include "replay/sync_events.h"

static void
take_exit(struct stream *stream, struct path *path)
{
	const uint8_t *group = stream->log.at - path->size;
	struct frame *top = stack_top(&stream->stack);

	stream->decoder->batch->next_id = stream_position(stream) -
	    ((uint64_t)path->size << ID_OFFSET_SHIFT) +
	    id_of_phase(PHASE_CLOSING);
	top->route = path->next;
	switch (path->node->exit) {
	case EXIT_CALL:
		stack_note_call(&stream->stack, path);
		stream->calling = path;
		break;
	case EXIT_TAIL:
		stack_leave(&stream->stack, path, group);
		stream->calling = path;
		break;
	case EXIT_RETURN:
	case EXIT_UNWIND:
		stack_leave(&stream->stack, path, group);
		break;
	case EXIT_DYNAMIC:
		stream->dynamic = path;
		break;
	default:
		break;
	}
	if ((path->node->exit == EXIT_CALL || path->node->exit == EXIT_TAIL) &&
	    batch_wants(stream->decoder->batch, MT_EXTERNAL))
		stream_add_external(stream, top);
}

static struct path *
enter_function(struct stream *stream, const uint8_t *group)
{
	struct decoder *decoder = stream->decoder;
	struct image *image = trace_image(
	    decoder->trace, (uint32_t)log_u64(group) >> LOG_NAME_SHIFT);
	struct path *path;

	if (image == NULL || image->function->plan.count[PLAN_GROUPS] == 0)
		return NULL;
	path = code_cache_path(&decoder->cache,
	    code_cache_route(&decoder->cache, image, 0), *group);
	stream->dynamic = NULL;
	stream->is_closed = false;
	if (path == NULL || !stack_enter(&stream->stack, path, group))
		return NULL;
	if (stream->calling != NULL)
		stream->calling->callee = path->route;
	return path;
}

static struct path *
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
	return code_cache_path(&stream->decoder->cache, top->route, *group);
}

static bool
read_group(struct stream *stream)
{
	struct log_reader *log = &stream->log;
	struct path *path = *log->at >= TAG_ENTRY ?
	    enter_function(stream, log->at) :
	    continue_function(stream, log->at);

	stream->calling = NULL;
	if (path == NULL)
		return false;
	if (log->at + path->size > log->whole) {
		stream_run_unfinished(stream, path, log->at);
		stack_top(&stream->stack)->route = NULL;
		log->at = log->end;
		return true;
	}
	if (stream_can_run_compiled(stream, path)) {
		path = stream_run_compiled(stream, path);
	} else {
		struct machine machine = stream_run(stream, path, log->at);

		/* A way out of a dynamic exit has no bytes. */
		path = machine.path;
		log->at = machine.group + path->size;
	}
	if (path != NULL)
		take_exit(stream, path);
	return true;
}

static void
skip_damage(struct stream *stream)
{
	trace_note_damage(stream->decoder->trace);
	if (!stream->is_lost || stream->stack.frames.count != 0)
		stream_add_gap(stream, MT_GAP_DAMAGED);
	stream->log.at = stream->log.end;
}

static void
begin_item(struct stream *stream, enum id_phase phase)
{
	stream->item = stream_position(stream);
	stream->decoder->batch->next_id =
	    MAX(stream->item + id_of_phase(phase), stream->least_id);
}

void
stream_read_item(struct stream *stream)
{
	struct log_reader *log = &stream->log;
	size_t first = stream->decoder->batch->events.count;

	if (log->follows_gap) {
		log->follows_gap = false;
		begin_item(stream, PHASE_ARRIVAL);
		stream_add_gap(stream,
		    stream->decoder->trace->has_wrapped ? MT_GAP_RING :
							  MT_GAP_DAMAGED);
		return;
	}
	begin_item(stream, PHASE_OPENING);
	if (!(*log->at >= TAG_RESTART ? stream_read_control(stream) :
					read_group(stream)))
		skip_damage(stream);
	if (batch_wants(stream->decoder->batch, MT_SYNC))
		stream_time_sync_events(
		    stream, MAX(first, stream->decoder->checked_events));
}

bool
stream_load_part(struct stream *stream)
{
	struct log_reader *log = &stream->log;

	if (log->next < log->last)
		checkpoint_offer(stream);
	if (!log_reader_advance(log))
		return false;
	stream->unsaved += log->bytes.count;
	stream->limit = log->whole;
	stream->time = MAX(stream->time,
	    part_note(stream->decoder->trace, log->part, &log->bytes));
	return true;
}

static void
turn_part(struct stream *stream)
{
	struct log_reader *log = &stream->log;

	/* Events that follow the log have the ids just past its last item. */
	begin_item(stream, PHASE_OPENING);
	if (log->next < log->last && stream->stop <= id_of_item(log->next, 0)) {
		log_reader_move(log, log->next, log->sequence);
	} else if (!stream_load_part(stream)) {
		if (!stream->decoder->trace->has_more_rounds)
			stream_finish(stream);
		stream->has_ended = true;
	}
}

static void
read_items(struct stream *stream)
{
	struct log_reader *log = &stream->log;

	stream->limit = log->whole;
	if (id_part(stream->stop) == log->part &&
	    id_offset(stream->stop) < (size_t)(log->whole - log->bytes.items))
		stream->limit = log->bytes.items + id_offset(stream->stop);
	do
		stream_read_item(stream);
	while (log->at != log->end && !batch_is_full(stream->decoder->batch) &&
	    stream->time <= stream->horizon &&
	    stream_position(stream) < stream->stop);
}

void
stream_decode(struct stream *stream, uint64_t horizon)
{
	struct decoder *decoder = stream->decoder;

	if (decoder->last_stream != stream)
		repeats_forget(&decoder->native);
	decoder->last_stream = stream;
	decoder->checked_events = decoder->batch->events.count;
	stream->horizon = horizon;
	if (stream_has_item(stream))
		read_items(stream);
	else
		turn_part(stream);
	decoder_check_events(decoder);
}
