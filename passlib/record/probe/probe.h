/* Decides which instructions are events, and notes what each must log. */
#ifndef PASSLIB_PROBE_H
#define PASSLIB_PROBE_H

#include "record/function/traced.h"

struct probe;

/* What a kind that builds on the other probes does at each instruction. */
struct probe_extension {
	void (*before)(const struct probe *);
	/*
	 * The instruction's sites begin at `first_site`. This adds to `calls`
	 * the calls that it has put after the instruction, which need sites
	 * too.
	 */
	void (*after)(
	    const struct probe *, uint32_t first_site, GPtrArray *calls);
	/* All the sites that the instruction has led to are now there. */
	void (*finish)(const struct probe *, uint32_t first_site);
};

/* The extension may be NULL. */
void probe_function(struct traced_function *, const struct probe_extension *);

#endif
