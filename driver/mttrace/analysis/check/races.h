/*
 * Data races. Each word of memory keeps every access that a later one could
 * still race with, however long ago it was made.
 */
#ifndef ANALYSIS_CHECK_RACES_H
#define ANALYSIS_CHECK_RACES_H

#include "analysis/check/checker.h"
#include "analysis/locks/happens_before.h"

#define RACE_WORD 8

enum access_flag {
	ACCESS_WRITES = 1 << 0,
	ACCESS_ATOMIC = 1 << 1,
	ACCESS_UNORDERED = 1 << 2, /* Its thread had `follows_untraced`. */
	ACCESS_CALLER =
	    1 << 3,	     /* Its `path` is a call's site, and no context. */
	ACCESS_LIST = 1 << 4 /* It stands for a list of accesses. */
};

struct past_access {
	union {
		struct {
			uint32_t site, path;
		};
		GArray *list;
	};
	uint32_t epoch;
	uint16_t slot;
	uint8_t bytes; /* A bit for each of the word's; 0 if this is unused. */
	uint8_t flags;
};

struct word_history {
	struct past_access accesses[2];
};

struct races {
	struct checker *checker;
	struct happens_before *order;
	struct shadow_memory *words;
	GHashTable *pages; /* The numbers of the pages that `words` has. */
	GHashTable *pairs; /* The findings, by their two sites. */
	/* The current thread, or NULL while there is nothing to check. */
	struct ordered_thread *thread;
	uint64_t last_page;
	bool is_active; /* The process has begun to have threads. */
};

/* The access that is being checked against one word's past. */
struct meeting {
	struct races *races;
	const struct mt_event *event;
	uint64_t word;
	struct past_access now;
};

struct races *races_new(struct checker *);
void races_free(struct races *);

/* Turns to the thread of the checker's span. */
void races_begin_span(struct races *);

void races_take_sync(struct races *, const struct mt_event *);
void races_call_untraced(struct races *, bool may_lock);

/* `flags` is a set of enum access_flag. */
void races_take_access(
    struct races *, const struct mt_event *, uint64_t size, unsigned flags);

/* In race_report.c. Adds or counts a finding, unless the race is in doubt. */
void race_report(const struct meeting *, const struct past_access *);

/* Forgets a block's past. A free is first checked, as a write of it all. */
void races_take_block(struct races *, const struct mt_event *, uint64_t size);

/* Whether this thread has already made such an access since its last release.
 */
static inline bool
access_repeats(const struct past_access *past, const struct past_access *now)
{
	return past->epoch == now->epoch && past->slot == now->slot &&
	    (now->bytes & ~past->bytes) == 0 &&
	    !(now->flags & ~past->flags & ACCESS_WRITES) &&
	    !(past->flags & ~now->flags & ACCESS_ATOMIC);
}

/* If this is true of a plain access, races_take_access() would do nothing. */
static inline bool
races_is_repeat(const struct races *races, const struct mt_event *event)
{
	unsigned bytes = ((1u << event->size) - 1)
	    << event->address % RACE_WORD;
	const struct word_history *history =
	    shadow_at(races->words, event->address / RACE_WORD);
	struct past_access now = {.epoch = ordered_epoch(races->thread),
	    .slot = races->thread->slot,
	    .bytes = bytes,
	    .flags = event->kind == MT_STORE ? ACCESS_WRITES : 0};

	return bytes <= UINT8_MAX &&
	    (access_repeats(&history->accesses[0], &now) ||
		access_repeats(&history->accesses[1], &now));
}

#endif
