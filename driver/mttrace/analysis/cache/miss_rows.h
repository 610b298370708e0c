/* Adds up the cache model's counts into the rows that were asked for. */
#ifndef ANALYSIS_CACHE_MISS_ROWS_H
#define ANALYSIS_CACHE_MISS_ROWS_H

#include "analysis/cache/miss_counts.h"
#include "state/maps/keyed_records.h"

/* The counts of one site, for one field and one way of reaching it. */
struct miss_record {
	struct record_key key;
	uint32_t site;
	uint32_t own_caller; /* Of foreign code, if needed; else 0. */
	const struct object_field *data; /* With MISS_BY_DATA. */
	const struct context *context;	 /* With a stack or a context. */
	struct miss_counts counts;
};

struct miss_rows *miss_rows_new(const struct mt_program *, unsigned keys);
void miss_rows_add(struct miss_rows *, const struct miss_record *);

/* Frees it, and returns what misses_rows() does. */
GArray *miss_rows_finish(struct miss_rows *);

#endif
