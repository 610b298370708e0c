/* Cheaply finds the cache lines that threads or processes might contend for. */
#ifndef ANALYSIS_CACHE_SUSPECTS_H
#define ANALYSIS_CACHE_SUSPECTS_H

#include "analysis/analysis.h"
#include "analysis/cache/sharing/shared_mappings.h"

struct suspects {
	struct analysis analysis;
	const struct mt_program *program;
	unsigned shift;
	struct shared_mappings *mappings;   /* Or NULL. */
	const struct mt_process *process;   /* That is being read. */
	struct shadow_memory *usage;	    /* Of its own lines. */
	struct shadow_memory *common_usage; /* Of those in shared mappings. */

	bool has_rivals;     /* There are threads, or mappings to share. */
	bool has_accesses;   /* Some access passed the filters. */
	GArray **by_process; /* Line numbers, or NULL if there are none. */
};

/* Lines have 2^shift bytes. With several processes, this makes a pass. */
struct suspects *suspects_new(struct session *, unsigned shift);
void suspects_free(struct suspects *);

/* The suspects among the common lines, or NULL. Free with g_array_unref(). */
GArray *suspects_in_common(const struct suspects *);

/* A number for a thread that is unlikely to be another process's, and not 0. */
static inline uint32_t
thread_among_processes(const struct mt_process *process, uint32_t thread)
{
	return (process->index << 16 ^ thread) | UINT32_C(1) << 31;
}

#endif
