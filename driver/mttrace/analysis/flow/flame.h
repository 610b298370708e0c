/*
 * The tree of a flame graph. Inlined functions have frames of their own, and
 * direct recursion is folded. The tree's size is bounded: what has no room in
 * it is charged to its caller.
 */
#ifndef ANALYSIS_FLOW_FLAME_H
#define ANALYSIS_FLOW_FLAME_H

#include <glib.h>

#include "analysis/cache/misses.h"

enum flame_unit {
	FLAME_ACCESSES,
	FLAME_NANOSECONDS,
	FLAME_CALLS,
	FLAME_MISSES /* Its weights come only from flame_add_misses(). */
};

struct flame_frame {
	const char *name;
	bool is_library;
	unsigned depth;
	uint64_t weight, own_weight; /* With all that it calls, and without. */
};

/* The first unit that the program recorded. */
enum flame_unit flame_unit(const struct mt_program *);

/* With `folds_library`, calls within library headers get no frames. */
struct flame *flame_new(
    const struct mt_program *, enum flame_unit, bool folds_library);
void flame_free(struct flame *);

/* Saves time by counting only one access in `period`, and scaling that up. */
void flame_sample(struct flame *, uint32_t period);

struct analysis *flame_analysis(struct flame *);

/* Adds the L1 misses of a finished analysis that had MISS_BY_CONTEXT. */
void flame_add_misses(struct flame *, const struct misses *);

/*
 * The frames (struct flame_frame) with at least a share of all the weight. A
 * root comes first, and each is followed by its callees, heaviest first. Call
 * it once, and free the array with g_array_unref().
 */
GArray *flame_frames(struct flame *, double min_share);

#endif
