/*
 * The run of one process, as events that can be reached and searched in either
 * direction. A time names an event. Later events have greater times, but times
 * are not consecutive, and one past a segment's last means "after that event".
 */
#ifndef DEBUG_TIMELINE_H
#define DEBUG_TIMELINE_H

#include <signal.h>

#include "debug/timeline/overview.h"

#define SEGMENTS_CACHED 12

enum direction { BACKWARDS = -1, FORWARDS = 1 };

struct timeline {
	struct replay replay;
	struct slices *slices;
	struct mt_reader *finder;
	struct segment *cached[SEGMENTS_CACHED]; /* The latest used is first. */
	uint64_t slices_passed; /* How often an outline has ruled one out. */
	/* A signal handler may set this, to make searches give up. */
	volatile sig_atomic_t is_interrupted;
};

/* A copy of an event, which lasts. */
struct occurrence {
	uint64_t time;
	struct step step;
	struct activation frame;
};

struct search {
	enum direction direction;
	/* It looks at the times from `from` up to, and not including, `to`. */
	uint64_t from, to;
	/* False if no event that the overview covers can match; or NULL. */
	bool (*may_match)(void *context, const struct overview *);
	bool (*matches)(void *context, struct segment *, uint32_t index);
	void *context;
};

struct timeline *timeline_new(
    struct mt_reader *, const struct mt_process *, const struct symbols *);
void timeline_free(struct timeline *);

/* Has the whole run summarised in the background, from one of its ends. */
void timeline_read_ahead(struct timeline *, unsigned jobs, enum direction);

/* The segment that has a time. The caller releases it. */
struct segment *timeline_segment(struct timeline *, uint64_t time);
const struct summary *timeline_summary(struct timeline *, uint64_t key);

/* Asks an outline about a range of memory, as outline_touches() does. */
typedef bool outline_test(
    const struct outline *, uint64_t address, uint64_t size);

/*
 * Goes to the key of an earlier segment. It may pass over those after `least`
 * whose outlines fail the test. Returns false if there is none.
 */
bool timeline_go_back(struct timeline *, uint64_t *key, uint64_t least,
    outline_test *, uint64_t address, uint64_t size);

/* Finds the first match, or going backwards the last. */
bool timeline_search(
    struct timeline *, const struct search *, struct occurrence *);

struct occurrence timeline_at(struct timeline *, uint64_t time);
struct occurrence segment_occurrence(const struct segment *, uint32_t index);

/* Finds the first event that is no earlier than a moment of the process. */
bool timeline_find(struct timeline *, const struct mt_moment *, uint64_t *time);

#endif
