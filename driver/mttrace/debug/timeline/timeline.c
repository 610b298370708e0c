#include "debug/timeline/timeline.h"

#include <string.h>

#include "base/message.h"
#include "debug/timeline/slices.h"

/* A key is the number of a slice, from 1, above that of a segment in it. */
#define SEGMENT_BITS 18
#define SEGMENT_MASK ((UINT64_C(1) << SEGMENT_BITS) - 1)

struct timeline *
timeline_new(struct mt_reader *reader, const struct mt_process *process,
    const struct symbols *symbols)
{
	struct timeline *timeline = g_new0(struct timeline, 1);

	replay_init(&timeline->replay, mt_program(reader), process, symbols);
	timeline->slices = slices_new(&timeline->replay, reader);
	if ((timeline->finder = mt_cursor(reader)) == NULL)
		out_of_memory();
	return timeline;
}

void
timeline_free(struct timeline *timeline)
{
	for (size_t i = 0; i < SEGMENTS_CACHED; i++)
		g_clear_pointer(&timeline->cached[i], segment_release);
	slices_free(timeline->slices);
	mt_close(timeline->finder);
	replay_clear(&timeline->replay);
	g_free(timeline);
}

void
timeline_read_ahead(
    struct timeline *timeline, unsigned jobs, enum direction direction)
{
	slices_read_ahead(timeline->slices, jobs, direction == BACKWARDS);
}

/* Slice 0 and those past the last are empty. */
static size_t
segment_count(struct timeline *timeline, uint64_t slice)
{
	return slice - 1 < slices_count(timeline->slices) ?
	    slices_segments(timeline->slices, slice - 1)->len :
	    0;
}

static bool
is_key(struct timeline *timeline, uint64_t key)
{
	return (key & SEGMENT_MASK) <
	    segment_count(timeline, key >> SEGMENT_BITS);
}

static const struct segment_entry *
entry_of(struct timeline *timeline, uint64_t key)
{
	return &g_array_index(
	    slices_segments(timeline->slices, (key >> SEGMENT_BITS) - 1),
	    struct segment_entry, key & SEGMENT_MASK);
}

const struct summary *
timeline_summary(struct timeline *timeline, uint64_t key)
{
	return &entry_of(timeline, key)->summary;
}

/* A walk through the segments, which may pass over slices short of `limit`. */
struct walk {
	enum direction direction;
	uint64_t limit; /* A key. */
	bool (*may_match)(
	    void *context, const struct overview *); /* Or NULL. */
	void *context;
	bool can_be_interrupted;
};

static bool
is_ruled_out(const struct walk *walk, const struct outline *outline)
{
	if (outline == NULL)
		return false;
	struct overview overview = overview_of_outline(outline);

	return !walk->may_match(walk->context, &overview);
}

static bool
passes_over(struct timeline *timeline, const struct walk *walk, uint64_t slice)
{
	uint64_t limit = walk->limit >> SEGMENT_BITS;

	if (walk->may_match == NULL ||
	    (walk->can_be_interrupted && timeline->is_interrupted) ||
	    (walk->direction == FORWARDS ? slice >= limit : slice <= limit))
		return false;
	if (!is_ruled_out(walk,
		slices_stretch_outline(timeline->slices, slice - 1,
		    walk->direction == BACKWARDS)) &&
	    !is_ruled_out(walk, slices_outline(timeline->slices, slice - 1)))
		return false;
	timeline->slices_passed++;
	return true;
}

/* Goes to the key of the next segment. Returns false if there is none. */
static bool
advance(struct timeline *timeline, uint64_t *key, const struct walk *walk)
{
	enum direction direction = walk->direction;
	uint64_t last = slices_count(timeline->slices);
	uint64_t slice = MIN(*key >> SEGMENT_BITS, last + 1);
	uint64_t count = segment_count(timeline, slice);
	uint64_t number = MIN(*key & SEGMENT_MASK, count) + direction;

	while (number >= count) {
		slice += direction;
		if (slice - 1 >= last)
			return false;
		count = passes_over(timeline, walk, slice) ?
		    0 :
		    segment_count(timeline, slice);
		number = direction == FORWARDS ? 0 : count - 1;
	}
	*key = slice << SEGMENT_BITS | number;
	return true;
}

struct range_test {
	outline_test *test;
	uint64_t address, size;
};

static bool
passes_test(void *context, const struct overview *overview)
{
	const struct range_test *range = context;

	return range->test(overview->outline, range->address, range->size);
}

