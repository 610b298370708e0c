/*
 * Spares a cache model most accesses. A class is a group of a level's sets, and
 * to touch the line that its class touched last is a hit that changes nothing.
 */
#ifndef ANALYSIS_CACHE_REPEAT_FILTER_H
#define ANALYSIS_CACHE_REPEAT_FILTER_H

#include "analysis/cache/level.h"
#include "mttrace.h"

#define SIEVE_CLASSES 128

struct sieve {
	uint64_t *touched;  /* By site: lines, whether or not they are kept. */
	struct touch *next; /* Where it puts those that it keeps. */

	unsigned shift;
	uint64_t class_mask;
	uint64_t last_lines[SIEVE_CLASSES];
};

/* Needed at first, and on turning to another cache. */
void sieve_reset(struct sieve *, const struct cache_geometry *);

/*
 * Keeps at most two touches for each event from `first`. Returns where it
 * stopped: at `end`, or at an access that is longer than a line.
 */
size_t sieve_run(
    struct sieve *, const struct mt_event *, size_t first, size_t end);

/* Takes one line of such an access. */
void sieve_touch(struct sieve *, struct touch);

#endif
