/*
 * Work that another thread may do meanwhile. If that has not begun by the time
 * the result is needed, as on a busy machine, the caller does the work itself.
 */
#ifndef READ_ERRAND_H
#define READ_ERRAND_H

#include <pthread.h>
#include <stdbool.h>

enum errand_state { ERRAND_IDLE, ERRAND_OFFERED, ERRAND_TAKEN, ERRAND_CLOSED };

/* All zeros is an idle one. It must not move between an offer and a clear. */
struct errand {
	void (*work)(void *); /* Must not fail(). */
	void *argument;
	enum errand_state state;
	bool has_thread;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
};

/* It must be idle. */
void errand_offer(struct errand *, void (*work)(void *), void *argument);

/* Returns when any work is done, and leaves it idle. */
void errand_finish(struct errand *);

void errand_clear(struct errand *);

#endif
