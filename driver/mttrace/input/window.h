/*
 * Works out which intervals of the run a pass must read: those that --window
 * selects, and before them whatever the pass needs in order to understand them.
 */
#ifndef INPUT_WINDOW_H
#define INPUT_WINDOW_H

#include <glib.h>

#include "input/request.h"
#include "mttrace.h"

/*
 * These go with the kinds that a pass wants. Each asks for some unselected
 * events before a window. The frames that are open at its start always come.
 */
#define WANT_PAST_OBJECTS \
	MT_WANT(MT_CALL)	/* Those that make and end objects. */
#define WANT_WARMING (1u << 27) /* All in the last WARMING_BYTES of log. */
#define WANT_PAST (1u << 28)	/* All of them. */

#define WARMING_BYTES (8 << 20)

struct interval {
	struct mt_moment from, to;
	unsigned wanted; /* For mt_seek(). */
	bool is_selected;
};

/* The intervals that a request selects, in order. It fails on a bad name. */
GArray *window_find(const struct request *, struct mt_reader *);

/* The parts of a window's intervals that are between two moments. */
GArray *window_within(
    const GArray *window, struct mt_moment from, struct mt_moment to);

/*
 * The intervals to read for a window. `past_kinds` are wanted from the start of
 * the run. Free each of these arrays with g_array_unref().
 */
GArray *window_plan(const GArray *window, struct mt_reader *, unsigned wanted,
    unsigned past_kinds);

/* Cuts intervals into slices, which can be read at the same time. */
struct slicer {
	struct mt_reader *reader;
	const GArray *intervals;
	int64_t bytes; /* Of log, in a slice. */
	size_t next;   /* The interval being cut. It and the rest start at 0. */
	struct mt_moment cut;
	bool has_cut;
};

/*
 * Returns false at the end. A slice is of one process. The slices do not depend
 * on --jobs, so neither does anything that is computed from them.
 */
bool slicer_next(struct slicer *, struct interval *slice);

#endif
