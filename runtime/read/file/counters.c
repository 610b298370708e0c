#include "file/counters.h"

#include <sys/param.h>

struct counters {
	uint64_t *values;
	uint64_t count;
};

/* The arcs at one block whose counts are not yet known. */
struct junction {
	uint64_t excess; /* What is known to enter, less what leaves. */
	uint32_t unknown;
	uint32_t arcs; /* Their numbers, by exclusive or. */
};

static uint64_t
counters_end(const struct stored_chunk *stored)
{
	return stored->chunk.id + stored->chunk.size / sizeof(uint64_t);
}

static void
add_chunk(const struct trace_file *file, const struct stored_chunk *stored,
    uint64_t *values)
{
	uint64_t part[512];
	uint64_t offset = stored->offset + sizeof(struct chunk);

	for (uint64_t next = stored->chunk.id; next < counters_end(stored);) {
		size_t size = MIN(sizeof(part),
		    (counters_end(stored) - next) * sizeof(part[0]));

		if (trace_file_read(file, offset, part, size) != size)
			return;
		for (size_t i = 0; i < size / sizeof(part[0]); i++)
			values[next++] += part[i];
		offset += size;
	}
}

static struct counters
load_counters(
    struct trace *trace, const struct trace_file *file, struct pool *scratch)
{
	const struct stored_chunk *chunks = trace->counters.items;
	struct counters counters = {NULL, 0};

	for (size_t i = 0; i < trace->counters.count; i++)
		if (counters_end(&chunks[i]) <= COUNTERS_MAX)
			counters.count =
			    MAX(counters.count, counters_end(&chunks[i]));
	counters.values = POOL_NEW(scratch, uint64_t, counters.count);
	for (size_t i = 0; i < trace->counters.count; i++)
		if (counters_end(&chunks[i]) <= COUNTERS_MAX)
			add_chunk(file, &chunks[i], counters.values);
		else
			trace_note_damage(trace);
	return counters;
}

/* Two images may share counters, so each is cleared as it is read. */
static uint64_t
take_counter(struct counters counters, uint64_t number)
{
	uint64_t value = 0;

	if (number < counters.count) {
		value = counters.values[number];
		counters.values[number] = 0;
	}
	return value;
}

/* A process that ended between two counters can leave a count of -1. */
static void
record_flow(const struct function *function, const struct plan_arc *arc,
    uint64_t flow, struct junction *junctions, uint64_t *counts)
{
	junctions[arc->from].excess -= flow;
	junctions[arc->to].excess += flow;
	if (arc->site != PLAN_NONE && (int64_t)flow > 0)
		counts[function->about.site + arc->site] += flow;
}

static void
toggle_unknown(struct junction *junctions, const struct plan_arc *arc,
    uint32_t number, int change)
{
	junctions[arc->from].unknown += change;
	junctions[arc->from].arcs ^= number;
	junctions[arc->to].unknown += change;
	junctions[arc->to].arcs ^= number;
}

/*
 * As much flows into a block as out of it, so an arc that is its only unknown
 * one can be solved. The unknown arcs form a tree, so some block always has
 * just one.
 */
static void
solve_from(const struct function *function, uint32_t block,
    struct junction *junctions, uint64_t *counts)
{
	while (junctions[block].unknown == 1) {
		uint32_t number = junctions[block].arcs;
		const struct plan_arc *arc = &function->plan.arcs[number];
		uint64_t excess = junctions[block].excess;

		record_flow(function, arc,
		    arc->from == block ? excess : -excess, junctions, counts);
		toggle_unknown(junctions, arc, number, -1);
		block = arc->from == block ? arc->to : arc->from;
	}
}

static void
solve(const struct image *image, struct counters counters, struct pool *scratch,
    uint64_t *counts)
{
	const struct function *function = image->function;
	uint32_t blocks = function->plan.count[PLAN_BLOCKS] + 1;
	struct junction *junctions = POOL_NEW(scratch, struct junction, blocks);

	for (uint32_t i = 0; i < function->plan.count[PLAN_ARCS]; i++) {
		const struct plan_arc *arc = &function->plan.arcs[i];

		if (arc->counter == PLAN_NONE)
			toggle_unknown(junctions, arc, i, 1);
		else
			record_flow(function, arc,
			    take_counter(counters,
				(uint64_t)image->first_counter + arc->counter),
			    junctions, counts);
	}
	for (uint32_t block = 0; block < blocks; block++)
		solve_from(function, block, junctions, counts);
}

void
trace_add_counters(struct trace *trace, const struct trace_file *file,
    struct pool *scratch, uint64_t *counts)
{
	struct counters counters = load_counters(trace, file, scratch);

	for (uint32_t i = 0; i < trace->id_count; i++)
		if (trace->images[i] != NULL &&
		    trace->images[i]->function->plan.count[PLAN_ARCS] != 0)
			solve(trace->images[i], counters, scratch, counts);
	pool_clear(scratch);
}
