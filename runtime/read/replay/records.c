#include "replay/records.h"

#include <string.h>
#include <sys/param.h>

#include "event_kinds.h"
#include "plan/calls.h"
#include "replay/sync_events.h"
#include "stack/resume.h"

size_t
record_size(const uint8_t *at)
{
	switch (*at) {
	case TAG_RESTART:
		return sizeof(struct log_restart);
	case TAG_STAMP:
		return sizeof(struct log_stamp);
	case TAG_STACK:
		return sizeof(struct log_stack) +
		    ((const struct log_stack *)at)->count * sizeof(uint32_t);
	case TAG_MARK:
		return sizeof(struct log_mark) +
		    ((const struct log_mark *)at)->size;
	case TAG_GAP:
		return sizeof(struct log_gap);
	case TAG_LEAVE:
		return sizeof(struct log_leave);
	case TAG_RECORD:
		return sizeof(struct log_record) +
		    ((const struct log_record *)at)->size;
	default:
		return 0;
	}
}

uint64_t
log_first_ticks(const uint8_t *at, const uint8_t *end)
{
	for (; at < end && record_size(at) != 0;
	    at += MIN(record_size(at), (size_t)(end - at))) {
		if (*at == TAG_RESTART)
			return ((const struct log_restart *)at)->ticks;
		if (*at == TAG_STAMP)
			return ((const struct log_stamp *)at)->ticks;
	}
	return 0;
}

static void
advance_time(struct stream *stream, uint64_t ticks)
{
	stream->time = MAX(stream->time, ticks);
	stream->stack.ticks = MAX(stream->stack.ticks, ticks);
}

bool
stream_take_way(struct stream *stream, uint32_t group)
{
	struct decoder *decoder = stream->decoder;
	const struct path *from = stream->dynamic;
	size_t first = decoder->batch->events.count;
	struct path *way = code_cache_way(&decoder->cache, from, group);
	/* A tag that no path has keeps the machine from going on. */
	static const uint8_t nothing[LOG_PADDING];

	stream->dynamic = NULL;
	if (way == NULL)
		return false;
	if (from->native.steps != 0 && way->native.steps == 0 &&
	    way->hits >= way->hot_hits)
		native_compile(&decoder->native, &decoder->cache, way, from);
	stream_run(stream, way, nothing);
	if (batch_wants(decoder->batch, MT_SYNC))
		stream_time_sync_events(stream, first);
	stack_top(&stream->stack)->route = way->next;
	return true;
}

static void
load_live_values(struct stream *stream, const struct route *route)
{
	const struct plan_live *lives = route->image->function->plan.lives;
	uint64_t *slots = stack_slots(&stream->stack);

	for (uint32_t i = 0; i < route->group->live_count; i++) {
		const struct plan_live *live =
		    &lives[route->group->first_live + i];

		slots[live->slot] =
		    log_u64(stream->log.at) & low_bits(live->size * 8);
		stream->log.at += live->size;
	}
}

static bool
read_restart(struct stream *stream, const struct log_restart *restart)
{
	struct decoder *decoder = stream->decoder;
	struct image *image = trace_image(decoder->trace, restart->function);
	struct log_reader *log = &stream->log;
	struct route *route;

	if (image == NULL ||
	    restart->group >= image->function->plan.count[PLAN_GROUPS])
		return false;
	if (stream->dynamic != NULL && !stream_take_way(stream, restart->group))
		return false;
	advance_time(stream, restart->ticks);
	stream->stack.token = restart->token;
	stream->is_lost = stream->is_closed = false;
	if (restart->group == 0)
		return true;
	route = code_cache_route(&decoder->cache, image, restart->group);
	if (!stack_resume(&stream->stack, route, restart))
		return false;
	if (route->live_size <= (size_t)(log->end - log->at))
		load_live_values(stream, route);
	else
		log->at = log->end;
	return true;
}

