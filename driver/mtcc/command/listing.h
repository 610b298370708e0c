/*
 * Clang's own driver reads the command line, answers its questions, prints its
 * complaints, and lists the jobs that it would run. mtcc runs them.
 */
#ifndef MTCC_LISTING_H
#define MTCC_LISTING_H

#include <sys/types.h>

#include <stdbool.h>

#include "base/process.h"
#include "command/database.h"

struct listing {
	GPtrArray *jobs; /* Each an array of words. */
	bool verbose;	 /* Clang would print each job before running it. */

	pid_t clang;
	int log, errors;
	struct database database;
};

/* There are two steps, so that the caller can work while clang starts. */
void listing_start(struct listing *, const struct options *);

/* Returns clang's status. Unless that is 0, no job should run. */
int listing_finish(struct listing *);

/*
 * Has clang run a command's jobs itself, and returns them, or none if it fails.
 * The setup must have an environment, which this takes over.
 */
GPtrArray *listing_run(GPtrArray *command, struct process_setup);

/* Prints a job as "clang -v" does, for the build tools that read that. */
void listing_print_job(const GPtrArray *job);

#endif
