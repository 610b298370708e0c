/*
 * A stride prefetcher. It follows the addresses that each site uses. When a
 * site has moved by the same distance twice running, it fetches the line that
 * is that far ahead. The model has no clock, so one line ahead is always in
 * time.
 */
#ifndef ANALYSIS_CACHE_PREFETCHER_H
#define ANALYSIS_CACHE_PREFETCHER_H

#include <stdbool.h>
#include <stdint.h>

enum { PREFETCHER_ENTRIES = 1024, PREFETCHER_MAX_STRIDE = 2048 };

/* It starts as zeros. */
struct prefetcher {
	struct stride {
		uint64_t last, stride; /* In bytes, and modulo 2^64. */
		uint32_t site;
	} by_site[PREFETCHER_ENTRIES];
};

/*
 * Takes the address of an access. Returns true, and sets `*ahead`, if there is
 * something to fetch. Lines have 2^shift bytes.
 */
static inline bool
prefetcher_predict(struct prefetcher *prefetcher, uint32_t site,
    uint64_t address, unsigned shift, uint64_t *ahead)
{
	struct stride *known = &prefetcher->by_site[site % PREFETCHER_ENTRIES];
	uint64_t stride = address - known->last;
	bool is_steady = known->site == site && stride == known->stride &&
	    stride + PREFETCHER_MAX_STRIDE <= 2 * PREFETCHER_MAX_STRIDE;

	if (known->site == site && stride == 0)
		return false;
	*known = (struct stride){address, stride, site};
	*ahead = address + stride;
	return is_steady && *ahead >> shift != address >> shift;
}

#endif
