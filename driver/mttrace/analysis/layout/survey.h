/* Finds and ranks the structures that a run accessed, and their members. */
#ifndef ANALYSIS_LAYOUT_SURVEY_H
#define ANALYSIS_LAYOUT_SURVEY_H

#include "analysis/cache/misses.h"
#include "analysis/cache/sharing/contention.h"
#include "analysis/layout/structure.h"

/* It counts only the accesses whose code has the type, or one around it. */
struct surveyed_type {
	const struct mt_type *type;
	uint64_t misses, accesses, contended_accesses;
	struct surveyed_member {
		uint64_t misses, accesses;
		bool is_contended;
	} members[];
};

/*
 * Returns struct surveyed_type, for each structure that was accessed: those
 * with most misses and contention first. Free with g_ptr_array_unref().
 */
GPtrArray *survey_types(const struct mt_program *, const struct misses *,
    const struct contentions *);

#endif
