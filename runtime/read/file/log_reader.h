/* A stream's log, one chunk at a time. */
#ifndef READ_FEED_H
#define READ_FEED_H

#include "abi.h"
#include "file/unpacker.h"

/* As far as a step can read from the start of its group. */
#define FEED_PADDING (ABI_SLACK + (PLAN_LANES_MAX + 2) * sizeof(uint64_t))

struct feed {
	struct trace *trace;
	const struct piece *next, *last; /* `last` is just past its pieces. */
	uint32_t sequence;
	byte_vector log;
	/* FEED_PADDING zeros follow `end`. */
	const uint8_t *at, *whole, *end;
	bool reads_ahead; /* Unpacks the next chunk while this one is read. */
	struct unpacking ahead;
};

enum feed_result { FEED_ENDED, FEED_CONTINUES, FEED_SKIPPED };

/* Loads the next chunk that is intact. `shared` is working space. */
enum feed_result feed_advance(struct feed *, struct unpacking *shared);

void feed_clear(struct feed *);

#endif
