/*
 * The interface that every analysis has, and the runner that drives it.
 *
 * An analysis turns events into an answer. It does not read options and it does
 * not print: a command makes it, runs it, and shows what it then holds. Its
 * structure begins with a struct analysis, which says what kinds of event and
 * what parts of the replay state it needs. Several analyses can share one pass
 * over the traces, and they then share one state.
 *
 * The simplest analysis has only take(). It is given every event in the order
 * of the run, a span at a time, with the state as it was at that moment. Other
 * threads decode the trace meanwhile, and any of them may be the one to call
 * take(), but never two at once.
 *
 * An analysis that can do most of its work without knowing the past also has
 * scan(). The runner cuts the run into slices, and threads scan different
 * slices at the same time, each into a `part` of its own. A scan has no state.
 * It counts what it can, and picks the few events that it cannot settle alone.
 * The slices are then merged in the order of the run: take() is given the
 * picked events, with the state, and merge() is given the part. For example,
 * the cache model runs each part through an empty cache and picks its misses,
 * some of which the real cache then finds to be hits.
 *
 * The slices are the same for every --jobs. Where spans and parts end is not,
 * so the answer must not depend on that, nor on the time of a batch.
 */
#ifndef ANALYSIS_ANALYSIS_H
#define ANALYSIS_ANALYSIS_H

#include "input/session.h"
#include "line_filter.h"
#include "state/state.h"

struct analysis;

/* Any of these may be NULL, but scan() needs new_part(). */
struct analysis_methods {
	/*
	 * The span may also hold kinds of event that were not asked for. For an
	 * analysis that needs the state, the runner cuts spans so that one
	 * state holds for all their events: only the first may open a frame or
	 * a block, and only the last may close one.
	 */
	void (*take)(struct analysis *, const struct span *, struct state *);

	/*
	 * These surround the events of each process that has any. At the end,
	 * the state still has the frames and blocks that were left open.
	 */
	void (*begin_process)(struct analysis *, const struct mt_process *);
	void (*end_process)(struct analysis *, struct state *);

	/* A running program has added sites. No scan is in progress. */
	void (*add_sites)(struct analysis *);

	/* Changes only the part. Calls pick_event() on `picks`, if on any. */
	void (*scan)(void *part, const struct span *, uint64_t *picks);
	/* A part serves one slice at a time, and a slice is of one process. */
	void *(*new_part)(const struct analysis *);
	/* Follows the slice's take(), and readies the part for reuse. */
	void (*merge)(struct analysis *, void *part);
	/* Adds any counts that merge() has left in the part, and frees it. */
	void (*end_part)(struct analysis *, void *part);

	/* Counts accesses that were dropped as repeats: see `repeat_shift`. */
	void (*add_repeats)(struct analysis *, uint32_t site, uint64_t count);
};

struct analysis {
	const struct analysis_methods *methods;
	unsigned events;   /* A set of MT_WANT(). */
	unsigned state;	   /* A set of enum state_part. */
	size_t frame_size; /* Bytes of its own that it wants in each frame. */
	/*
	 * Its take() is given whole spans, and calls state_before() and
	 * state_after() itself, which is quicker. No other analysis of the pass
	 * may need the state.
	 */
	bool moves_state;
	/* Before a --window it wants every event, and not only the state. */
	bool needs_past;
	bool needs_warming; /* It wants the events shortly before one. */
	/*
	 * These let the reader drop accesses, if no other analysis or filter
	 * needs them. A shift that is not 0 is for mt_drop_repeats(), and a
	 * filter that is not NULL for mt_filter_lines().
	 */
	unsigned repeat_shift;
	uint64_t repeat_mask;
	const struct line_filter *line_filter;
	/* If this is not 0, its parts are merged after so many events. */
	size_t part_events;
	/*
	 * The state gets an MT_ALLOC, MT_FREE or MT_REGION only if its scan
	 * picks it. No other analysis of the pass may need the state.
	 */
	bool picks_blocks;
	bool is_done; /* It sets this when it needs no more events. */
	/* The runner sets these. The map is NULL without STATE_OBJECTS. */
	size_t frame_offset;
	const struct object_map *objects;
};

/*
 * Makes one pass over the session for the analyses, whose list ends in NULL.
 * The objects and contexts that they were shown last until session_close().
 */
void analyses_run(struct session *, struct analysis *const *);

static inline void
analysis_run(struct session *session, struct analysis *analysis)
{
	analyses_run(session, (struct analysis *[]){analysis, NULL});
}

/* The analysis's own bytes in the nth frame. A new frame's are not zeroed. */
static inline void *
analysis_frame(
    const struct analysis *analysis, const struct stack *stack, size_t n)
{
	return frame_data(stack, n, analysis->frame_offset);
}

/* `picks` has a bit for each event of a span, from the lowest of each word. */
static inline void
pick_event(uint64_t *picks, size_t index)
{
	picks[index / 64] |= UINT64_C(1) << index % 64;
}

#endif
