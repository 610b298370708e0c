/* What the recorder keeps for each thread. */
#ifndef RECORD_THREAD_H
#define RECORD_THREAD_H

#include "abi.h"
#include "base/sys.h"
#include "log/stream.h"
#include "pack.h"

/* It passes to a new thread once the kernel has forgotten this one. */
struct thread {
	_Atomic int tid;
	uint32_t number; /* In the trace; 0 until it has begun. */
	atomic_bool may_be_gone;
	_Atomic(struct abi_thread *) abi; /* NULL once it is ending. */
	struct stream *streams;
	struct counter_block *counters;
	struct codec codec;
	struct thread *next;
};

/* What a thread has been told may happen before its next restart. */
enum { NOTICED_SPAWN = 1, NOTICED_END = 2, NOTICED_ABORT = 4 };

struct self {
	struct thread *thread;
	struct stream *stream; /* NULL until this code, or handler, logs. */
	uint32_t notices;
	volatile bool is_sheltered;
};

extern EXPORT THREAD_LOCAL struct abi_thread __mtcc_thread;
extern THREAD_LOCAL struct self self;

/*
 * Runs a task on the thread's private stack, with signals blocked and the
 * vector registers saved. Outside this shelter the recorder uses little stack
 * and only the general registers, and may be interrupted anywhere. If there is
 * no memory for it, the recording stops and the task is not run.
 */
void thread_shelter(void (*task)(void *), void *argument);

/* Whether a child of vfork() or clone() is using this thread's variables. */
bool thread_is_shared(void);

/* Gives the thread its number. Call it with the process locked. */
void thread_begin(void);
void thread_end(void);

/* Whether `address` is the alternate signal stack that the recorder gave it. */
bool thread_owns_signal_stack(const void *address);
void thread_give_signal_stack(void);

/* Sends the thread's code to the recorder at its next check. */
static inline void
thread_force_check(void)
{
	__mtcc_thread.limit = NULL;
	__mtcc_thread.counter_end = 0;
}

void threads_clear_limits(void);

/* After a fork, only the calling thread is left, and it has not begun. */
void threads_forget_parent(void);

#endif
