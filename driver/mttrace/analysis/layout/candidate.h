/* What is learnt about one structure, and the changes that are tried on it. */
#ifndef ANALYSIS_LAYOUT_CANDIDATE_H
#define ANALYSIS_LAYOUT_CANDIDATE_H

#include "analysis/layout/instances.h"
#include "state/maps/keyed_records.h"

/* So many candidates share a pass, each with a bit in a byte for each site. */
enum { CANDIDATES_IN_A_PASS = 8 };

/* Only so many of the busiest members are followed in sets. */
enum { MEMBER_BITS = 64, NO_BIT = MEMBER_BITS };

enum { PHASES = 16 };

struct member_use {
	uint64_t accesses[2], misses;	/* The first by MT_LOAD and MT_STORE. */
	uint64_t first_byte, last_byte; /* The extremes that were touched. */
	unsigned bit;			/* In a set of members, or NO_BIT. */
	bool is_contended; /* It is falsely shared between threads. */
};

/*
 * A visit is the accesses to one instance in so short a time that its lines
 * stay in the cache. This counts the visits that used one set of members.
 */
struct visit_kind {
	struct record_key key;
	uint64_t members;
	uint64_t count, missed; /* All of them, and those that had a miss. */
};

enum trial_kind { TRIAL_ORDER, TRIAL_SPLIT, TRIAL_ALIGN };

struct trial {
	enum trial_kind kind;
	struct arrangement *arrangement;
	uint64_t alignment; /* For TRIAL_ALIGN. */
	uint64_t misses;    /* The whole run's, in L1. */
};

struct candidate {
	struct structure *structure;
	struct instances *instances;
	struct member_use *members;
	uint64_t misses;
	struct keyed_records *visits; /* Of struct visit_kind. */
	/* The visits that missed, by where in a line the instance began. */
	uint64_t phases[PHASES];
	uint64_t visits_by_home[IN_OTHER + 1];

	/* The instances that have blocks of their own. */
	GPtrArray *blocks; /* For each process, a set of addresses or NULL. */
	uint64_t block_size;

	GArray *trials; /* Of struct trial. */
};

/* The candidates of one pass. */
struct candidate_set {
	struct candidate *candidates[CANDIDATES_IN_A_PASS];
	unsigned count;
	uint8_t *by_site; /* The candidates that a site was seen to access. */
};

#endif
