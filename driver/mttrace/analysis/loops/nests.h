/*
 * Follows each stream into, around and out of loops, and counts their turns.
 *
 * A clock ticks whenever any loop begins a turn. The time at which something
 * was stored therefore tells which turn of each running loop it belongs to.
 */
#ifndef LOOPS_NESTS_H
#define LOOPS_NESTS_H

#include <glib.h>

#include "mttrace.h"

/* One loop of the compiled code. */
struct loop {
	const struct mt_loop *about;
	struct loop *parent;
	uint64_t entries;
	/* Without the last test of one tested at its top. */
	uint64_t iterations;
	uint64_t repeats;      /* Turns after the first of each entry. */
	uint64_t fewest, most; /* Iterations of one entry. */
};

/* A loop that has been entered and not yet left. */
struct running_loop {
	struct loop *loop;
	size_t frame;  /* The depth of the call stack. */
	uint64_t turn; /* From 0. */
	/* The times at which its first, previous and current turns began. */
	uint64_t entry_time, previous_time, turn_time;
	uint64_t *times; /* A ring of those of recent turns. */
	size_t time_capacity;
};

/* The running loops of one stream, outermost first. */
struct nest {
	struct running_loop *loops;
	size_t depth, capacity;
};

struct nests {
	const struct mt_program *program;
	GPtrArray *loops; /* Of struct loop: those of functions that ran. */
	GPtrArray *by_stream;
	GHashTable *functions;
	struct crossing *crossings; /* By site. */
	uint64_t time;
};

struct nests *nests_new(const struct mt_program *);
void nests_free(struct nests *);

struct nest *nests_find(struct nests *, uint32_t stream);

/* Follows the edge of an MT_BRANCH or MT_JUMP, made at a depth of the stack. */
void nest_follow(struct nests *, struct nest *, uint32_t site, size_t frame);

/* Ends the loops of a frame, and of those that it called. */
void nest_leave(struct nest *, size_t frame);
void nests_leave_all(struct nests *);

static inline struct running_loop *
nest_innermost(const struct nest *nest)
{
	return nest->depth == 0 ? NULL : &nest->loops[nest->depth - 1];
}

/* The loop that was in an earlier turn at that time, or NULL. */
const struct running_loop *nest_find_earlier_turn(
    const struct nest *, uint64_t time);

/*
 * How many turns ago that was. If the loop no longer remembers, this returns
 * the least that it can be, and clears `is_exact`.
 */
uint64_t turns_since(
    const struct running_loop *, uint64_t time, bool *is_exact);

#endif
