#include "debug/timeline/memory.h"

#include <string.h>

#include "debug/timeline/memory_index.h"
#include "debug/timeline/objects.h"
#include "debug/timeline/sorted.h"

#define READING_SIZE 64

/* Earlier than any event, and later than "nothing has been found". */
#define BEGINNING 1

struct reading {
	uint64_t key; /* In a segment's table of readings. */
	uint64_t address, size;
	uint64_t endings; /* A bit for each byte that may end a string. */
	uint8_t bytes[READING_SIZE], certainties[READING_SIZE];
	uint64_t times[READING_SIZE]; /* Of the event that gave each byte. */
	/* When it may last have changed unseen. */
	uint64_t doubts[READING_SIZE];
};

/* What an event says about a range. */
struct report {
	uint64_t address, size, time;
	enum certainty certainty;
	const uint8_t *bytes; /* If NULL, each is `fill`. */
	uint8_t fill;
};

static void
offer(struct reading *reading, struct report report)
{
	for (size_t i = 0; i < reading->size; i++) {
		uint64_t offset = reading->address + i - report.address;

		if (offset >= report.size || report.time <= reading->times[i])
			continue;
		reading->times[i] = report.time;
		reading->certainties[i] = report.certainty;
		reading->bytes[i] =
		    report.bytes != NULL ? report.bytes[offset] : report.fill;
	}
}

static void
doubt(struct reading *reading, uint64_t address, uint64_t size, uint64_t time)
{
	for (size_t i = 0; i < reading->size; i++)
		if (reading->address + i - address < size)
			reading->doubts[i] = MAX(reading->doubts[i], time);
}

static void
offer_span(
    struct reading *reading, const struct memory_span *span, uint64_t key)
{
	struct report report = {span->address, span->size,
	    key << INDEX_BITS | span->index, BYTE_KNOWN, NULL, span->fill};

	if (span->kind == SPAN_FRESH)
		report.certainty = BYTE_UNINITIALISED;
	if (span->kind == SPAN_LOST)
		report.certainty = BYTE_UNKNOWN;
	if (span->kind == SPAN_EXPOSED)
		doubt(reading, span->address, span->size, report.time);
	else if (span->kind != SPAN_KEPT && span->kind != SPAN_HANDED)
		offer(reading, report);
}

/* The time of the oldest of some of its bytes; 0 if any is not yet found. */
static uint64_t
oldest(const struct reading *reading, size_t first, size_t end)
{
	uint64_t time = UINT64_MAX;

	for (size_t i = first; i < end; i++)
		time = MIN(time, reading->times[i]);
	return time;
}

/* Whether every byte is found, once those after a string's end are dropped. */
static bool
settle(struct reading *reading)
{
	for (size_t i = 0; i < reading->size; i++)
		if ((reading->endings >> i & 1) != 0 &&
		    reading->times[i] != 0 &&
		    (reading->bytes[i] == 0 ||
			reading->certainties[i] > BYTE_LAST_SEEN))
			reading->size = i + 1;
	return oldest(reading, 0, reading->size) != 0;
}

static void
apply_doubts(struct reading *reading)
{
	for (size_t i = 0; i < reading->size; i++)
		if (reading->doubts[i] >= reading->times[i])
			reading->certainties[i] =
			    reading->certainties[i] <= BYTE_LAST_SEEN ?
			    BYTE_LAST_SEEN :
			    BYTE_UNKNOWN;
}

static void
offer_first_contents(
    struct reading *reading, const struct mt_process *process, bool is_constant)
{
	struct mt_state state = mt_state_of(process);

	for (size_t i = state.memory_count; i-- > 0;) {
		const struct mt_state_memory *part = &state.memory[i];

		if (part->is_constant == is_constant &&
		    ranges_overlap(part->address, part->size, reading->address,
			reading->size))
			offer(reading,
			    (struct report){part->address, part->size,
				is_constant ? UINT64_MAX : BEGINNING,
				BYTE_KNOWN, part->bytes, 0});
	}
}

static void
offer_summary(
    struct reading *reading, const struct summary *summary, uint64_t key)
{
	const struct run *end = summary->runs + summary->run_count;
	const struct kept_span *kept = NULL;

	for (const struct run *run =
		 summary_first_run(summary, reading->address);
	    run < end &&
	    ranges_overlap(
		run->address, run_size(run), reading->address, reading->size);
	    run++)
		offer(reading,
		    (struct report){run->address, run_size(run),
			key << INDEX_BITS | run->index,
			run->flags & RUN_LOST ? BYTE_UNKNOWN : BYTE_KNOWN,
			summary->bytes + run->offset, 0});
	while ((kept = summary_next_span(
		    summary, kept, reading->address, reading->size)) != NULL)
		offer_span(reading, &kept->span, key);
}

