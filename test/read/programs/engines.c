/*
 * usage: engines TRACE...
 *
 * Checks that machine code gives what the interpreter does, whether paths are
 * compiled at once or late. It compares events, ids, values and tallies, and
 * the misses of a cache from which repeats are dropped, the call stacks of
 * events when empty frames are, and the accesses to some lines when the rest
 * are. Prints how many of each were dropped, which only machine code does.
 */
#include <err.h>
#include <inttypes.h>
#include <mttrace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "line_filter.h"

enum { LINE_SHIFT = 5, SETS = 8, WAYS = 2, STREAMS = 256, DEPTH = 1024 };

static const char *path;
static uint64_t dropped_in_all, entries_dropped, unwanted_dropped;

static uint64_t
mix(uint64_t hash, uint64_t value)
{
	return ((hash << 5 | hash >> 59) ^ value) * 0x9e3779b97f4a7c15;
}

static uint64_t
mix_value(uint64_t hash, const struct mt_value *value)
{
	for (size_t i = 0; i < value->size; i++)
		hash = mix(hash, value->bytes[i]);
	return hash;
}

static uint64_t
mix_event(
    uint64_t hash, const struct mt_batch *batch, const struct mt_event *event)
{
	struct mt_value value;

	hash = mix(mix(mix(hash, event->address), event->size), batch->stream);
	hash = mix(hash, (uint64_t)event->site << 32 | event->caller);
	hash = mix(hash, event->kind << 16 | event->flags << 8 | event->code);
	hash =
	    mix(hash, mt_pc(batch, event) + mt_local_address(batch, event, 0));
	if (mt_result(batch, event, &value))
		hash = mix_value(hash, &value);
	for (size_t n = 0; mt_operand(batch, event, n, &value); n++)
		hash = mix_value(hash, &value);
	return hash;
}

static uint64_t
hash_events(struct mt_reader *reader, unsigned wanted)
{
	const struct mt_batch *batch;
	uint64_t hash = 0;

	mt_start(reader, wanted);
	while (mt_next(reader, &batch) == 1)
		for (size_t i = 0; i < batch->count; i++) {
			hash = mix_event(hash, batch, &batch->events[i]);
			if ((wanted & MT_WANT_IDS) != 0)
				hash = mix(hash,
				    mt_event_id(batch, &batch->events[i]));
		}
	return hash;
}

static uint64_t
mix_counts(uint64_t hash, struct mt_reader *reader, uint64_t *counts)
{
	for (size_t i = 0; i < mt_program(reader)->site_count; i++)
		hash = mix(hash, counts[i]);
	free(counts);
	return hash;
}

static uint64_t
hash_tally(struct mt_reader *reader, unsigned thread)
{
	uint64_t *counts = calloc(mt_program(reader)->site_count, 8);
	bool is_counted = mt_tally_between(reader, thread, NULL, NULL, counts);

	return mix_counts(is_counted, reader, counts);
}

/* Returns a hash of the lines that miss. A long access touches only its end. */
static uint64_t
touch(uint64_t hash, uint64_t sets[SETS][WAYS], const struct mt_event *event)
{
	uint64_t last = (event->address + event->size - 1) >> LINE_SHIFT;
	uint64_t count =
	    ((event->address % (1 << LINE_SHIFT) + event->size - 1) >>
		LINE_SHIFT) +
	    1;

	for (uint64_t i = count < SETS * WAYS ? count : SETS * WAYS;
	    i-- != 0;) {
		uint64_t *set = sets[(last - i) % SETS],
			 tag = ~((last - i) << LINE_SHIFT);

		if (set[0] == tag)
			continue;
		if (set[1] != tag)
			hash = mix(hash, tag + event->site);
		set[1] = set[0];
		set[0] = tag;
	}
	return hash;
}

static uint64_t
hash_misses(struct mt_reader *reader, unsigned wanted)
{
	uint64_t *counts = calloc(mt_program(reader)->site_count, 8);
	uint64_t sets[SETS][WAYS] = {{0}}, hash = 0, kept = 0;
	const struct mt_batch *batch;

	mt_drop_repeats(reader, LINE_SHIFT, SETS - 1, counts);
	mt_start(reader, wanted);
	while (mt_next(reader, &batch) == 1)
		for (size_t i = 0; i < batch->count; i++, kept++) {
			const struct mt_event *event = &batch->events[i];

			counts[event->site]++;
			if (event->kind <= MT_STORE && event->size != 0)
				hash = touch(hash, sets, event);
		}
	mt_drop_repeats(reader, 0, 0, NULL);
	for (size_t i = 0; i < mt_program(reader)->site_count; i++)
		dropped_in_all += counts[i];
	dropped_in_all -= kept;
	return mix_counts(hash, reader, counts);
}

