/* What the parts of the memory checks share. Other code includes check.h. */
#ifndef ANALYSIS_CHECK_CHECKER_H
#define ANALYSIS_CHECK_CHECKER_H

#include "analysis/check/byte_states.h"
#include "analysis/check/site_facts.h"
#include "input/session.h"

#define RECENT_STORES 16
#define RECENT_COPIES 64
#define RECENT_CALL_BITS 14
#define KNOWN_THREAD_LOCALS 16

/* The bytes that a pointer is meant for. */
struct bound {
	uint64_t start, size;
	uint32_t site; /* Of its MT_BOUND or MT_ALLOC. */
};

/* What the checks keep for an open call. */
struct frame_checks {
	uint64_t values; /* For this and `traits`, see site_facts.h. */
	uint16_t traits;
	/*
	 * The frame's callees inherit this. An allocator such as jemalloc has
	 * races by design, and the events of traced code that plain code has
	 * called cannot be ordered against other threads.
	 */
	bool ignores_races;
	bool is_opaque;	  /* As its function is. */
	bool is_ordinary; /* Its exit needs nothing from take_exit(). */
	uint32_t first_value;
	uint32_t site, caller;	 /* Those of its entry. */
	struct context *context; /* NULL until checker_context() needs it. */
	uint64_t serial;
	const struct mt_event *entry;  /* For checker_state(), within a span. */
	uint64_t locals, locals_size;  /* Where its pattern was put, or 0. */
	uint64_t allocas, allocas_end; /* Where those are, or both 0. */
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
	/* The first frame stands for no call, so a depth is an index. */
	struct frame_checks *frames;
	size_t depth, capacity;
	GArray *values; /* Of struct unset_value, outermost frame first. */
	struct bound bounds[MT_BOUND_OF_ACCESS + 1]; /* The latest, by code. */
	/* Some thread-local variables that it has already announced. */
	struct bound thread_locals[KNOWN_THREAD_LOCALS];
	struct mt_event copy_source;
	bool is_copy_unset;
	bool calls_malloc; /* Through a pointer. */
	bool is_ending;	   /* It has called pthread_exit() or exit(). */
	bool is_after_gap;
	/* Untraced code may have waited, so it may be merged too early. */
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

/* An event that is being checked, and is not in the span's batch. */
struct unpacked_event {
	struct mt_event event;
	/* Its id is seldom needed, so it is left at ids[*index]. */
	const uint64_t *ids;
	const uint16_t *index;
	struct mt_moment span_start;
};

struct checker {
	struct byte_states *states;
	struct site_table sites;
	struct heap *heap;
	struct findings *findings;
	unsigned problems; /* Those that are asked for. */

	/* Of the event that is being checked. */
	const struct mt_process *process;
	const struct span *span;
	struct stream_checks *stream;
	struct frame_checks *frame;
	struct state *lagging_state; /* Read it through checker_state(). */
	struct unpacked_event unpacked;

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

/* Only checker_state() calls this. */
void checker_catch_up(struct checker *);

/*
 * The replay state. Most calls return before anything asks about it, so it is
 * given a frame only when it is next needed, or at the end of the span.
 */
static inline struct state *
checker_state(struct checker *checker)
{
	if (checker->lagging_state->stack->depth != checker->stream->depth)
		checker_catch_up(checker);
	return checker->lagging_state;
}

static inline struct object_map *
checker_objects(struct checker *checker)
{
	return checker_state(checker)->objects;
}

/* As state_context(), but quicker for calls that have been seen lately. */
const struct context *checker_context(struct checker *);

static inline uint64_t
unpacked_id(const struct unpacked_event *unpacked)
{
	return unpacked->ids != NULL ? unpacked->ids[*unpacked->index] : 0;
}

static inline struct event_ref
checker_ref(struct checker *checker, const struct mt_event *event)
{
	const struct unpacked_event *unpacked = &checker->unpacked;
	uint64_t id = event == &unpacked->event ?
	    unpacked_id(unpacked) :
	    mt_event_id(checker->span->batch, event);

	return (struct event_ref){id, checker_context(checker), event->site,
	    checker->span->batch->thread};
}

/* As snapshot_take(), of the event that is being checked. */
void checker_snapshot(
    struct checker *, struct snapshot *, const struct mt_event *);

/*
 * Begins a finding at an event. Returns false if it is not to be reported, or
 * has only been counted with the last one at its site.
 */
bool checker_begin_finding(struct checker *, const struct mt_event *,
    enum problem, enum cause, struct finding *model);

/* Adds the model. Returns the finding if it is new, and otherwise NULL. */
struct finding *checker_add_finding(
    struct checker *, struct finding_key, const struct finding *model);

/* Gives the model the object and field of some bytes, if they are live. */
void checker_name(
    struct checker *, struct finding *model, uint64_t address, uint64_t size);

/* Whether an allocator is running, which may touch what the program may not. */
bool checker_is_in_allocator(const struct checker *, const struct mt_event *);

#endif