bool
timeline_go_back(struct timeline *timeline, uint64_t *key, uint64_t least,
    outline_test *test, uint64_t address, uint64_t size)
{
	struct range_test range = {test, address, size};

	return advance(timeline, key,
	    &(struct walk){BACKWARDS, least, passes_test, &range, false});
}

struct segment *
timeline_segment(struct timeline *timeline, uint64_t time)
{
	struct segment **cached = timeline->cached, *segment;
	uint64_t key = time >> INDEX_BITS;
	size_t n = 0;

	while (n < SEGMENTS_CACHED - 1 && cached[n] != NULL &&
	    cached[n]->key != key)
		n++;
	if ((segment = cached[n]) == NULL || segment->key != key) {
		g_clear_pointer(&cached[n], segment_release);
		segment =
		    slices_load(timeline->slices, entry_of(timeline, key));
		segment->key = key;
	}
	memmove(cached + 1, cached, n * sizeof(*cached));
	return g_rc_box_acquire(cached[0] = segment);
}

struct occurrence
segment_occurrence(const struct segment *segment, uint32_t index)
{
	const struct step *step = &segment->steps[index];

	return (struct occurrence){segment_time(segment, index), *step,
	    *segment_frame(segment, step->frame)};
}

struct occurrence
timeline_at(struct timeline *timeline, uint64_t time)
{
	g_autoptr(held_segment) segment = timeline_segment(timeline, time);

	return segment_occurrence(
	    segment, MIN(time & INDEX_MASK, segment->count - 1));
}

static bool
search_segment(struct timeline *timeline, const struct search *search,
    uint64_t key, struct occurrence *found)
{
	uint64_t start = key << INDEX_BITS;
	g_autoptr(held_segment) segment = timeline_segment(timeline, start);
	uint32_t first = MAX(search->from, start) - start;
	uint32_t end = MIN(search->to - start, segment->count);

	for (uint32_t n = first; n < end; n++) {
		uint32_t index =
		    search->direction == FORWARDS ? n : end - 1 - (n - first);

		if (search->matches(search->context, segment, index)) {
			*found = segment_occurrence(segment, index);
			return true;
		}
	}
	return false;
}

bool
timeline_search(struct timeline *timeline, const struct search *search,
    struct occurrence *found)
{
	uint64_t first = search->from >> INDEX_BITS;
	uint64_t last = (search->to - 1) >> INDEX_BITS;
	uint64_t key = search->direction == FORWARDS ? first : last;
	struct walk walk = {search->direction,
	    search->direction == FORWARDS ? last : first, search->may_match,
	    search->context, true};
	bool has_key = search->from < search->to &&
	    (is_key(timeline, key) || advance(timeline, &key, &walk));

	while (has_key && key >= first && key <= last &&
	    !timeline->is_interrupted) {
		struct overview overview =
		    overview_of_summary(timeline_summary(timeline, key));

		if ((search->may_match == NULL ||
			search->may_match(search->context, &overview)) &&
		    search_segment(timeline, search, key, found))
			return true;
		has_key = key != walk.limit && advance(timeline, &key, &walk);
	}
	return false;
}

/* A moment's own event may be of a kind that segments leave out. */
static bool
find_next_id(struct timeline *timeline, struct mt_moment *moment)
{
	struct mt_moment end = {.process = timeline->replay.process->index + 1};
	const struct mt_batch *batch;

	mt_seek(timeline->finder, SEGMENT_KINDS & ~MT_WANT_OPEN_FRAMES, moment,
	    &end);
	if (mt_next(timeline->finder, &batch) != 1)
		return false;
	*moment = mt_moment_of(batch, batch->events);
	return true;
}

static bool
has_id(void *id, struct segment *segment, uint32_t index)
{
	return segment->steps[index].id == *(uint64_t *)id;
}

bool
timeline_find(
    struct timeline *timeline, const struct mt_moment *wanted, uint64_t *time)
{
	struct mt_moment moment = *wanted;
	struct occurrence found;

	if (!find_next_id(timeline, &moment))
		return false;
	uint64_t key = (slices_find(timeline->slices, &moment) + 1)
	    << SEGMENT_BITS;

	while (is_key(timeline, key + 1) &&
	    mt_compare(&entry_of(timeline, key + 1)->from, &moment) <= 0)
		key++;
	if (!timeline_search(timeline,
		&(struct search){FORWARDS, key << INDEX_BITS,
		    (key + 1) << INDEX_BITS, NULL, has_id, &moment.id},
		&found))
		return false;
	*time = found.time;
	return true;
}
