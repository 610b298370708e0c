/*
 * What is kept of a segment that is not in memory: the last that it says about
 * each byte, and enough to tell whether a search need read it.
 */
#ifndef DEBUG_SUMMARY_H
#define DEBUG_SUMMARY_H

#include "debug/timeline/segment.h"

enum run_flag { RUN_WRITTEN = 1 << 0, RUN_LOST = 1 << 1 };

/* Adjacent bytes. They end where the bytes of the next run begin. */
struct run {
	uint64_t address;
	uint32_t offset;
	/* No span of the summary comes between this and any of its events. */
	uint32_t index : INDEX_BITS;
	uint32_t flags : 8;
};

struct kept_span {
	struct memory_span span;
	uint64_t reach; /* The highest end of it and of those before it. */
};

/* The arrays are sorted, and lie in one block that begins with `runs`. */
struct summary {
	const struct run *runs; /* One more follows the last. */
	const struct kept_span *spans;
	const struct stream_use *streams;
	const uint32_t *statements; /* The sites of those that ran. */
	const uint8_t *bytes;
	uint32_t run_count, span_count, stream_count, statement_count;
	uint32_t handed_index; /* Of its last SPAN_HANDED, or NO_INDEX. */
	size_t size;	       /* Of the block. */
};

/* The segment must be brief. The caller frees `runs` with g_free(). */
struct summary summary_make(const struct segment *);

/* Points the arrays at a copy of the block. */
void summary_move(struct summary *, const void *block);

/* The first run that ends after an address. */
const struct run *summary_first_run(const struct summary *, uint64_t address);

/*
 * Visits the spans that overlap a range. Begin with `previous` as NULL. Returns
 * NULL after the last.
 */
const struct kept_span *summary_next_span(const struct summary *,
    const struct kept_span *previous, uint64_t address, uint64_t size);

bool summary_writes(const struct summary *, uint64_t address, uint64_t size);

static inline uint32_t
run_size(const struct run *run)
{
	return run[1].offset - run->offset;
}

#endif
