/*
 * The past accesses to each word of the program's memory. Two fit in half of
 * a cache line, and any more go in a list.
 */
#ifndef ANALYSIS_CHECK_THREADS_WORD_HISTORIES_H
#define ANALYSIS_CHECK_THREADS_WORD_HISTORIES_H

#include <stdint.h>

#include "analysis/check/record_pool.h"

#define RACE_WORD 8

enum access_flag {
	ACCESS_WRITES = 1 << 0,
	ACCESS_ATOMIC = 1 << 1,
	ACCESS_UNORDERED = 1 << 2, /* Its thread had `follows_untraced`. */
	ACCESS_CALLER = 1 << 3,	   /* Its `path` is only the site of a call. */
	ACCESS_LIST = 1 << 4	   /* It stands for a list of accesses. */
};

struct past_access {
	union {
		struct {
			uint32_t site, path;
		};
		struct access_list *list;
	};
	uint32_t epoch;
	uint16_t slot;
	uint8_t bytes; /* A bit for each of the word's; 0 if this is unused. */
	uint8_t flags;
};

struct access_list {
	uint32_t count, capacity;
	struct past_access all[];
};

struct word_history {
	struct past_access accesses[2];
};

#define HISTORY_PAGE_WORDS 512
#define RECENT_HISTORY_PAGES 16384

struct word_histories {
	struct history_page {
		uint64_t number;
		struct word_history *words;
	} recent[RECENT_HISTORY_PAGES];
	GHashTable *pages;	 /* Their words, by number. */
	struct record_pool pool; /* Of pages. */
};

struct word_histories *word_histories_new(void);
void word_histories_free(struct word_histories *);

/* Returns the words of a page, or NULL if none of them has been asked for. */
struct word_history *word_histories_find(
    struct word_histories *, uint64_t page);

/* Finds or makes a page. Only word_history_at() calls this. */
struct word_history *word_histories_load(
    struct word_histories *, uint64_t page);

static inline struct word_history *
word_history_at(struct word_histories *histories, uint64_t word)
{
	uint64_t number = word / HISTORY_PAGE_WORDS;
	const struct history_page *page =
	    &histories->recent[number % RECENT_HISTORY_PAGES];

	return (G_LIKELY(page->number == number) ?
		       page->words :
		       word_histories_load(histories, number)) +
	    word % HISTORY_PAGE_WORDS;
}

/* For a prefetch. It is some other word's history unless its page is recent. */
static inline const struct word_history *
word_history_guess(const struct word_histories *histories, uint64_t word)
{
	return histories
		   ->recent[word / HISTORY_PAGE_WORDS % RECENT_HISTORY_PAGES]
		   .words +
	    word % HISTORY_PAGE_WORDS;
}

static inline void
word_history_clear(struct word_history *history)
{
	if (history->accesses[1].flags & ACCESS_LIST)
		g_free(history->accesses[1].list);
	*history = (struct word_history){0};
}

#endif
