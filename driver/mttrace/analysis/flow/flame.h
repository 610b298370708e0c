/*
 * The tree of a flame graph. Inlined functions have frames of their own, and
 * direct recursion is folded. The tree's size is bounded: what has no room in
 * it is charged to its caller.
 */
#ifndef ANALYSIS_FLOW_FLAME_H
#define ANALYSIS_FLOW_FLAME_H

#include <glib.h>

#include "analysis/analysis.h"

enum flame_unit { FLAME_ACCESSES, FLAME_NANOSECONDS, FLAME_CALLS };

struct flame_frame {
	const char *name;
	unsigned depth;
	uint64_t weight; /* With all that it calls. */
};

/* The first that the program recorded. */
enum flame_unit flame_unit(const struct mt_program *);

struct flame *flame_new(const struct mt_program *);
void flame_free(struct flame *);

/* Chooses another unit than flame_unit()'s, before anything is added. */
void flame_weigh(struct flame *, enum flame_unit);

struct analysis *flame_analysis(struct flame *);

/*
 * The frames (struct flame_frame) with at least a share of all the weight. A
 * root comes first, and each is followed by its callees, heaviest first. Call
 * it once, and free the array with g_array_unref().
 */
GArray *flame_frames(struct flame *, double min_share);

#endif