static bool
read_stack(struct stream *stream, const struct log_stack *record)
{
	const uint8_t *words = (const uint8_t *)(record + 1);

	if (!stream->is_lost || stream->stack.frames.count != 0)
		return true;
	for (uint32_t i = 0; i < record->count; i++) {
		uint32_t word = log_u64(words + i * sizeof(word));
		struct image *image =
		    trace_image(stream->decoder->trace, word >> LOG_NAME_SHIFT);

		if (image != NULL &&
		    !stack_inherit(&stream->stack, image,
			record->depth - (record->count - 1 - i)))
			return false;
	}
	return true;
}

static bool
read_mark(struct stream *stream, const struct log_mark *mark)
{
	struct batch *batch = stream->decoder->batch;
	const struct frame *top = stack_top(&stream->stack);
	const char *label = (const char *)(mark + 1);
	struct mt_event event = {.kind = MT_MARK};

	if (mark->size == 0 || label[mark->size - 1] != '\0')
		return false;
	if (top != NULL)
		event.site = top->call != NULL ?
		    top->call->index :
		    top->image->function->about.site;
	if ((batch->program->kinds & MT_TRACE_TIME) != 0) {
		event.time = trace_file_nanoseconds(
		    &batch->trace->file, stream->stack.ticks);
		event.flags = MT_HAS_TIME;
	}
	event.data = batch_keep(batch, 0, label, mark->size);
	batch_add(batch, event);
	return true;
}

static bool
read_gap(struct stream *stream, const struct log_gap *gap)
{
	if (gap->why > MT_GAP_MISMATCH)
		return false;
	stream_add_gap(stream, gap->why);
	return true;
}

static bool
read_leave(struct stream *stream, const struct log_leave *leave)
{
	const struct frame *top = stack_top(&stream->stack);

	if (leave->how > MT_NORETURN)
		return false;
	if (top != NULL && (top->escape & SITE_JUMPS) == 0)
		stack_settle(&stream->stack);
	stack_unwind(&stream->stack, leave->how);
	stream->dynamic = NULL;
	stream->is_closed = true;
	return true;
}

static bool
read_event(struct stream *stream, const struct log_event *record)
{
	struct batch *batch = stream->decoder->batch;
	const struct frame *top = stack_top(&stream->stack);
	size_t size = sizeof(record->head) + record->head.size;
	struct mt_event event = {.address = record->address,
	    .size = record->size,
	    .kind = record->kind,
	    .flags = record->flags & MT_ATOMIC,
	    .code = record->code};

	if (size < sizeof(*record))
		return false;
	if (!kind_has(record->kind, KIND_BY_STEP) ||
	    kind_has(record->kind, KIND_HAS_EDGE))
		return true;
	if (record->kind == MT_SYNC && !(batch->program->kinds & MT_TRACE_SYNC))
		return true;
	if (top != NULL && top->call != NULL) {
		const struct site *site =
		    site_inside_call(top->call, record->kind);

		if (site == NULL)
			return true;
		event.site = site->index;
		event.data = top->image->id;
	} else if (kind_is_access(record->kind)) {
		return true;
	}
	if (size > sizeof(*record) &&
	    ((const char *)record)[size - 1] == '\0') {
		event.flags |= MT_HAS_LABEL;
		event.data = batch_keep(
		    batch, event.data, record + 1, size - sizeof(*record));
	}
	batch_add(batch, event);
	return true;
}

static bool
read_contents(struct stream *stream, const struct log_contents *record)
{
	struct batch *batch = stream->decoder->batch;
	const struct frame *top = stack_top(&stream->stack);
	size_t count =
	    sizeof(record->head) + record->head.size - sizeof(*record);
	struct mt_event event = {.address = record->address,
	    .size = record->size,
	    .kind = MT_CONTENTS,
	    .code = record->code};

	if (count > LOG_CONTENTS_MAX || (count > 1 && count != record->size))
		return false;
	if (top != NULL && top->call != NULL)
		event.site = top->call->index;
	if (batch_wants(batch, MT_CONTENTS))
		event.data = batch_keep(batch, 0, record + 1, count);
	batch_add(batch, event);
	return true;
}

