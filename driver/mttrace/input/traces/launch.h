/* Runs a program so that its processes record into one directory. */
#ifndef INPUT_LAUNCH_H
#define INPUT_LAUNCH_H

#include <stdbool.h>

struct launch {
	char **argv;
	const char *directory;
	int output; /* The descriptor for its stdout. */
	/* If not NULL, its first traced process writes here instead. */
	const char *live_path;
	/* If not NULL, another thread calls it when the run is over. */
	void (*on_end)(void *), *data;
};

struct run;

/*
 * Starts it, and a thread that waits for it and passes signals on to it. Call
 * this before starting other threads.
 */
struct run *run_start(struct launch);

/*
 * Waits for it, and reports a failure on stderr. Returns its status as a shell
 * gives it, and frees the run.
 */
int run_finish(struct run *);

#endif
