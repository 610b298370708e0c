/*
 * Data races. Each word of memory keeps every access that a later one could
 * still race with, however long ago it was made.
 */
#ifndef ANALYSIS_CHECK_RACES_H
#define ANALYSIS_CHECK_RACES_H

#include "analysis/check/checker.h"
#include "analysis/check/happens_before.h"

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

struct races *races_new(struct checker *);
void races_free(struct races *);

/* Turns to the thread of the checker's span. */
void races_begin_span(struct races *);

void races_take_sync(struct races *, const struct mt_event *);
void races_call_untraced(struct races *);

/* `flags` is a set of enum access_flag. */
void races_take_access(
    struct races *, const struct mt_event *, uint64_t size, unsigned flags);

/* Forgets a block's past. A free is first checked, as a write of it all. */
void races_take_block(struct races *, const struct mt_event *, uint64_t size);

#endif
