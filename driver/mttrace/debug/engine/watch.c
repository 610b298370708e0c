#include "debug/engine/watch.h"

#include <string.h>

#include "debug/expression/containers.h"
#include "debug/timeline/objects.h"

/* Any write counts as a change to a value that is larger than this. */
#define COMPARED_BYTES_MAX 4096

static bool
value_when(
    struct watch *watch, uint64_t time, struct value *value, GError **error)
{
	watch->target.target.time = time;
	if (watch->expression != NULL)
		return evaluate(
		    &watch->target.target, watch->expression, value, error);
	*value = watch->place;
	value->time = time;
	return true;
}

static struct watch *
watch_in(struct debugger *debugger, const struct source_frame *frame)
{
	struct watch *watch = g_new(struct watch, 1);

	*watch = (struct watch){.kind = WATCH_CHANGES,
	    .target = debugger_target(debugger, frame),
	    .last = UINT64_MAX,
	    .ranges = g_array_new(false, false, sizeof(struct memory_range))};
	return watch;
}

struct watch *
watch_of_place(struct debugger *debugger, const struct value *place)
{
	struct watch *watch = watch_in(debugger, debugger_frame(debugger));

	watch->place = *place;
	watch->place.certainty = BYTE_KNOWN;
	return watch;
}

void
watch_free(struct watch *watch)
{
	expression_free(watch->expression);
	g_array_unref(watch->ranges);
	g_free(watch);
}

static bool
is_statement_of(void *stream, struct segment *segment, uint32_t index)
{
	const struct step *step = &segment->steps[index];

	return step->kind == MT_STATEMENT &&
	    segment_frame(segment, step->frame)->stream == *(uint32_t *)stream;
}

static void
note_entry(struct watch *watch, struct occurrence *entry, uint64_t now)
{
	struct occurrence body;

	watch->first = entry->time;
	if (entry->step.kind == MT_ENTER &&
	    timeline_search(watch->target.timeline,
		&(struct search){FORWARDS, entry->time, now + 1, NULL,
		    is_statement_of, &entry->frame.stream},
		&body))
		watch->body = body.time;
}

static void
bind_to_frame(struct watch *watch, uint64_t now)
{
	const struct activation *frame = &watch->target.frame.activation;
	struct occurrence end;

	if (frame_find_end(watch->target.timeline, frame, now, BACKWARDS, &end))
		note_entry(watch, &end, now);
	if (frame_find_end(watch->target.timeline, frame, now, FORWARDS, &end))
		watch->last = end.time;
}

static bool
may_free(void *address, const struct overview *overview)
{
	return overview_frees(overview, *(uint64_t *)address);
}

/* A free that has no span is half of a realloc() that kept the block. */
static bool
frees(void *address, struct segment *segment, uint32_t index)
{
	const struct step *step = &segment->steps[index];

	if (step->kind != MT_FREE || step->address != *(uint64_t *)address)
		return false;
	for (unsigned i = 0; i < segment->spans->len; i++)
		if (g_array_index(segment->spans, struct memory_span, i)
			.index == index)
			return true;
	return false;
}

void
watch_limit_to_object(struct watch *watch, uint64_t now)
{
	struct timeline *timeline = watch->target.timeline;
	struct lifetime object = object_at(timeline, now, watch->place.address);
	struct occurrence start, end;

	while (object.is_resized) {
		struct lifetime earlier =
		    object_at(timeline, object.start, watch->place.address);

		if (earlier.address != object.address)
			break;
		object = earlier;
	}
	if ((watch->first = object.start) == 0)
		return;
	start = timeline_at(timeline, object.start);
	if (start.step.kind == MT_ALLOC ?
		timeline_search(timeline,
		    &(struct search){FORWARDS, start.time + 1, UINT64_MAX,
			may_free, frees, &object.address},
		    &end) :
		frame_find_end(
		    timeline, &start.frame, start.time, FORWARDS, &end))
		watch->last = end.time;
}

struct watch *
watch_new(struct debugger *debugger, const struct source_frame *frame,
    const char *text, bool is_fixed, GError **error)
{
	struct watch *watch = watch_in(debugger, frame);
	uint64_t now = instant_time(debugger->now);
	struct value value;

	watch->expression =
	    expression_parse(text, debugger->symbols, frame->scope, error);
	if (watch->expression == NULL ||
	    !value_when(watch, now, &value, error)) {
		watch_free(watch);
		return NULL;
	}
	if (type_is_reference(value.type))
		value = value_pointee(&watch->target.target, &value);
	if (is_fixed && value.is_in_memory &&
	    value.certainty <= BYTE_LAST_SEEN) {
		watch_free(watch);
		return watch_of_place(debugger, &value);
	}
	if (watch->target.uses_frame)
		bind_to_frame(watch, now);
	return watch;
}

