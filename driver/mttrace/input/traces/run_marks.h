/* Adds to the traces of a run what only its parent can know. */
#ifndef INPUT_RUN_MARKS_H
#define INPUT_RUN_MARKS_H

#include <glib.h>
#include <stdint.h>

struct run_outcome {
	uint64_t start_time; /* Older traces are of other runs. */
	GHashTable
	    *exited;	  /* The IDs of the processes that were seen to exit. */
	GHashTable *left; /* And of those that are still running. */
};

/*
 * Marks as exited a process that did so without its recorder knowing. If one
 * that is left has no trace, marks the run's first trace as incomplete.
 */
void run_mark_traces(GPtrArray *paths, const struct run_outcome *);

#endif
