/* The hooked calls that each thread has entered and not yet left. */
#ifndef RECORD_CALLS_H
#define RECORD_CALLS_H

#include "hooks/gate.h"

struct open_call {
	const struct abi_pair *pair;
	const void *frame;
	uint64_t token; /* A thread's tokens only grow. */
	uint64_t slot;
};

/*
 * A thread's open calls, oldest first. They need not nest: coroutines share
 * the list. Only the list's holder may touch it.
 */
struct open_calls {
	struct open_call *calls;
	size_t count, capacity;
	uint64_t next_token;
	_Atomic int state;
	struct open_calls *next;
};

/*
 * This thread's list, made if `create`. NULL if there is none, or if another
 * thread has ended the process. Hold it only while the gate is closed.
 */
struct open_calls *calls_hold(bool create);
void calls_release(struct open_calls *);

/* After a jump out of a hook, which may have been holding the list. */
void calls_recover(void);

uint64_t calls_next_token(void);

/* Returns NULL if there is no memory. */
struct open_call *calls_push(
    struct open_calls *, const struct abi_pair *, const void *frame);

/* Removes a call and runs its leave hook. */
void calls_leave(struct open_calls *, size_t index, enum mtcc_exit);
void calls_leave_all(struct open_calls *);

/* Leaves what is open at exit, before the exit handlers registered so far. */
void calls_watch_exit(void);

#endif
