/* Finds what gave some memory the value that it has at a time. */
#ifndef DEBUG_WRITERS_H
#define DEBUG_WRITERS_H

#include "debug/engine/debugger.h"

enum origin {
	ORIGIN_STORED,
	ORIGIN_COPIED,
	ORIGIN_LIBRARY,	 /* A library function wrote it. */
	ORIGIN_UNTRACED, /* It had changed when untraced code returned. */
	ORIGIN_COMPUTED, /* By optimised code, into a register. */
	ORIGIN_ALLOCATED,
	ORIGIN_UNWRITTEN, /* It is a local that has not been written. */
	ORIGIN_FIRST_CONTENTS,
	ORIGIN_UNKNOWN,
	/* These three are of values that are not in memory. */
	ORIGIN_PASSED,
	ORIGIN_RETURNED,
	ORIGIN_RETURNED_UNTRACED
};

struct writer {
	enum origin origin;
	struct occurrence event; /* Its time is 0 if there is none. */
	const char *callee;	 /* The library function, or "". */
	bool is_partial;	 /* It wrote only some of the bytes. */
	/* Of a copy: the event that read the bytes, and where they were. */
	struct occurrence reading;
	struct memory_range source;
};

struct writer writer_find(
    struct debugger *, struct memory_range, uint64_t time);

/* Whether the bytes may have changed, unseen, between the write and `time`. */
bool writer_is_doubtful(struct debugger *, const struct writer *,
    struct memory_range, uint64_t time);

#endif
