/* The cache model's counts, and the rows that they are reported in. */
#ifndef ANALYSIS_CACHE_MISS_COUNTS_H
#define ANALYSIS_CACHE_MISS_COUNTS_H

#include "analysis/cache/hierarchy.h"
#include "state/state.h"

/* What tells rows apart. */
enum miss_key {
	MISS_BY_LINE = 1 << 0,
	MISS_BY_FUNCTION = 1 << 1,
	MISS_BY_OBJECT = 1 << 2,
	MISS_BY_FIELD = 1 << 3,
	/* As MISS_BY_LINE | MISS_IN_OWN_CODE, but with all the accesses. */
	MISS_BY_CALLER = 1 << 4,
	MISS_BY_STACK = 1 << 5,	  /* Stacks that read the same are one. */
	MISS_BY_CONTEXT = 1 << 6, /* A node of the state's tree, and a site. */
	MISS_BY_SITE = 1 << 7,
	/* Lines and functions are the user's nearest: see
	   state/calls/own_code.h. */
	MISS_IN_OWN_CODE = 1 << 8
};

#define MISS_BY_PLACE (MISS_BY_LINE | MISS_BY_CALLER | MISS_BY_STACK)
#define MISS_BY_CODE (MISS_BY_PLACE | MISS_BY_FUNCTION)
#define MISS_BY_DATA (MISS_BY_OBJECT | MISS_BY_FIELD)
/* Rows with any of these keys have misses, but no count of accesses. */
#define MISS_BY_DETAIL (MISS_BY_DATA | MISS_BY_STACK | MISS_BY_CONTEXT)

/* A row of MISS_BY_STACK is told apart by so many of its innermost lines. */
#define MISS_STACK_LINES 64

/* In lines touched. The last index is MT_LOAD or MT_STORE. */
struct miss_counts {
	uint64_t accesses[2];
	uint64_t misses[CACHE_LEVELS][2];
	/* These are zeros without the extra that they need. */
	uint64_t causes[CACHE_LEVELS][CAUSE_COUNT];
	uint64_t tlb_misses;
};

/* What is not a key is NULL or 0. */
struct miss_row {
	const struct mt_position *position;
	const struct object *object;
	const char *field; /* object_brief(), where none is known. */
	/* With MISS_BY_STACK, these are one of the row's. */
	const struct context *context;
	uint32_t site;
	struct miss_counts counts;
	/* Some misses are in a library's functions, whose accesses it lacks. */
	bool lacks_accesses;
};

static inline uint64_t
miss_count(const struct miss_counts *counts, unsigned level)
{
	return counts->misses[level][MT_LOAD] + counts->misses[level][MT_STORE];
}

#endif