/* Doubts an object if an earlier segment handed it to untraced code. */
static void
doubt_earlier_object(struct timeline *timeline, struct reading *reading,
    uint64_t key, struct lifetime object)
{
	uint64_t last =
	    MAX(oldest(reading, 0, reading->size), object.start) >> INDEX_BITS;

	while (key > last &&
	    timeline_go_back(timeline, &key, last, outline_has_object_event,
		object.address, object.size)) {
		const struct summary *summary = timeline_summary(timeline, key);
		const struct kept_span *kept = NULL;

		while (summary->handed_index != NO_INDEX &&
		    (kept = summary_next_span(
			 summary, kept, object.address, object.size)) != NULL)
			if (kept->span.kind == SPAN_HANDED)
				doubt(reading, object.address, object.size,
				    key << INDEX_BITS | kept->span.index);
	}
}

/* Reads as of the start of a segment. */
static void
read_earlier(struct timeline *timeline, struct reading *reading, uint64_t start)
{
	uint64_t key = start, handed = 0, passed = timeline->slices_passed;

	while (!settle(reading) &&
	    timeline_go_back(timeline, &key, 0, outline_touches,
		reading->address, reading->size)) {
		const struct summary *summary = timeline_summary(timeline, key);

		offer_summary(reading, summary, key);
		if (handed == 0 && summary->handed_index != NO_INDEX)
			handed = key << INDEX_BITS | summary->handed_index;
	}
	/* Any slice that was passed over may have handed the object on. */
	if (timeline->slices_passed != passed)
		handed = start << INDEX_BITS;
	offer_first_contents(reading, timeline->replay.process, false);
	if (handed > oldest(reading, 0, reading->size) &&
	    is_real_memory(reading->address))
		doubt_earlier_object(timeline, reading, start,
		    object_at(timeline, start << INDEX_BITS, reading->address));
	apply_doubts(reading);
}

static struct reading
reading_of(uint64_t address, size_t size)
{
	struct reading reading = {.key = address * READING_SIZE + size - 1,
	    .address = address,
	    .size = size};

	memset(reading.certainties, BYTE_UNKNOWN, size);
	return reading;
}

/*
 * A condition may be tested thousands of times in a segment, so this is kept.
 */
static void
offer_earlier(
    struct timeline *timeline, struct segment *segment, struct reading *reading)
{
	GHashTable *readings = memory_index_of(segment)->readings;
	struct reading *earlier = g_hash_table_lookup(readings, &reading->key);

	if (earlier == NULL || earlier->address != reading->address ||
	    (earlier->size < reading->size && reading->endings == 0)) {
		earlier = g_new(struct reading, 1);
		*earlier = reading_of(reading->address, reading->size);
		for (size_t i = 0; i < reading->size; i++)
			if (reading->times[i] == 0)
				earlier->endings |=
				    reading->endings & UINT64_C(1) << i;
		read_earlier(timeline, earlier, segment->key);
		g_hash_table_add(readings, earlier);
	}
	reading->size = MIN(reading->size, earlier->size);
	for (size_t i = 0; i < reading->size; i++) {
		if (reading->times[i] != 0)
			continue;
		reading->times[i] = BEGINNING;
		reading->bytes[i] = earlier->bytes[i];
		reading->certainties[i] = earlier->certainties[i];
	}
}

static struct report
report_of(const struct segment *segment, uint32_t index)
{
	const struct step *step = &segment->steps[index];
	struct report report = {step->address, step->size,
	    segment_time(segment, index),
	    step->fact == FACT_FRESH ? BYTE_UNINITIALISED : BYTE_UNKNOWN, NULL,
	    0};

	if (step->fact == FACT_READ || step->fact == FACT_WRITTEN) {
		report.certainty = BYTE_KNOWN;
		report.bytes = step_bytes(segment, step);
	}
	return report;
}

/* The end of the bytes from `at` on that are in one word. */
static size_t
word_end(const struct reading *reading, size_t at)
{
	return MIN(reading->size,
	    at + WORD_SIZE - (reading->address + at) % WORD_SIZE);
}

static void
offer_steps(struct segment *segment, struct reading *reading, uint32_t before)
{
	for (size_t at = 0, end; at < reading->size; at = end) {
		struct candidates found =
		    memory_index_find(segment, reading->address + at, before);

		end = word_end(reading, at);
		while (found.split > found.first &&
		    segment_time(segment, found.split[-1]) >
			oldest(reading, at, end)) {
			uint32_t index = *--found.split;
			const struct step *step = &segment->steps[index];

			if (ranges_overlap(step->address, step->size,
				reading->address, reading->size))
				offer(reading, report_of(segment, index));
		}
	}
}

static void
offer_spans(struct timeline *timeline, struct segment *segment,
    struct reading *reading, uint64_t time)
{
	const struct memory_span *spans =
	    (struct memory_span *)segment->spans->data;
	uint64_t floor = oldest(reading, 0, reading->size);
	struct lifetime object = {0};
	size_t low = 0, high = segment->spans->len;

