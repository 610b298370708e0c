/*
 * What the checks have worked out about each site, when its function was first
 * entered.
 *
 * Most events concern nothing that is being followed. To find that out quickly,
 * a site has a mask of what it depends on, and a frame has a mask of what it is
 * following. Only an event whose two masks meet takes the slow path.
 */
#ifndef ANALYSIS_CHECK_SITE_FACTS_H
#define ANALYSIS_CHECK_SITE_FACTS_H

#include "analysis/check/finding.h"

/* A frame's bounds: those of its arguments, then of blocks that it was given.
 */
#define BOUND_SLOTS (MT_BOUND_ARGUMENTS + 4)
#define NO_SLOT UINT8_MAX

#define VALUE_BITS 48
#define MASK_OF_VALUES ((UINT64_C(1) << VALUE_BITS) - 1)
#define MASK_OF_SLOT(slot) (UINT64_C(1) << (VALUE_BITS + (slot)))
#define MASK_ALWAYS (UINT64_C(1) << 63)
#define MASK_RACE_FREE (UINT64_C(1) << 62) /* Only sites have this. */

_Static_assert(MASK_OF_SLOT(BOUND_SLOTS) <= MASK_RACE_FREE, "too many slots");

/* What an access does with the bytes, if it is not a plain load or store. */
enum access_role {
	ROLE_PLAIN,
	ROLE_INSPECTS, /* It need not depend on all of them. */
	ROLE_SCANS,    /* Each decides whether it goes on. */
	ROLE_COMPARES, /* The first does. */
	ROLE_OUTPUTS,
	ROLE_COPIES_FROM,
	ROLE_COPIES_TO
};

/* What untraced code may do, beyond what the trace shows. */
enum callee_trait {
	CALLEE_KNOWN = 1 << 0, /* The rest have been worked out. */
	CALLEE_WRITES = 1 << 1,
	CALLEE_SYNCHRONISES = 1 << 2,
	CALLEE_USES_ARGUMENTS = 1 << 3,
	CALLEE_PRINTS_ARGUMENTS = 1 << 4,
	CALLEE_IS_UNNAMED = 1 << 5, /* It may even be a lock function. */
	CALLEE_ENDS_THREAD = 1 << 6,
	CALLEE_SENDS = 1 << 7, /* It may end a wait, but has no sync event. */
	CALLEE_DEFERS_RELEASE = 1 << 8 /* Until its thread exits. */
};

/* The states that a function's locals start with, from the lowest. */
struct frame_pattern {
	const struct mt_process *process; /* Offsets are of one process. */
	int64_t offset;			  /* From the frame's address. */
	uint64_t size;
	uint8_t *bytes; /* NULL if the frame is too large to keep them. */
	bool is_exposed;
};

struct function_facts {
	const struct mt_function *function;
	bool *is_private; /* By local. */
	bool is_opaque;	  /* Its accesses are not all recorded. */
	bool is_main;
	bool is_malloc; /* Or one of its kin, compiled with the program. */
	struct frame_pattern pattern;
};

/* Stores to consecutive addresses, by one site in one call. */
struct store_run {
	uint64_t frame, last;
	uint64_t limit; /* A store that ends past this needs a closer look. */
	bool is_reported;
};

struct site_facts {
	const struct mt_flow *flows;
	uint32_t flow_count;
	uint8_t role;	    /* enum access_role. */
	uint8_t provenance; /* enum mt_provenance. */
	uint8_t base_slot; /* The bound that its address or result must obey. */
	uint8_t own_slot;  /* The bound that it sets. */
	uint16_t callee; /* enum callee_trait, once it has left traced code. */
	uint8_t diagnoses;    /* How many times a fault here was looked into. */
	bool makes_runs;      /* It stores through a moving pointer. */
	bool has_only_bounds; /* Nothing else puts MASK_ALWAYS in its mask. */
	union {
		struct function_facts *function; /* Of an entry. */
		struct finding *finding;	 /* The latest that was here. */
	};
	uint64_t finding_frame;
	/* Its latest access, if it walks. */
	uint64_t walk_frame, walk_address;
	struct store_run run;
};

struct site_table {
	const struct mt_program *program;
	uint64_t *masks;
	struct site_facts *facts;
	GPtrArray *functions;	/* Of struct function_facts. */
	GHashTable *allocators; /* Names of the functions that run a pool. */
	unsigned common_kinds;	/* What all the functions so far record. */
	bool replaces_new;	/* The program has its own operator new. */
	bool frees_from_pools;
	bool has_own_malloc;
};

void site_table_init(
    struct site_table *, const struct mt_program *, size_t capacity);
void site_table_clear(struct site_table *);

/* Works out the facts of a function's sites. */
struct function_facts *site_table_add(
    struct site_table *, const struct mt_function *);

/* Whether code at a site is part of an allocator, or was inlined into one. */
bool site_is_in_allocator(const struct site_table *, uint32_t site);

/* Whether a flow is from the MT_BOUND that directly precedes a call. */
static inline bool
flow_is_from_argument_bound(
    const struct mt_program *program, const struct mt_flow *flow)
{
	return flow->source == MT_FROM_SITE &&
	    program->sites[flow->from]->event_kind == MT_BOUND &&
	    program->sites[flow->from]->code < MT_BOUND_ARGUMENTS;
}

/* Names a value of a frame: a site's result, an argument or a phi. */
static inline uint64_t
value_key(enum mt_flow_source source, uint32_t number)
{
	return (uint64_t)number << 2 | source;
}

static inline uint64_t
mask_of_value(uint64_t key)
{
	return UINT64_C(1) << ((key >> 2) + key % 4 * 17) % VALUE_BITS;
}

#endif
