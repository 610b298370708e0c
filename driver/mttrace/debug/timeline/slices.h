/*
 * Cuts a process's run into slices that can be read independently, and each
 * slice into segments with summaries. Other threads do that in the background,
 * working outwards from where the user is. Before that they outline the whole
 * run, in stretches of several slices. What is needed sooner is made at once.
 */
#ifndef DEBUG_SLICES_H
#define DEBUG_SLICES_H

#include "debug/timeline/outline.h"
#include "debug/timeline/summary.h"

struct segment_entry {
	struct mt_moment from, to;
	struct summary summary;
};

struct slices;

struct slices *slices_new(const struct replay *, struct mt_reader *);
void slices_free(struct slices *);

size_t slices_count(const struct slices *);

/* The slice that a moment is in. */
size_t slices_find(const struct slices *, const struct mt_moment *);

/* The struct segment_entry of slice `n`, if it has any. They never change. */
const GArray *slices_segments(struct slices *, size_t n);

/*
 * The outline of the stretch that has slice `n`, or NULL. A missing one is made
 * only if a walk in the given direction enters the stretch at that slice.
 */
const struct outline *slices_stretch_outline(
    struct slices *, size_t n, bool is_backwards);

/* NULL if the summaries are at hand instead, or outlines have no more room. */
const struct outline *slices_outline(struct slices *, size_t n);

/* Starts the threads, from the first slice or from the last. */
void slices_read_ahead(struct slices *, unsigned jobs, bool is_backwards);

/* Reads a segment, for the caller to release. */
struct segment *slices_load(struct slices *, const struct segment_entry *);

#endif
