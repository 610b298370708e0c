/*
 * What the checks have worked out about each site, when its function was first
 * entered.
 *
 * Most events need nothing but their bytes' states. To find that out quickly, a
 * site has a few bits of traits in a dense table, and a frame has the traits
 * that matter in it. In the same way, a site has a mask of the values that it
 * uses, and a frame has a mask of the uninitialised values that it holds.
 */
#ifndef ANALYSIS_CHECK_SITE_FACTS_H
#define ANALYSIS_CHECK_SITE_FACTS_H

#include "analysis/check/finding.h"

/* A frame has the bounds of its arguments, and of some blocks that it got. */
#define BOUND_SLOTS (MT_BOUND_ARGUMENTS + 4)
#define NO_SLOT UINT8_MAX

/* The lowest traits are the slots of the bounds that a site uses or sets. */
#define TRAIT_OF_SLOT(slot) (1u << (slot))
#define TRAITS_OF_SLOTS (TRAIT_OF_SLOT(BOUND_SLOTS) - 1)

/* What the others mean depends on the kind of site. */
enum site_trait {
	ACCESS_WALKS = 1 << BOUND_SLOTS,
	ACCESS_MAKES_RUNS = ACCESS_WALKS << 1, /* See struct store_run. */
	ACCESS_IS_BOUNDED = ACCESS_WALKS << 2,
	ACCESS_COPIES = ACCESS_WALKS << 3,
	ACCESS_NEEDS_ALL_CHECKS = ACCESS_WALKS << 4,
	ACCESS_CANNOT_RACE = ACCESS_WALKS << 5,

	CALL_HAS_BOUNDS = ACCESS_WALKS, /* They are the events before it. */
	/* It has gone to untraced code that may write or synchronise. */
	CALL_WAS_UNTRACED = ACCESS_CANNOT_RACE,
	CALL_IS_HARMLESS = ACCESS_MAKES_RUNS, /* Its callee has no traits. */

	/* The function has its facts, and is neither opaque nor malloc(). */
	ENTRY_IS_ORDINARY = ACCESS_WALKS,

	/* It only waits for the access or the call that follows it. */
	BOUND_IS_ORDINARY = ACCESS_WALKS
};

/* These matter in every frame. */
#define COMMON_TRAITS (ACCESS_CANNOT_RACE - ACCESS_WALKS)

_Static_assert(ACCESS_CANNOT_RACE <= UINT16_MAX, "there are too many slots");

/* What a site does with its bytes, if it is not a plain load or store. */
enum access_role {
	ROLE_PLAIN,
	ROLE_INSPECTS, /* It need not depend on all of them. */
	ROLE_SCANS,    /* Each decides whether it goes on. */
	ROLE_COMPARES, /* The first does. */
	ROLE_OUTPUTS,
	ROLE_COPIES_FROM,
	ROLE_COPIES_TO,
	ROLE_UPDATES,	  /* An atomic operation that both reads and writes. */
	ROLE_MAY_WRITE,	  /* A compare-and-exchange. */
	ROLE_THREAD_LOCAL /* The MT_REGION of such a variable. */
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
	bool is_handed_on; /* Its value is stored, passed or merged as it is. */
	uint8_t order;	   /* enum mt_order. */
	uint8_t diagnoses; /* How many times a fault here was looked into. */
	/* Of a call: the entry site of its owner, if it names its callee. */
	uint32_t direct_from;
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
	uint16_t *traits; /* By site, as are the next two. */
	uint64_t *values;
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
	return UINT64_C(1) << ((key >> 2) + key % 4 * 17) % 64;
}

#endif
