/*
 * The order that synchronisation imposes on the threads of a process, kept as
 * vector clocks. Where the trace leaves a doubt, an order is assumed, which may
 * hide a race but never invents one.
 */
#ifndef ANALYSIS_CHECK_THREADS_HAPPENS_BEFORE_H
#define ANALYSIS_CHECK_THREADS_HAPPENS_BEFORE_H

#include <glib.h>

#include "analysis/check/threads/clock.h"
#include "mttrace.h"

/* The slot of a thread that has been joined may be given to a new one. */
#define MAX_SLOTS UINT16_MAX

struct ordered_thread {
	uint32_t number, slot;
	uint32_t first_epoch;
	uint64_t handle;
	struct clock clock;
	struct clock fenced;  /* Its clock at its last release fence. */
	struct clock pending; /* What its next acquire fence will bring. */
	struct clock gift;    /* For a new thread, or from a barrier. */
	uint64_t once; /* The address of the pthread_once() that it is in. */
	bool is_creating, has_gift, is_joined;
	bool has_entered;      /* Its first function has been called. */
	bool releases_at_exit; /* Untraced code then publishes its work. */
	bool is_foreign;       /* No traced code was seen to create it. */
	/* Untraced code may have waited since the time was last logged. */
	bool follows_untraced;
	GHashTable *doubts; /* For the race check: see race_report.c. */
};

struct happens_before {
	GPtrArray *threads; /* By number; NULL for those not seen. */
	GPtrArray *slots;   /* Each one's latest thread. */
	GPtrArray *creators;
	GHashTable *objects, *by_handle, *births;
	struct clock unlocked;	/* All that came before any unlock. */
	struct clock published; /* It covers every object but locks. */
	struct clock channels, untraced, team_starts, team_ends;
	unsigned teams;
};

struct happens_before *happens_before_new(void);
void happens_before_free(struct happens_before *);

/* `handle` is that of its MT_SYNC_START, or 0. NULL if there are too many. */
struct ordered_thread *ordered_thread_find(
    struct happens_before *, uint32_t number, uint64_t handle);

/* Only happens_before_apply() calls these three. */
void ordered_thread_create(struct happens_before *, struct ordered_thread *);
void ordered_thread_created(
    struct happens_before *, struct ordered_thread *, uint64_t handle);
void ordered_thread_join(
    struct happens_before *, struct ordered_thread *, uint64_t handle);

/* Applies an MT_SYNC. */
void happens_before_apply(struct happens_before *, struct ordered_thread *,
    const struct mt_event *, enum mt_order);

/*
 * Untraced code may synchronise with any other untraced code. If it `may_lock`,
 * it may also take a lock that traced code has released.
 */
void happens_before_call_untraced(
    struct happens_before *, struct ordered_thread *, bool may_lock);
void happens_before_catch_up(struct happens_before *, struct ordered_thread *);

/* As MT_SYNC_SEND and MT_SYNC_RECEIVE do, where there is no such event. */
void happens_before_send(struct happens_before *, struct ordered_thread *);
void happens_before_receive(struct happens_before *, struct ordered_thread *);

/* Orders a thread after each release of the lock at an address. */
void happens_before_acquire(
    struct happens_before *, struct ordered_thread *, uint64_t address);

/* Assumes that a thread has synchronised with every other, both ways. */
void happens_before_meet_all(struct happens_before *, struct ordered_thread *);

/* A thread that enters a function inside pthread_once() is its initialiser. */
void happens_before_run_once(struct happens_before *, struct ordered_thread *);

/* The number of the thread that had a slot in some epoch. */
uint32_t happens_before_thread(
    const struct happens_before *, uint32_t slot, uint32_t epoch);

static inline uint32_t
ordered_epoch(const struct ordered_thread *thread)
{
	return thread->clock.epochs[thread->slot];
}

/* Gives a clock all that the thread has done, and begins its next epoch. */
static inline void
ordered_release(struct ordered_thread *thread, struct clock *to)
{
	clock_join(to, &thread->clock);
	thread->clock.epochs[thread->slot] +=
	    ordered_epoch(thread) != UINT32_MAX;
}

#endif