/*
 * Appends the bytes, and which of them are known. A byte that has only come
 * into doubt has not changed. Returns false if there are too many to compare.
 */
static bool
append_bytes(struct watch *watch, GByteArray *out, const struct value *value,
    uint64_t size)
{
	uint8_t bytes[2][COMPARED_BYTES_MAX];
	struct memory_range range = {value->address, size};

	if (size > COMPARED_BYTES_MAX) {
		if (watch->target.reads != NULL)
			g_array_append_val(watch->target.reads, range);
		return false;
	}
	value_read(&watch->target.target, value, 0, size, bytes[0], bytes[1]);
	for (size_t i = 0; i < size; i++)
		if ((bytes[1][i] = bytes[1][i] > BYTE_LAST_SEEN) != 0)
			bytes[0][i] = 0;
	g_byte_array_append(
	    g_byte_array_append(out, bytes[0], size), bytes[1], size);
	return true;
}

/* Appends what identifies the value at a time. Returns false if too large. */
static bool
snapshot(struct watch *watch, uint64_t time, GByteArray *out)
{
	struct target *target = &watch->target.target;
	struct container container;
	struct value value;

	if (!value_when(watch, time, &value, NULL))
		return true;
	if (type_is_reference(value.type))
		value = value_pointee(target, &value);
	if (value.bit_count != 0)
		value =
		    value_of_number(value.type, value_number(target, &value));
	if (!append_bytes(watch, out, &value, type_size(value.type)))
		return false;
	if (!container_of(target, &value, &container) ||
	    container.certainty > BYTE_LAST_SEEN)
		return true;
	return append_bytes(watch, out, &container.first,
	    container.kind == CONTAINER_BITS ?
		(container.length + 7) / 8 :
		container.length * type_size(container.first.type));
}

void
watch_aim(struct watch *watch, uint64_t time)
{
	g_autoptr(GByteArray) unused = g_byte_array_new();

	watch->target.reads = g_array_set_size(watch->ranges, 0);
	snapshot(watch, time, unused);
	watch->target.reads = NULL;
}

bool
watch_may_hit(const struct watch *watch, const struct overview *overview)
{
	for (unsigned i = 0; i < watch->ranges->len; i++) {
		struct memory_range range =
		    g_array_index(watch->ranges, struct memory_range, i);

		if (overview_writes(overview, range.address, range.size) ||
		    ((watch->kind & WATCH_READS) != 0 &&
			overview_reads(overview, range.address, range.size)))
			return true;
	}
	return false;
}

static bool
touches(const struct watch *watch, const struct step *step)
{
	for (unsigned i = 0; i < watch->ranges->len; i++) {
		struct memory_range range =
		    g_array_index(watch->ranges, struct memory_range, i);

		if (ranges_overlap(
			step->address, step->size, range.address, range.size))
			return true;
	}
	return false;
}

static bool
changes_at(struct watch *watch, uint64_t time)
{
	g_autoptr(GByteArray) before = g_byte_array_new();
	g_autoptr(GByteArray) after = g_byte_array_new();

	return !snapshot(watch, time, before) ||
	    !snapshot(watch, time + 1, after) || before->len != after->len ||
	    (before->len != 0 &&
		memcmp(before->data, after->data, after->len) != 0);
}

bool
watch_is_hit(struct watch *watch, struct segment *segment, uint32_t index,
    enum direction direction)
{
	const struct step *step = &segment->steps[index];
	uint64_t time = segment_time(segment, index);

	if ((step->fact < FACT_WRITTEN && step->kind != MT_LOAD) ||
	    !touches(watch, step) || time < watch->first || time > watch->last)
		return false;
	if (step->kind == MT_LOAD)
		return (watch->kind & WATCH_READS) != 0;
	if (watch->expression != NULL || type_is_record(watch->place.type))
		watch_aim(watch, time + (direction == FORWARDS));
	return watch->kind == WATCH_ACCESSES ||
	    (watch->kind == WATCH_CHANGES &&
		(step->fact == FACT_LOST || changes_at(watch, time)));
}

char *
watch_text(struct watch *watch, uint64_t time)
{
	struct value value;

	if (!value_when(watch, time, &value, NULL))
		return g_strdup("<unreadable>");
	return value_text(&watch->target.target, &value,
	    (struct print_style){.names_type = true});
}
