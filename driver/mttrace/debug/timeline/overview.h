/*
 * What a search may ask about a stretch of the run before it reads the events.
 * The answer comes from a summary or from an outline. "No" is certain, and
 * "yes" means only that it is possible.
 */
#ifndef DEBUG_OVERVIEW_H
#define DEBUG_OVERVIEW_H

#include "debug/timeline/outline.h"
#include "debug/timeline/summary.h"

struct overview {
	const struct summary *summary; /* One of these two is NULL. */
	const struct outline *outline;
	const struct stream_use *streams;
	const uint32_t *statements;
	size_t stream_count, statement_count;
};

struct overview overview_of_summary(const struct summary *);
struct overview overview_of_outline(const struct outline *);

bool overview_reads(const struct overview *, uint64_t address, uint64_t size);
bool overview_writes(const struct overview *, uint64_t address, uint64_t size);

/* Whether the block at an address is freed, or handed to untraced code. */
bool overview_frees(const struct overview *, uint64_t address);

/* Whether any of some sites (uint32_t) is that of a statement that runs. */
bool overview_runs(const struct overview *, const GArray *sites);

/* Whether the stream runs, or returns to, a frame no deeper than `depth`. */
bool overview_reaches(const struct overview *, uint32_t stream, uint32_t depth);
bool overview_has_thread(const struct overview *, uint32_t thread);

/* Whether the stream opens or closes a frame no deeper than `depth`. */
bool overview_unwinds(const struct overview *, uint32_t stream, uint32_t depth);

#endif
