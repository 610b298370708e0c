/*
 * Threads are merged by the times that they log. After an atomic access or an
 * allocation, the time matters only to put what follows behind the events of
 * other threads. If no other thread has logged a time since this one last did,
 * that order holds already, and a new time would change nothing.
 *
 * So a stream may declare itself alone, and then leaves such times out until
 * another stream reads the clock. Declarations are rare, so threads that are
 * all busy only read the shared variable, and do not contend for its line.
 */
#ifndef RECORD_ORDERING_H
#define RECORD_ORDERING_H

#include "state/thread.h"

/*
 * A stream declares itself alone after logging this many times. It then logs a
 * few more, which come after any reading of the clock by a thread that just
 * missed the declaration.
 */
enum { TIMES_BEFORE_ALONE = 2048, TIMES_OF_GRACE = 8 };

struct ordering {
	_Alignas(64) _Atomic(struct stream *) alone; /* Or NULL. */
};

extern struct ordering ordering;

/* Reads the clock, for a time that is about to be logged. */
static inline uint64_t
thread_ticks(void)
{
	struct stream *alone;

	self.last_ticks = arch_ticks();
	alone = atomic_load_explicit(&ordering.alone, memory_order_relaxed);
	if (alone != NULL && alone != self.stream)
		ordering.alone = NULL;
	return self.last_ticks;
}

/* Whether this stream is alone, and has logged its times of grace. */
static inline bool
ordering_has_long_been_alone(void)
{
	return ordering.alone == self.stream && self.grace_left == 0;
}

/*
 * Whether this stream may leave a time out. Each call that finds that it may
 * not brings its next declaration nearer, by the worth of `stamps` times. The
 * caller must then log thread_ticks(), unless it has just done so.
 */
static inline bool
ordering_is_alone(unsigned stamps)
{
	if (ordering.alone == self.stream) {
		if (self.grace_left == 0)
			return true;
		self.grace_left--;
	} else if ((self.times_logged += stamps) >= TIMES_BEFORE_ALONE) {
		self.times_logged = 0;
		self.grace_left = TIMES_OF_GRACE;
		ordering.alone = self.stream;
	}
	return false;
}

#endif
