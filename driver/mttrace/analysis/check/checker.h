/* What the parts of the memory checks share. Other code includes check.h. */
#ifndef ANALYSIS_CHECK_CHECKER_H
#define ANALYSIS_CHECK_CHECKER_H

#include "analysis/check/byte_states.h"
#include "analysis/check/site_facts.h"
#include "input/session.h"

#define RECENT_STORES 16
#define RECENT_COPIES 64
#define RECENT_CALL_BITS 14

/* The bytes that a pointer is meant for. */
struct bound {
	uint64_t start, size;
	uint32_t site; /* Of its MT_BOUND or MT_ALLOC. */
};

/* Kept beside each frame of the replay state. */
struct frame_checks {
	uint64_t mask; /* See site_facts.h. */
	uint64_t serial;
	struct function_facts *function;
	uint64_t locals;	       /* Where its pattern was put, or 0. */
	uint64_t allocas, allocas_end; /* Where those are, or both 0. */
	size_t first_value;
	/*
	 * The frame's callees inherit this. An allocator such as jemalloc has
	 * races by design, and the events of traced code that plain code has
	 * called cannot be ordered against other threads.
	 */
	bool ignores_races;
	struct bound bounds[BOUND_SLOTS];
};

/* A value that is not initialised, in whole or in part. */
struct unset_value {
	uint64_t key;	/* From value_key(). */
	uint64_t bytes; /* A bit for each that is unset. */
	bool is_whole;
	enum mt_flow_way way;
	const struct mt_block *block; /* Of a phi. */
	struct event_ref read;
	uint64_t address, size; /* What that load read. */
};

struct stream_checks {
	GArray *values; /* Of struct unset_value, outermost frame first. */
	struct bound access, arguments[MT_BOUND_ARGUMENTS];
	struct mt_event copy_source;
	bool is_copy_unset;
	bool calls_malloc; /* Through a pointer. */
	bool is_ending;	   /* It has called pthread_exit() or exit(). */
	bool is_after_gap;
	/* Untraced code may have waited, so its place in the order is unsure.
	 */
	bool is_unordered;
	uint64_t resized_bytes; /* Of a block whose new place is yet to come. */
};

/* A store that left bytes unset. */
struct copy {
	uint64_t to, from, size;
	struct event_ref at;
};

/* A step down the tree of calling contexts. */
struct recent_call {
	const struct context *parent;
	uint32_t site, caller;
	struct context *child;
};

struct checker {
	struct byte_states *states;
	struct site_table sites;
	struct heap *heap;
	struct findings *findings;
	unsigned problems; /* Those that are asked for. */

	/* Of the event that is being checked. */
	struct state *state;
	const struct span *span;
	struct stream_checks *stream;
	struct frame_checks *frame;

	uint64_t serial;
	uint64_t untraced_calls, opaque_calls; /* How many there have been. */
	uint64_t recent_stores[RECENT_STORES];
	size_t store_count, copy_count;
	struct copy recent_copies[RECENT_COPIES];
	struct recent_call recent_calls[1 << RECENT_CALL_BITS];
};

static inline bool
bound_holds(const struct bound *bound, const struct mt_event *access)
{
	uint64_t offset = access->address - bound->start;

	return offset <= bound->size && access->size <= bound->size - offset;
}

static inline const struct mt_site *
checker_site(const struct checker *checker, uint32_t site)
{
	return checker->sites.program->sites[site];
}

/* As state_context(), but quicker for calls that have been seen lately. */
const struct context *checker_context(struct checker *);

static inline struct event_ref
checker_ref(struct checker *checker, const struct mt_event *event)
{
	return (struct event_ref){mt_event_id(checker->span->batch, event),
	    checker_context(checker), event->site,
	    checker->span->batch->thread};
}

/*
 * Begins a finding at an event. Returns false if it is not to be reported, or
 * has only been counted with the last one at its site.
 */
bool checker_begin_finding(struct checker *, const struct mt_event *,
    enum problem, enum cause, struct finding *model);

/* Adds the model. Returns the finding if it is new, and otherwise NULL. */
struct finding *checker_add_finding(
    struct checker *, struct finding_key, const struct finding *model);

/* Sets the model's object and field to those of some bytes, if they are live.
 */
void checker_name(
    struct checker *, struct finding *model, uint64_t address, uint64_t size);

/* Whether an allocator is running, which may touch what the program may not. */
bool checker_is_in_allocator(const struct checker *, const struct mt_event *);

#endif
