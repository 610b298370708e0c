#include "replay/ending.h"

#include <signal.h>
#include <sys/param.h>

#include "event_kinds.h"

/* Steps from `unsure` on may not have run; from `unknown` on, data is lost. */
struct progress {
	size_t unsure, unknown;
};

/*
 * Code stores its data as it goes, into zeros. A step before the last data is
 * sure to have run, and one after the first missing data is not known to have.
 */
static struct progress
find_progress(
    const struct stream *stream, const struct path *path, const uint8_t *group)
{
	const step_vector *steps = &stream->decoder->cache.steps;
	const struct plan_node *node = path->node;
	struct progress progress = {
	    steps->count - node->body_count + node->settled_count,
	    steps->count};

	for (size_t i = progress.unsure; i < steps->count; i++) {
		const struct plan_step *step = steps->items[i];

		if (step->op != OP_INPUT)
			continue;
		if ((log_u64(group + step->a) & low_bits(step->bits)) != 0) {
			progress.unsure = i + 1;
		} else if (group + step->a >= stream->log.end) {
			progress.unknown = i;
			break;
		}
	}
	return progress;
}

static size_t
run_excerpt(struct stream *stream, const struct path *path,
    const uint8_t *group, size_t first, size_t end)
{
	stream_run(stream,
	    code_cache_excerpt(&stream->decoder->cache, path, first, end),
	    group);
	return stream->decoder->batch->events.count;
}

bool
stream_was_struck(const struct stream *stream)
{
	const struct file_header *header = &stream->decoder->trace->file.header;

	return header->signal != 0 && header->signal_stream == stream->id;
}

/* The processor gives no address when the one used was not canonical. */
static bool
is_fault(const struct file_header *header, const struct mt_event *event)
{
	uint64_t top_bits = (event->address + ((uint64_t)1 << 47)) >> 48;

	if (!kind_is_access(event->kind) ||
	    (header->signal != SIGSEGV && header->signal != SIGBUS))
		return false;
	return top_bits != 0 ||
	    ((header->state & FILE_FAULTED) != 0 &&
		header->fault_address - event->address < event->size);
}

static size_t
find_fault(const struct stream *stream, size_t first)
{
	const struct batch *batch = stream->decoder->batch;
	size_t i = stream_was_struck(stream) ? first : batch->events.count;

	while (i < batch->events.count &&
	    !is_fault(&batch->trace->file.header, &batch->events.items[i]))
		i++;
	return i;
}

static void
doubt(const struct batch *batch, struct mt_event *event, uint32_t image)
{
	if (event->kind != MT_GAP && batch->tally == NULL)
		event->data = image;
	event->flags = (event->flags & ~MT_HAS_DATA) | MT_UNCERTAIN;
}

static void
drop_unwanted(struct batch *batch, size_t first)
{
	size_t kept = first;

	for (size_t i = first; i < batch->events.count; i++) {
		struct mt_event event = batch->events.items[i];

		/* A check of data that is missing proves nothing. */
		if (batch_wants(batch, event.kind) && event.kind != MT_GAP) {
			batch->ids.items[kept] = batch->ids.items[i];
			batch->events.items[kept++] = event;
		}
	}
	batch->events.count = kept;
}

void
stream_run_unfinished(
    struct stream *stream, const struct path *path, const uint8_t *group)
{
	struct decoder *decoder = stream->decoder;
	struct batch *batch = decoder->batch;
	uint32_t image = path->route->image->id;
	size_t first = batch->events.count, unsure, unknown, fault;
	struct progress progress;

	if (batch->tally != NULL && route_number(path->route) == 0)
		batch->tally[path->route->image->function->about.site]++;
	code_cache_list_steps(&decoder->cache, path, false);
	progress = find_progress(stream, path, group);
	unsure = run_excerpt(stream, path, group, 0, progress.unsure);
	unknown =
	    run_excerpt(stream, path, group, progress.unsure, progress.unknown);
	run_excerpt(
	    stream, path, group, progress.unknown, decoder->cache.steps.count);
	fault = find_fault(stream, unsure > first ? unsure - 1 : first);
	if (fault < batch->events.count) {
		batch->events.items[fault].flags |= MT_FAULTED;
		decoder->death_site = batch->events.items[fault].site;
		unsure = fault;
		unknown = fault + 1;
	} else if (stream_was_struck(stream) && unknown > first) {
		decoder->death_site = batch->events.items[unknown - 1].site;
	}
	batch->events.count = unknown;
	for (size_t i = unsure; i < unknown; i++)
		doubt(batch, &batch->events.items[i], image);
	drop_unwanted(batch, first);
}

static void
note_death_site(struct stream *stream)
{
	const struct frame *top = stack_top(&stream->stack);
	struct decoder *decoder = stream->decoder;

	if (top == NULL || !stream_was_struck(stream))
		return;
	if (top->call != NULL)
		decoder->death_site = top->call->index;
	else if (decoder->death_site == 0)
		decoder->death_site = top->image->function->about.site;
}

static bool
find_final_gap(const struct stream *stream, enum mt_why *why)
{
	const struct trace *trace = stream->decoder->trace;
	uint32_t state = trace->file.header.state;

	if ((state & FILE_AT_LIMIT) != 0)
		*why = MT_GAP_LIMIT;
	else if ((state & FILE_UNWRITABLE) != 0)
		*why = MT_GAP_UNWRITABLE;
	else if (trace->is_cut ||
	    ((trace->is_damaged || stream->log.lost_end) &&
		stream->stack.frames.count != 0))
		*why = MT_GAP_DAMAGED;
	else if ((state & FILE_WINDOW_CLOSED) != 0 && !stream->is_lost)
		*why = MT_GAP_PAUSED;
	else
		return false;
	return true;
}

void
stream_finish(struct stream *stream)
{
	const struct trace *trace = stream->decoder->trace;
	enum mt_why why;

	if (stream->is_closed)
		return;
	note_death_site(stream);
	if (find_final_gap(stream, &why)) {
		stream_add_gap(stream, why);
	} else if (trace_has_exited(trace) && trace->about.signal == 0) {
		stream->stack.ticks =
		    MAX(stream->stack.ticks, trace->file.header.latest.ticks);
		stack_settle(&stream->stack);
		stack_unwind(&stream->stack, MT_NORETURN);
	}
}

void
decoder_add_signal(struct decoder *decoder)
{
	const struct file_header *header = &decoder->trace->file.header;
	bool has_address = (header->state & FILE_FAULTED) != 0;

	decoder->batch->next_id = ID_OF_SIGNAL;
	batch_add(decoder->batch,
	    (struct mt_event){
		.address = has_address ? header->fault_address : 0,
		.site = decoder->death_site,
		.kind = MT_SIGNAL,
		.flags = has_address ? MT_HAS_ADDRESS : 0,
		.code = header->signal});
}
