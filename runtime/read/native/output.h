/*
 * The machine code of one code cache, and the data that it uses.
 *
 * A traced call is a machine call, with the callee's slots just above the
 * caller's. No struct frame is made for it. The caller leaves the number of its
 * path in its slot 0, from which the frames are rebuilt if the code has to stop
 * inside the call.
 *
 * Code is never changed once it is written. It reaches paths that are compiled
 * later through tables in the data, whose entries at first make it stop.
 */
#ifndef READ_NATIVE_OUTPUT_H
#define READ_NATIVE_OUTPUT_H

#include <stddef.h>

#include "exec/code_cache.h"
#include "native/x86_64.h"

/* RAX, RCX and RDX are scratch. R8 to R12 hold slots within one path. */
#define DATA RBX
#define SLOTS RBP
#define GROUP RSI
#define OUT RDI
#define FULL R13
#define ADDRESS_MASK R14
#define LIMIT R15
#define CALLER RDX /* The site of the call, on entry to a function. */
#define ZEROS XMM1

/* Between two checks of LIMIT and FULL, code goes no further than these. */
#define UNCHECKED_BYTES 1280
#define UNCHECKED_EVENTS 512

/* Why the code stopped. The groups before `group` have been run. */
enum native_stop {
	STOP_RETURNED, /* The frame that it began in has left. */
	STOP_AT_ROUTE, /* The top frame is about to run `route`. */
	STOP_AT_EXIT,  /* The top frame has run `path`, but not its exit. */
	STOP_IN_CALL,  /* It has also made the call that `path` ends with. */
	STOP_AT_ENTRY  /* The last call has no callee yet. */
};

/* The start of the data. */
struct native_state {
	const uint8_t *group, *limit;
	uint64_t *slots, *slots_limit;
	struct mt_event *out, *full;
	uint64_t tail_calls; /* No fewer than led to the top frame. */
	uint64_t ticks, time, horizon;
	uint64_t epoch; /* Of the stream's token. */
	struct clock_rate rate;
	uint64_t id_origin, next_id;
	/* From a quarter of an event's address to the address of its id. */
	uintptr_t ids_bias;
	uint8_t *details;
	uint64_t details_size;
	uint32_t detail;
	uint32_t stop; /* enum native_stop. */
	union {
		struct route *route;
		struct path *path;
	};
	void *stack_pointer;
};

#define STATE(member) at_offset(DATA, offsetof(struct native_state, member))

/* Code that all paths share. */
struct routines {
	label enter; /* void (struct native_state *, const void *code) */
	/* These three take the route or path in RDX. */
	label stop_at_route, stop_at_exit, stop_in_call;
	label stop_at_entry;
	label call_any; /* Enters whichever function is next in the log. */
	/* These set the carry if they pass over a record. */
	label refuse;	  /* It never does. */
	label skip_stamp; /* A TAG_STAMP. */
	label skip_timed; /* Any of RCX bytes, whose ticks are in RAX. */
	label read_inner; /* See inner.h. */
	label skip_restart, skip_entry_restart; /* See restarts.h. */
	/* Forgets RCX bytes at RAX, and changes no other register. */
	label forget_lines;
	label nanoseconds; /* Converts RAX from ticks, and changes RCX. */
	label keep_access; /* See repeats.c. */
	label keep_wanted; /* See wanted_lines.c. */
};

/* What a counter in the data adds to: a path's hits, or else a site's count. */
struct counter {
	uint32_t offset;
	struct path *path;
	uint32_t site;
	int32_t weight;
};

/* All zeros is one that has not been needed yet. */
struct native {
	struct code_cache *cache;
	const uint8_t *executable; /* Another view of the sections' code. */
	struct section hot, warm, cold;
	size_t section_size;
	uint8_t *data;
	uint32_t data_size;
	uint32_t functions;    /* A table with the way into each image. */
	uint32_t lines;	       /* The line that each set touched last. */
	uint32_t wanted_lines; /* A table for the line filter, or 0. */
	struct routines routines;
	VECTOR(struct path *) paths; /* By their numbers. */
	VECTOR(struct counter) counters;
	uint32_t most_slots; /* In the frame of any compiled path. */
	bool is_unavailable;
};

/* Maps the memory. Returns false if machine code cannot be run here. */
bool output_open(struct native *);
void output_close(struct native *);

/* Whether each section, and the data, has room for this many bytes. */
bool output_has_room(const struct native *, size_t size);

/* Returns the offset of some new data, which is zeros. */
uint32_t output_data(struct native *, size_t size);

uint32_t output_table(struct native *, size_t count, label initial);
void output_link(struct native *, uint32_t table, size_t index, label);

/* Returns the offset of a new counter that adds to these. */
uint32_t output_counter(
    struct native *, struct path *, uint32_t site, int weight);

static inline bool
native_wants_ids(const struct native *native)
{
	return (native->cache->wanted & MT_WANT_IDS) != 0;
}

#endif