static void
add_reading(struct stream *stream, const struct log_clocks *record,
    struct log_reading reading, enum mt_clock code)
{
	struct batch *batch = stream->decoder->batch;
	const struct trace_file *file = &batch->trace->file;
	uint64_t time = trace_file_nanoseconds(file, reading.ticks);
	uint64_t stamps_time =
	    trace_file_nanoseconds(file, reading.ticks + record->stamps_ticks) -
	    time;

	stream->stack.ticks = MAX(stream->stack.ticks, reading.ticks);
	batch_add(batch,
	    (struct mt_event){.address = reading.cpu_nanoseconds,
		.time = time,
		.caller = stamps_time * 1000 / LOG_STAMPS_MEASURED,
		.kind = MT_CLOCK,
		.flags = MT_HAS_TIME,
		.code = code});
}

static bool
read_clocks(struct stream *stream, const struct log_clocks *record)
{
	if (sizeof(record->head) + record->head.size < sizeof(*record))
		return false;
	add_reading(stream, record, record->begin, MT_RECORDER_BEGINS);
	add_reading(stream, record, record->end, MT_RECORDER_ENDS);
	return true;
}

static bool
read_block(struct stream *stream, const struct log_block *record)
{
	const struct image *image =
	    trace_image(stream->decoder->trace, record->function);
	struct mt_event event = {
	    .address = record->address, .size = record->size, .kind = MT_BLOCK};

	if (sizeof(record->head) + record->head.size < sizeof(*record))
		return false;
	if (image != NULL &&
	    record->site < image->function->plan.count[PLAN_SITES]) {
		event.site = image->function->sites[record->site].index;
		event.data = image->id;
	}
	if (stream->decoder->batch->tally == NULL)
		batch_add(stream->decoder->batch, event);
	return true;
}

static bool
read_record(struct stream *stream, const struct log_record *record)
{
	const struct trace_file *file = &stream->decoder->trace->file;

	if (file->header.version == 1)
		return false;
	if (record->type == RECORD_EVENT)
		return read_event(stream, (const struct log_event *)record);
	if (record->type == RECORD_CONTENTS)
		return read_contents(
		    stream, (const struct log_contents *)record);
	if (record->type == RECORD_REFERENCES)
		return stream_read_references(stream, record);
	if (record->type == RECORD_BLOCK)
		return read_block(stream, (const struct log_block *)record);
	if (record->type == RECORD_CLOCKS)
		return read_clocks(stream, (const struct log_clocks *)record);
	/* A type of 0 is the start of a record that was never finished. */
	if ((record->type & RECORD_OPTIONAL) == 0 && record->type != 0)
		trace_file_fail_too_new(file, "a type of record");
	return true;
}

bool
stream_read_control(struct stream *stream)
{
	struct log_reader *log = &stream->log;
	const void *record = log->at;
	size_t size = record_size(log->at);

	if (size == 0)
		return false;
	/* A live buffer's end hides the zeros that a last record ends with. */
	if (size > (size_t)(log->end - log->at) + sizeof(struct log_restart)) {
		log->at = log->end;
		return true;
	}
	log->at += MIN(size, (size_t)(log->end - log->at));
	switch (*(const uint8_t *)record) {
	case TAG_RESTART:
		return read_restart(stream, record);
	case TAG_STAMP:
		advance_time(stream, ((const struct log_stamp *)record)->ticks);
		return true;
	case TAG_STACK:
		return read_stack(stream, record);
	case TAG_MARK:
		return read_mark(stream, record);
	case TAG_GAP:
		return read_gap(stream, record);
	case TAG_RECORD:
		return read_record(stream, record);
	default:
		return read_leave(stream, record);
	}
}
