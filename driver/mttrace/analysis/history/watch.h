/* A watchpoint after the fact: all that happened to a range of addresses. */
#ifndef ANALYSIS_HISTORY_WATCH_H
#define ANALYSIS_HISTORY_WATCH_H

#include "base/address_range.h"
#include "state/event_cursor.h"

/* What a cursor must read to serve a watch. */
#define WATCH_WANTS (MT_WANT_ACCESSES | MT_WANT(MT_GAP) | MT_WANT(MT_SIGNAL))

enum entry_role {
	ENTRY_PLAIN,	 /* A store, an allocation, a free or a gap. */
	ENTRY_UNTRACED,	 /* A load of a value that no traced store left. */
	ENTRY_READ,	 /* The load that the history leads up to. */
	ENTRY_UNORDERED, /* Another thread's, at about the time of that. */
	ENTRY_FAULT	 /* Where the process died. */
};

struct entry {
	enum entry_role role;
	struct snapshot at;
};

struct watch {
	/*
	 * Either the ranges, by process, in which NULL stands for none; or
	 * one range and the event at which its history ends.
	 */
	const struct address_range *const *ranges;
	struct address_range range;
	const struct snapshot *end;

	/* Is given each entry that passes the filters, in order. */
	void (*tell)(void *listener, const struct entry *);
	void *listener;
};

/* The latest of each, whether or not it passed the filters. */
struct outcome {
	struct snapshot write, allocation, release, untraced, gap;
};

void watch_run(const struct watch *, struct cursor *, struct outcome *);

#endif
