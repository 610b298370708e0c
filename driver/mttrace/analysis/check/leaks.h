/* Finds the blocks that no pointer leads to, from the memory logged at exit. */
#ifndef ANALYSIS_CHECK_LEAKS_H
#define ANALYSIS_CHECK_LEAKS_H

#include "analysis/check/checker.h"
#include "analysis/locks/lock_state.h"

struct reference {
	uint64_t address, value;
};

struct exit_state {
	GArray *references; /* In order of address. */
	const struct lock_state *threads;
	bool has_main_returned;
};

/* Call it at the last MT_REFERENCE. */
void leaks_find(struct checker *, const struct exit_state *);

#endif
