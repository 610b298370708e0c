/* Finds, cheaply, the cache lines that threads might contend for. */
#ifndef ANALYSIS_CACHE_SUSPECTS_H
#define ANALYSIS_CACHE_SUSPECTS_H

#include "analysis/analysis.h"

struct suspects {
	struct analysis analysis;
	const struct mt_program *program;
	unsigned shift;
	struct shadow_memory *usage; /* Of the process that is being read. */

	bool has_threads;    /* Some process had more than one. */
	bool has_accesses;   /* Some access passed the filters. */
	GArray **by_process; /* Line numbers, or NULL if there are none. */
	size_t count;	     /* In all processes. */
};

/* Lines have 2^shift bytes. */
struct suspects *suspects_new(const struct mt_program *, unsigned shift);
void suspects_free(struct suspects *);

#endif