/* Returns a hash of each event but those of frames, with its call stack. */
static uint64_t
hash_stacks_once(struct mt_reader *reader, unsigned wanted, uint64_t *entries)
{
	static uint64_t stacks[STREAMS][DEPTH];
	size_t depths[STREAMS] = {0};
	const struct mt_batch *batch;
	uint64_t hash = 0;

	mt_start(reader, wanted | MT_WANT_STACK);
	while (mt_next(reader, &batch) == 1)
		for (size_t i = 0; i < batch->count; i++) {
			const struct mt_event *event = &batch->events[i];
			uint64_t *stack = stacks[batch->stream % STREAMS];
			size_t *depth = &depths[batch->stream % STREAMS];
			uint64_t here =
			    mix_event(*depth != 0 ? stack[*depth % DEPTH] : 0,
				batch, event);

			if (event->kind == MT_ENTER || event->kind == MT_PUSH) {
				stack[++*depth % DEPTH] = here;
				++*entries;
			} else if ((MT_WANT(event->kind) & MT_WANT_STACK) !=
			    0) {
				--*depth;
			} else {
				hash = mix(hash, here);
			}
		}
	return hash;
}

static uint64_t
hash_stacks(struct mt_reader *reader, unsigned wanted)
{
	uint64_t all = 0, kept = 0;
	uint64_t hash = hash_stacks_once(reader, wanted, &all);

	mt_drop_empty_frames(reader, true);
	hash = mix(hash, hash_stacks_once(reader, wanted, &kept));
	entries_dropped += all - kept;
	return hash;
}

static bool
is_unwanted(const struct line_filter *filter, const struct mt_event *event)
{
	uint64_t last = event->address + event->size - 1;

	return event->kind <= MT_STORE && event->size <= 1 << LINE_SHIFT &&
	    !filter->is_wanted[(event->address >> LINE_SHIFT) %
		LINE_FILTER_SIZE] &&
	    !filter->is_wanted[(last >> LINE_SHIFT) % LINE_FILTER_SIZE];
}

static uint64_t
hash_wanted_lines(struct mt_reader *reader, unsigned wanted)
{
	static struct line_filter filter = {.shift = LINE_SHIFT};
	const struct mt_batch *batch;
	uint64_t hash = 0;

	for (size_t n = 0; n < LINE_FILTER_SIZE; n += 5)
		filter.is_wanted[n] = true;
	mt_start(reader, wanted);
	while (mt_next(reader, &batch) == 1)
		unwanted_dropped += batch->count;
	mt_filter_lines(reader, &filter);
	mt_start(reader, wanted);
	for (; mt_next(reader, &batch) == 1; unwanted_dropped -= batch->count)
		for (size_t i = 0; i < batch->count; i++)
			if (!is_unwanted(&filter, &batch->events[i]))
				hash =
				    mix_event(hash, batch, &batch->events[i]);
	return hash;
}

static uint64_t
run(uint64_t (*way)(struct mt_reader *, unsigned), unsigned argument,
    const char *runs)
{
	struct mt_reader *reader = mt_open();
	uint64_t hash;

	setenv("MTTRACE_JIT", runs, 1);
	if (!mt_add(reader, path))
		errx(2, "%s", mt_error(reader));
	hash = way(reader, argument);
	mt_close(reader);
	return hash;
}

static void
compare(const char *what, uint64_t (*way)(struct mt_reader *, unsigned),
    unsigned argument)
{
	uint64_t expected = run(way, argument, "0");

	if (run(way, argument, "1") != expected ||
	    run(way, argument, "17") != expected)
		errx(1, "%s: %s differ (%#x)", path, what, argument);
}

int
main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		path = argv[i];
		compare("events", hash_events, MT_WANT_KNOWN);
		compare("ids", hash_events, MT_WANT_KNOWN | MT_WANT_IDS);
		compare("events", hash_events,
		    MT_WANT(MT_STORE) | MT_WANT(MT_LEAVE) | MT_WANT_IDS);
		compare("stacks", hash_stacks, MT_WANT(MT_ALLOC));
		compare("tallies", hash_tally, 0);
		compare(
		    "misses", hash_misses, MT_WANT_ACCESSES | MT_WANT_STACK);
		compare("wanted lines", hash_wanted_lines,
		    MT_WANT_ACCESSES | MT_WANT_STACK);
	}
	printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", dropped_in_all,
	    entries_dropped, unwanted_dropped);
	return 0;
}
