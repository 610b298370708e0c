/*
 * A helper is a process that shares the program's memory. It is not a thread,
 * sends no SIGCHLD and is hidden from wait(), so the program does not notice
 * it. It has no files, and can do nothing but compute and sleep. It has the
 * thread pointer of the thread that made it, and must not use it.
 */
#ifndef RECORD_HELPER_H
#define RECORD_HELPER_H

#include "base/sys.h"

/* A helper leaves when it has had nothing to do for this long. */
#define HELPER_IDLE_TIME (SECOND / 5)

struct helper {
	const char *name;
	void (*run)(void); /* It must call helper_isolate() first. */
	bool dies_with_thread;
	char *stack;
	/* 0 once it is reaped. */
	_Atomic int pid;
	_Atomic int is_alive;	 /* The kernel clears this. */
	_Atomic int is_sleeping; /* A futex. */
	atomic_bool must_stop, is_impossible;
};

/* Notes how the process was confined when it started. */
void helpers_prepare(void);

/* Whether one may be started without harm to the program. */
bool helpers_are_possible(void);

/* Whether a helper could cost the program a process or a thread of its own. */
bool helpers_are_in_the_way(void);

/* The recording must be locked. */
bool helper_start(struct helper *);
void helper_wake(struct helper *);

/* Ends and reaps it, so that its time counts as the process's. */
void helper_stop(struct helper *);

void helper_forget_parent(struct helper *);

/*
 * The helper calls this to give up its files and privileges, and must exit if
 * it fails.
 */
bool helper_isolate(struct helper *);

/* Sleeps until woken, unless there is work. False if the time ran out. */
bool helper_sleep(
    struct helper *, bool (*has_work)(void), uint64_t nanoseconds);

#endif
