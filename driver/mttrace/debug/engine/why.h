/*
 * Explains a value: finds the store that made it, then the loads, arguments and
 * results that the store's value was computed from, and so on. The plan's flows
 * say what each site uses.
 */
#ifndef DEBUG_WHY_H
#define DEBUG_WHY_H

#include "debug/engine/writers.h"

struct cause {
	char *subject; /* An expression, or a call such as "f()". */
	char *value;   /* NULL if it was not recorded. */
	struct writer writer;
	uint32_t site;	   /* Where to show it: for an argument, at the call. */
	bool is_uncertain; /* Something unseen may have written it since. */
	bool is_repeated;  /* It is explained elsewhere in the tree. */
	bool is_cut;	   /* It has causes, which are left out. */
	uint64_t used_at; /* The time of the load or the return that gave it. */
	GPtrArray *causes;
};

/*
 * Finds up to about `limit` causes, the nearest first. Returns NULL on error.
 */
struct cause *why_explain(
    struct debugger *, const char *expression, size_t limit, GError **);
void cause_free(void *);

#endif
