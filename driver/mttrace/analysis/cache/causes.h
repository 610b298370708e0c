/*
 * Says why a level of cache missed. A fully associative level of the same size
 * is given the same addresses: a miss that it shares is for want of capacity,
 * and one that it avoids is a conflict between lines of one set.
 */
#ifndef ANALYSIS_CACHE_CAUSES_H
#define ANALYSIS_CACHE_CAUSES_H

#include "analysis/cache/level.h"

enum miss_cause {
	CAUSE_FIRST_TOUCH,
	CAUSE_CAPACITY,
	CAUSE_CONFLICT,
	CAUSE_INVALIDATION, /* Another thread wrote to the line. */
	CAUSE_COUNT
};

struct causes *causes_new(const struct cache_geometry *);
void causes_free(struct causes *);

/* Follows every touch of the level. Returns its cause, in case it missed. */
enum miss_cause causes_touch(struct causes *, uint64_t address);

/* Notes that another thread has taken a line out of the level. */
void causes_invalidate(struct causes *, uint64_t address);

#endif
