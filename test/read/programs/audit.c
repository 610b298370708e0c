/*
 * usage: audit TRACE
 *
 * Checks that all ways of reading a trace agree, and that frames nest. Prints
 * the number of events and of gaps, and a hash that leaves addresses out.
 */
#include <err.h>
#include <inttypes.h>
#include <mttrace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "event_kinds.h"

#define STREAMS 16
#define DEPTH 4096

struct digest {
	uint64_t by_kind[MT_CALL], without_addresses;
	uint64_t events, gaps;
};

static const struct mt_program *program;

static uint64_t
mix(uint64_t hash, uint64_t value)
{
	return ((hash << 5 | hash >> 59) ^ value) * 0x9e3779b97f4a7c15;
}

static void
check_nesting(const struct mt_batch *batch, const struct mt_event *event)
{
	static const struct mt_function *stacks[STREAMS][DEPTH];
	static size_t depths[STREAMS];
	const struct mt_function *owner = program->sites[event->site]->owner;
	const struct mt_function **stack = stacks[batch->stream % STREAMS];
	size_t *depth = &depths[batch->stream % STREAMS];

	if (event->kind == MT_ENTER || event->kind == MT_PUSH)
		stack[(*depth)++ % DEPTH] = owner;
	if (owner != NULL && event->kind != MT_SIGNAL &&
	    (*depth == 0 || stack[(*depth - 1) % DEPTH] != owner))
		errx(1, "a %s of %s is outside its frame",
		    mt_kind_name(event->kind), owner->position->function);
	if (event->kind == MT_LEAVE || event->kind == MT_POP)
		--*depth;
}

static void
add_event(struct digest *digest, const struct mt_event *event)
{
	uint64_t shape =
	    mix(event->site, event->kind <= MT_STORE ? event->size : 0);

	digest->by_kind[event->kind] =
	    mix(mix(digest->by_kind[event->kind], shape), event->address);
	digest->without_addresses = mix(digest->without_addresses, shape);
	digest->events++;
	digest->gaps += event->kind == MT_GAP;
}

static struct digest
read_all(struct mt_reader *reader, unsigned wanted, uint64_t *counts)
{
	struct digest digest = {.events = 0};
	const struct mt_batch *batch;

	mt_start(reader, wanted);
	while (mt_next(reader, &batch) == 1)
		for (size_t i = 0; i < batch->count; i++) {
			const struct mt_event *event = &batch->events[i];

			if (event->kind < MT_CALL)
				add_event(&digest, event);
			if (counts == NULL)
				continue;
			if (event->kind < MT_CALL)
				check_nesting(batch, event);
			counts[event->site] +=
			    kind_has(event->kind, KIND_BY_STEP) ||
			    event->kind == MT_ENTER || event->kind == MT_LEAVE;
		}
	return digest;
}

static void
check_subset(
    struct mt_reader *reader, const struct digest *all, unsigned wanted)
{
	struct digest some = read_all(reader, wanted, NULL);

	for (int kind = 0; kind < MT_CALL; kind++)
		if (some.by_kind[kind] !=
		    ((wanted & MT_WANT(kind)) != 0 ? all->by_kind[kind] : 0))
			errx(1, "%s events differ when kinds %#x are read",
			    mt_kind_name(kind), wanted);
}

static bool
tally_all_kinds(struct mt_reader *reader, uint32_t thread, uint64_t *counts)
{
	return mt_tally_between(reader, thread, NULL, NULL, counts);
}

/* Reads the wanted kinds, and requires that the tally counts just those. */
static struct digest
read_and_tally(struct mt_reader *reader, unsigned wanted,
    bool (*take_tally)(struct mt_reader *, uint32_t, uint64_t *))
{
	uint64_t *counts = calloc(program->site_count, sizeof(*counts));
	uint64_t *tally = calloc(program->site_count, sizeof(*tally));
	struct digest digest = read_all(reader, wanted, counts);

	if (!take_tally(reader, 0, tally) ||
	    memcmp(counts, tally, program->site_count * sizeof(*tally)) != 0)
		errx(1, "the tally differs from the events of %#x", wanted);
	free(counts);
	free(tally);
	return digest;
}

int
main(int argc, char **argv)
{
	struct mt_reader *reader = mt_open();
	struct digest all;

	if (argc != 2 || !mt_add(reader, argv[1]))
		errx(2, "%s", mt_error(reader));
	program = mt_program(reader);
	all = read_and_tally(reader, MT_WANT_KNOWN, tally_all_kinds);
	read_and_tally(reader, MT_WANT_ALL, mt_tally);
	check_subset(reader, &all, MT_WANT(MT_STORE) | MT_WANT(MT_ENTER));
	printf("%" PRIu64 " events, %" PRIu64 " gaps, %016" PRIx64 "\n",
	    all.events, all.gaps, all.without_addresses);
	mt_close(reader);
	return 0;
}
