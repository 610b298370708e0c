#include "debug/engine/writers.h"

#include <string.h>

#include "debug/timeline/memory.h"
#include "debug/timeline/objects.h"

#define COMPARED_BYTES_MAX 1024

struct write_search {
	struct timeline *timeline;
	struct memory_range range;
};

static bool
may_write(void *context, const struct overview *overview)
{
	struct memory_range range = ((struct write_search *)context)->range;

	return overview_writes(overview, range.address, range.size);
}

/* Whether bytes that are known at `later` were not the same at `earlier`. */
static bool
changes(const struct write_search *search, uint64_t earlier, uint64_t later)
{
	uint8_t seen[2][2][COMPARED_BYTES_MAX];
	size_t size = MIN(search->range.size, COMPARED_BYTES_MAX);

	for (int i = 0; i < 2; i++)
		memory_read(search->timeline, i == 0 ? earlier : later,
		    search->range.address, size, seen[i][0], seen[i][1]);
	for (size_t i = 0; i < size; i++)
		if (seen[1][1][i] <= BYTE_LAST_SEEN &&
		    (seen[0][1][i] > BYTE_LAST_SEEN ||
			seen[0][0][i] != seen[1][0][i]))
			return true;
	return false;
}

/* Bytes that were only seen after a call count if they differ from before. */
static bool
writes(void *context, struct segment *segment, uint32_t index)
{
	const struct write_search *search = context;
	const struct step *step = &segment->steps[index];

	return step->fact >= FACT_WRITTEN &&
	    ranges_overlap(step->address, step->size, search->range.address,
		search->range.size) &&
	    (step->kind != MT_CONTENTS || step->code != CONTENTS_SEEN ||
		changes(search, segment_time(segment, index),
		    segment_time(segment, index) + 1));
}

static bool
find_before(struct debugger *debugger, const struct occurrence *event,
    enum mt_kind kind, struct occurrence *found)
{
	return frame_find_earlier(debugger->timeline, &event->frame,
	    event->time, step_is_of_kind, kind, found);
}

static bool
is_copy(const struct debugger *debugger, const struct occurrence *access)
{
	return (debugger->symbols->sites[access->step.site].state &
		   ACCESS_COPIES) != 0;
}

static void
describe_store(struct debugger *debugger, struct writer *writer,
    const struct occurrence *store, struct memory_range range)
{
	const char *name = debugger_site(debugger, store->step.site)->name;
	bool is_instruction = strcmp(name, "store") == 0 ||
	    strcmp(name, "atomicrmw") == 0 || strcmp(name, "cmpxchg") == 0;
	uint64_t offset = range.address - store->step.address;

	writer->origin = is_instruction ? ORIGIN_STORED : ORIGIN_LIBRARY;
	writer->callee = is_instruction ? "" : name;
	if (!is_copy(debugger, store) ||
	    !find_before(debugger, store, MT_LOAD, &writer->reading) ||
	    !is_copy(debugger, &writer->reading) ||
	    offset >= writer->reading.step.size)
		return;
	writer->origin = ORIGIN_COPIED;
	writer->source =
	    (struct memory_range){writer->reading.step.address + offset,
		MIN(range.size, writer->reading.step.size - offset)};
}

/*
 * A call may make several stores, and the bytes of all of them come afterwards.
 */
static void
describe_written(
    struct debugger *debugger, struct writer *writer, struct memory_range range)
{
	struct occurrence store = writer->event;

	writer->origin = ORIGIN_LIBRARY;
	for (int tries = 0;
	    tries < 8 && find_before(debugger, &store, MT_STORE, &store);
	    tries++) {
		if (writer->event.step.address - store.step.address <
		    store.step.size) {
			describe_store(debugger, writer, &store, range);
			return;
		}
	}
}

static void
describe_moved(
    struct debugger *debugger, struct writer *writer, struct memory_range range)
{
	struct occurrence block;

