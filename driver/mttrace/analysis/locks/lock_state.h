/* Which locks each thread of a process holds, and what it is waiting for. */
#ifndef ANALYSIS_LOCKS_LOCK_STATE_H
#define ANALYSIS_LOCKS_LOCK_STATE_H

#include "state/snapshot.h"

/* A lock, a condition or a semaphore, or several that had one address. */
struct lock {
	uint64_t address;
	GPtrArray *holders; /* Of struct lock_thread. */
	uint64_t releases, exclusive_releases, signals;
	uint32_t resets;
	void *data; /* The listener's. */
};

struct hold {
	struct lock *lock;
	struct event_ref at;
	uint64_t since;
	unsigned count; /* More than 1 for a recursive lock. */
	bool is_shared;
	void *data; /* The listener's. */
};

struct wait {
	bool is_open;
	bool has_limit;
	enum mt_sync_op op;
	uint64_t address, since;
	struct event_ref at;
	struct lock *lock;  /* NULL for a thread. */
	struct lock *mutex; /* The one that a condition's wait gave up. */
	uint64_t progress;  /* The lock's releases or signals when it began. */
};

struct lock_thread {
	uint32_t number;
	uint64_t handle;
	GArray *holds; /* Of struct hold, oldest first. */
	struct wait wait;
	struct lock *last_released;
	bool has_ended;
};

/* Any of these may be NULL. They are called in the state of the event. */
struct lock_listener {
	/* The wait is NULL after a `try`, or the wait on a condition. */
	void (*acquired)(
	    void *, struct lock_thread *, struct hold *, const struct wait *);
	void (*released)(
	    void *, struct lock_thread *, const struct hold *, uint64_t now);
	/* A wait has ended. It is contended if another thread prolonged it. */
	void (*waited)(void *, struct lock_thread *, const struct wait *,
	    uint64_t now, bool is_contended);
};

struct lock_state {
	const struct lock_listener *listener;
	void *context;
	GHashTable *locks;
	GPtrArray *threads; /* By number; NULL for those not seen. */
	/* When the second thread began, or 0. Nothing earlier has a time. */
	uint64_t timed_from;
};

struct lock_state *lock_state_new(const struct lock_listener *, void *context);
void lock_state_free(struct lock_state *);

struct lock_thread *lock_state_thread(struct lock_state *, uint32_t number);

/* Applies an MT_SYNC event. The pass needs MT_WANT_IDS. */
void lock_state_apply(struct lock_state *, struct state *,
    const struct mt_batch *, const struct mt_event *);

/* After a gap, drops what the thread held and awaited, and tells no one. */
void lock_thread_forget(struct lock_thread *);

/* Ends all holds and waits, as if at `now`. */
void lock_state_finish(struct lock_state *, uint64_t now);

/* The time from `since` to `now` that the trace has measured. */
uint64_t lock_state_span(
    const struct lock_state *, uint64_t since, uint64_t now);

/* The hold of a lock by a thread, or NULL. */
struct hold *hold_find(const struct lock_thread *, const struct lock *);

/* The object and field of the lock that a site is given, in a snapshot. */
void lock_name(struct snapshot *, struct state *);

static inline bool
wait_is_for_lock(const struct wait *wait)
{
	return wait->op == MT_SYNC_LOCK_WAIT ||
	    wait->op == MT_SYNC_READ_LOCK_WAIT;
}

#endif