	while (low < high) {
		if (segment_time(segment, spans[(low + high) / 2].index) < time)
			low = (low + high) / 2 + 1;
		else
			high = (low + high) / 2;
	}
	while (low > 0 && segment_time(segment, spans[low - 1].index) > floor) {
		const struct memory_span *span = &spans[--low];

		if (span->kind == SPAN_HANDED &&
		    is_real_memory(reading->address)) {
			if (object.size == 0)
				object =
				    object_at(timeline, time, reading->address);
			if (span->address - object.address < object.size)
				doubt(reading, object.address, object.size,
				    segment_time(segment, span->index));
		} else if (ranges_overlap(span->address, span->size,
			       reading->address, reading->size)) {
			offer_span(reading, span, segment->key);
			floor = oldest(reading, 0, reading->size);
		}
	}
}

/* Whether untraced code ran at any index from `first` up to `end`. */
static bool
ran_unseen(const struct segment *segment, uint32_t first, uint32_t end)
{
	const uint32_t *all = (const uint32_t *)segment->unseen->data;

	if (all == NULL)
		return false;
	const uint32_t *next =
	    sorted_split(all, all + segment->unseen->len, first);

	return next < all + segment->unseen->len && *next < end;
}

/* Whether a write that is too large for the index lies between two indexes. */
static bool
is_rewritten(const struct segment *segment, uint64_t address, uint32_t first,
    uint32_t end)
{
	for (unsigned i = 0; i < segment->spans->len; i++) {
		const struct memory_span *span =
		    &g_array_index(segment->spans, struct memory_span, i);

		if (span->index >= first && span->index < end &&
		    span->kind <= SPAN_LOST &&
		    address - span->address < span->size)
			return true;
	}
	return false;
}

/*
 * If the next event about a byte is a load, and no untraced code runs first,
 * the load has its value. If the load differs from what is known, untraced code
 * has changed the byte, or is about to.
 */
static void
look_ahead(
    struct segment *segment, struct reading *reading, size_t i, uint32_t now)
{
	uint64_t address = reading->address + i;
	struct candidates found = memory_index_find(segment, address, now);
	const uint32_t *next = found.split;

	while (next < found.end &&
	    address - segment->steps[*next].address >=
		segment->steps[*next].size)
		next++;
	if (next == found.end || segment->steps[*next].fact != FACT_READ)
		return;
	const struct step *load = &segment->steps[*next];
	uint8_t loaded = step_bytes(segment, load)[address - load->address];
	bool is_known = reading->certainties[i] == BYTE_KNOWN;

	if ((is_known && loaded == reading->bytes[i]) ||
	    is_rewritten(segment, address, now, *next))
		return;
	if (!ran_unseen(segment, now, *next)) {
		reading->bytes[i] = loaded;
		reading->certainties[i] = BYTE_KNOWN;
	} else if (is_known &&
	    (reading->times[i] == BEGINNING ||
		ran_unseen(
		    segment, (reading->times[i] & INDEX_MASK) + 1, now))) {
		reading->certainties[i] = BYTE_LAST_SEEN;
	}
}

static void
read_part(struct timeline *timeline, struct segment *segment,
    struct reading *reading, uint64_t time)
{
	offer_first_contents(reading, timeline->replay.process, true);
	if (settle(reading))
		return;
	offer_steps(segment, reading, time & INDEX_MASK);
	offer_spans(timeline, segment, reading, time);
	if (!settle(reading))
		offer_earlier(timeline, segment, reading);
	apply_doubts(reading);
	for (size_t i = 0; i < reading->size; i++)
		if (reading->certainties[i] != BYTE_UNINITIALISED)
			look_ahead(segment, reading, i, time & INDEX_MASK);
}

void
memory_read(struct timeline *timeline, uint64_t time, uint64_t address,
    size_t size, uint8_t *bytes, uint8_t *certainties)
{
	g_autoptr(held_segment) segment = timeline_segment(timeline, time);

	for (size_t done = 0; done < size; done += READING_SIZE) {
		struct reading reading =
		    reading_of(address + done, MIN(size - done, READING_SIZE));

		read_part(timeline, segment, &reading, time);
		memcpy(bytes + done, reading.bytes, reading.size);
		memcpy(certainties + done, reading.certainties, reading.size);
	}
}

size_t
memory_read_string(struct timeline *timeline, uint64_t time, uint64_t address,
    size_t size, uint8_t *bytes, uint8_t *certainties)
{
	g_autoptr(held_segment) segment = timeline_segment(timeline, time);
	struct reading reading = reading_of(address, MIN(size, READING_SIZE));

	reading.endings = UINT64_MAX;
	read_part(timeline, segment, &reading, time);
	memcpy(bytes, reading.bytes, reading.size);
	memcpy(certainties, reading.certainties, reading.size);
	return reading.size;
}