	writer->origin = ORIGIN_LIBRARY;
	writer->callee = "realloc";
	if (!find_before(debugger, &writer->event, MT_ALLOC, &block) ||
	    !find_before(debugger, &writer->event, MT_FREE, &writer->reading))
		return;
	uint64_t offset = range.address - block.step.address;
	struct lifetime old = object_at(debugger->timeline,
	    writer->reading.time, writer->reading.step.address);

	writer->origin = offset < old.size ? ORIGIN_COPIED : ORIGIN_ALLOCATED;
	writer->source = (struct memory_range){
	    old.address + offset, MIN(range.size, old.size - offset)};
}

static void
describe_write(
    struct debugger *debugger, struct writer *writer, struct memory_range range)
{
	const struct step *step = &writer->event.step;
	struct occurrence call;
	uint64_t end =
	    MIN(range.address + range.size, step->address + step->size);
	uint64_t start = MAX(range.address, step->address);

	writer->is_partial = end - start < range.size;
	range = (struct memory_range){start, end - start};
	if (step->kind == MT_STORE) {
		describe_store(debugger, writer, &writer->event, range);
	} else if (step->kind == MT_BINDING) {
		writer->origin = ORIGIN_COMPUTED;
	} else if (step->code == CONTENTS_WRITTEN) {
		describe_written(debugger, writer, range);
	} else if (step->code == CONTENTS_MOVED) {
		describe_moved(debugger, writer, range);
	} else if (!find_before(
		       debugger, &writer->event, MT_STATEMENT, &call)) {
		writer->origin = ORIGIN_PASSED;
	} else {
		writer->origin = ORIGIN_UNTRACED;
		if (find_before(debugger, &writer->event, MT_EXTERNAL, &call) &&
		    debugger_site(debugger, call.step.site)->position ==
			debugger_site(debugger, step->site)->position)
			writer->callee =
			    debugger_site(debugger, call.step.site)->name;
	}
}

static bool
has_first_contents(const struct mt_process *process, uint64_t address)
{
	struct mt_state state = mt_state_of(process);

	for (size_t i = 0; i < state.memory_count; i++)
		if (address - state.memory[i].address < state.memory[i].size)
			return true;
	return false;
}

struct writer
writer_find(struct debugger *debugger, struct memory_range range, uint64_t time)
{
	struct timeline *timeline = debugger->timeline;
	struct lifetime object = object_at(timeline, time, range.address);
	struct write_search context = {timeline, range};
	struct writer writer = {.origin = ORIGIN_UNKNOWN, .callee = ""};

	if (timeline_search(timeline,
		&(struct search){BACKWARDS,
		    object.is_resized ? 0 : object.start, time, may_write,
		    writes, &context},
		&writer.event)) {
		describe_write(debugger, &writer, range);
	} else if (object.start != 0) {
		writer.event = timeline_at(timeline, object.start);
		writer.origin = writer.event.step.kind == MT_ALLOC ?
		    ORIGIN_ALLOCATED :
		    ORIGIN_UNWRITTEN;
		if (writer.origin == ORIGIN_ALLOCATED)
			writer.callee =
			    debugger_site(debugger, writer.event.step.site)
				->name;
	} else if (has_first_contents(debugger->process, range.address)) {
		writer.origin = ORIGIN_FIRST_CONTENTS;
	}
	return writer;
}

bool
writer_is_doubtful(struct debugger *debugger, const struct writer *writer,
    struct memory_range range, uint64_t time)
{
	uint8_t bytes[COMPARED_BYTES_MAX], certainties[COMPARED_BYTES_MAX];
	size_t size = MIN(range.size, COMPARED_BYTES_MAX);

	memory_read(
	    debugger->timeline, time, range.address, size, bytes, certainties);
	return memchr(certainties, BYTE_LAST_SEEN, size) != NULL ||
	    (writer->event.step.fact == FACT_WRITTEN &&
		changes(&(struct write_search){debugger->timeline, range},
		    writer->event.time + 1, time) &&
		!writer->is_partial);
}
