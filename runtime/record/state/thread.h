/* What the recorder keeps for each thread. */
#ifndef RECORD_THREAD_H
#define RECORD_THREAD_H

#include "abi.h"
#include "state/recording.h"

/* The structure is reused for a new thread once this one no longer exists. */
struct thread {
	_Atomic int tid;
	uint32_t number; /* In the trace; 0 until it has begun. */
	atomic_bool may_be_gone;
	_Atomic(struct abi_thread *) abi; /* NULL once it is ending. */
	struct stream *streams;
	struct counter_block *counters;
	struct packer *packer;
	struct packed *packed;
	struct thread *next;
};

/*
 * What the code has announced that it is about to do. The next restart clears
 * these.
 */
enum { NOTICED_SPAWN = 1, NOTICED_END = 2, NOTICED_ABORT = 4 };

/* The calling thread's own state. */
struct self {
	struct thread *thread;
	struct stream *stream; /* NULL until this code, or handler, logs. */
	uint64_t last_ticks;   /* The time that it logged last. */
	uint32_t notices;
	uint32_t times_logged, grace_left; /* See ordering.h. */
	bool has_started;		   /* The log has its MT_SYNC_START. */
	volatile bool is_on_slow_path;
	bool
	    is_stand_in; /* The C library has yet to make the real variables. */
	/* The alternate stack is disarmed, and holds a signal's frame. */
	bool is_signal_stack_busy;
	_Atomic uint32_t clones; /* Children that share these variables. */
	_Atomic int only_clone;	 /* Its ID, if there has been no other. */
};

extern EXPORT THREAD_LOCAL struct abi_thread __mtcc_thread;
extern EXPORT THREAD_LOCAL struct abi_heap __mtcc_heap;
extern THREAD_LOCAL struct self self;

/* Takes the structure of a thread that has ended. NULL if there is none. */
struct thread *thread_reuse(void);
void thread_add(struct thread *);

/* Whether a child of clone() shares this thread's variables, or this is one. */
bool thread_has_clone(void);

/*
 * Whether the thread's variables are not its own to use: a clone shares them,
 * this is a child of vfork(), or the C library has yet to make them.
 */
bool thread_is_shared(void);

/* Sends the thread's code to the recorder at its next check. */
static inline void
thread_force_check(void)
{
	__mtcc_thread.limit = NULL;
	__mtcc_thread.counter_end = 0;
}

/* Where a thread's code last left its cursor, or NULL if it has ended. */
uint8_t *thread_cursor(const struct thread *);

/* Makes every thread restart at its next check, and so read `recording`. */
void threads_announce_change(void);

/* After a fork, only the calling thread is left, and it has not begun. */
void threads_forget_parent(void);

#endif
