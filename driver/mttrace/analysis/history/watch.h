/* Watchpoints after the fact: all that happened to some ranges of addresses. */
#ifndef ANALYSIS_HISTORY_WATCH_H
#define ANALYSIS_HISTORY_WATCH_H

#include "analysis/analysis.h"
#include "analysis/history/known_bytes.h"
#include "state/snapshot.h"

enum entry_role {
	ENTRY_PLAIN,	 /* A store, an allocation, a free or a gap. */
	ENTRY_UNTRACED,	 /* A load of a value that no traced store left. */
	ENTRY_READ,	 /* The load that the history leads up to. */
	ENTRY_UNORDERED, /* Another thread's, at about the time of that. */
	ENTRY_FAULT,	 /* Where the process died. */
	ENTRY_ERROR,	 /* The memory error that led to that. */
	ENTRY_CONTEXT,	 /* An event that explains the error. */
	ENTRY_BLOCKED	 /* Where another thread was waiting. */
};

struct entry {
	enum entry_role role;
	struct snapshot at;
};

/* The latest of each, whether or not it passed the filters. */
struct outcome {
	struct snapshot write, allocation, release, untraced, gap;
};

/* It starts as zeros, but for the members that say what to watch. */
struct watch {
	/*
	 * A watch has one of two forms. The first has a range for each process,
	 * or NULL for none, and calls tell() with each entry that passes the
	 * filters.
	 */
	const struct address_range *const *ranges;
	const struct mt_moment *before; /* NULL for the whole run. */
	void (*tell)(void *listener, const struct entry *);
	void *listener;

	/*
	 * The second has one range, and the event at which its history ends.
	 * The pass adds that event's object. It keeps the entries since the
	 * range was last allocated, with at most `max_stores` stores.
	 */
	struct address_range range;
	struct snapshot end;
	uint64_t next_time; /* That its thread logged after it. */
	size_t max_stores;
	GQueue entries; /* Of struct entry. */
	uint64_t dropped;

	struct outcome outcome;

	/* The pass's own. */
	int64_t *writers; /* By process; NULL without values. */
	struct shadow shadow;
	uint64_t local, ordinal;
	size_t unordered;
	bool has_ended, is_done;
};

#endif
