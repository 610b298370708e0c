/*
 * Data races. Each word of memory keeps every access that a later one could
 * still race with, however long ago it was made.
 */
#ifndef ANALYSIS_CHECK_RACES_H
#define ANALYSIS_CHECK_RACES_H

#include "analysis/check/checker.h"
#include "analysis/locks/happens_before.h"
#include "analysis/locks/word_histories.h"

struct races {
	struct checker *checker;
	struct happens_before *order;
	struct word_histories *words;
	GHashTable *pairs; /* The findings, by their two sites. */
	/* The current thread, or NULL while there is nothing to check. */
	struct ordered_thread *thread;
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

/* Only races_take_plain() calls this, for an access that is no repeat. */
void races_take_word(struct races *, const struct mt_event *,
    struct word_history *, unsigned bytes);

/* As races_take_access(), for a plain load or store of at most a word's size.
 */
static inline void
races_take_plain(struct races *races, const struct mt_event *event)
{
	unsigned bytes = ((1u << event->size) - 1)
	    << event->address % RACE_WORD;
	struct past_access now = {.epoch = ordered_epoch(races->thread),
	    .slot = races->thread->slot,
	    .bytes = bytes,
	    .flags = event->kind == MT_STORE ? ACCESS_WRITES : 0};

	if (G_UNLIKELY(bytes > UINT8_MAX)) {
		races_take_access(races, event, event->size, now.flags);
		return;
	}
	struct word_history *history =
	    word_history_at(races->words, event->address / RACE_WORD);

	if (!access_repeats(&history->accesses[0], &now) &&
	    !access_repeats(&history->accesses[1], &now))
		races_take_word(races, event, history, bytes);
}

#endif
