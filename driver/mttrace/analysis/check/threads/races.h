/*
 * Data races. Each word of memory keeps every access that a later one could
 * still race with, however long ago it was made.
 */
#ifndef ANALYSIS_CHECK_THREADS_RACES_H
#define ANALYSIS_CHECK_THREADS_RACES_H

#include "analysis/check/checker.h"
#include "analysis/check/threads/happens_before.h"
#include "analysis/check/threads/word_histories.h"

#define RECENT_WORDS 4096

/* The bits of a recent word that say which of its bytes are yet to be used. */
#define NOT_READ(bytes) (bytes)
#define NOT_WRITTEN(bytes) ((bytes) << RACE_WORD)
#define USE_BITS (2 * RACE_WORD)

/* The bits of an entry that are 0, once its tag is taken away, for a repeat. */
#define READ_TEST(bytes) (UINT64_MAX << USE_BITS | NOT_READ(bytes))
#define WRITE_TEST(bytes) (UINT64_MAX << USE_BITS | NOT_WRITTEN(bytes))

/*
 * The words that the current thread has used in its current epoch. To use their
 * bytes again in the same way can show no new race, and most accesses do that.
 * An entry has a word's tag, and below that its USE_BITS. The tag includes the
 * generation, so to change that empties the table.
 */
struct recent_words {
	uint64_t generation;
	const struct ordered_thread *thread;
	uint32_t epoch;
	uint64_t entries[RECENT_WORDS];
};

struct races {
	struct checker *checker;
	struct happens_before *order;
	struct word_histories *words;
	GHashTable *pairs; /* The findings, by their two sites. */
	/* The current thread, or NULL while there is nothing to check. */
	struct ordered_thread *thread;
	bool is_active; /* The process has begun to have threads. */
	struct recent_words recent;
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

/* Takes the first `size` bytes of a load or a store that is not atomic. */
void races_take_access(struct races *, const struct mt_event *, uint64_t size);

/* In race_report.c. Adds or counts a finding, unless the race is in doubt. */
void race_report(const struct meeting *, const struct past_access *);

/* Forgets a block's past. A free is first checked, as a write of it all. */
void races_take_block(struct races *, const struct mt_event *, uint64_t size);

/* Only races_follow_epoch() calls this. */
void races_forget_recent(struct races *);

/* Call this before races_is_repeat(), if the epoch may have changed. */
static inline void
races_follow_epoch(struct races *races)
{
	if (G_UNLIKELY(races->recent.thread != races->thread ||
		races->recent.epoch != ordered_epoch(races->thread)))
		races_forget_recent(races);
}

static inline uint64_t
recent_word_tag(const struct recent_words *recent, uint64_t word)
{
	return word / RECENT_WORDS << USE_BITS ^ recent->generation;
}

/* `test` is READ_TEST() or WRITE_TEST() of the bytes of a plain access. */
static inline bool
races_is_repeat(const struct races *races, uint64_t word, uint64_t test)
{
	return ((races->recent.entries[word % RECENT_WORDS] ^
		    recent_word_tag(&races->recent, word)) &
		   test) == 0;
}

/* Takes a plain access to some bytes of one word, which is not a repeat. */
void races_take_word(
    struct races *, const struct mt_event *, uint64_t word, unsigned bytes);

#endif
