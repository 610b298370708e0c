/*
 * Work that another thread may do in the meantime. Each task keeps one thread.
 * If that thread has not begun by the time the result is needed, as on a busy
 * machine, or if no thread can be had, the caller does the work itself.
 */
#ifndef BASE_TASK_H
#define BASE_TASK_H

#include <pthread.h>
#include <stdbool.h>

enum task_state { TASK_IDLE, TASK_SUBMITTED, TASK_RUNNING, TASK_CLOSED };

/*
 * A zeroed task is idle. Once submitted, a task must stay at the same address
 * until it has been cleared.
 */
struct task {
	void (*work)(void *);
	void *argument;
	enum task_state state;
	bool has_thread;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
};

/* The task must be idle. */
void task_submit(struct task *, void (*work)(void *), void *argument);

/* Returns when any submitted work is done, and leaves the task idle. */
void task_wait(struct task *);

/* Waits for the task, and ends its thread. */
void task_clear(struct task *);

#endif
