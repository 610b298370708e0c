/* Counts the loads and stores of each object, and of each field of it. */
#ifndef ANALYSIS_CACHE_TRAFFIC_H
#define ANALYSIS_CACHE_TRAFFIC_H

#include "analysis/analysis.h"

struct traffic_row {
	const struct object *object;
	const char *field;		/* NULL if unknown. */
	uint64_t accesses[2], bytes[2]; /* By MT_LOAD and MT_STORE. */
};

struct traffic {
	struct analysis analysis;
	const struct object_map *objects; /* It has the counts, or is NULL. */
};

struct traffic *traffic_new(void);
void traffic_free(struct traffic *);

uint64_t traffic_accesses(const struct traffic *);

/*
 * A struct traffic_row for each object, or for each field of each, that was
 * accessed. Free with g_array_unref().
 */
GArray *traffic_rows(const struct traffic *, bool by_field);

#endif
