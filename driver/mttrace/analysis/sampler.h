/*
 * The scan of an analysis that needs only a random sample of the accesses that
 * pass the filters. The sample is the same for any --jobs.
 */
#ifndef ANALYSIS_SAMPLER_H
#define ANALYSIS_SAMPLER_H

#include "analysis/analysis.h"

/* Such an analysis begins with this. */
struct sampler {
	struct analysis analysis;
	uint32_t period; /* An access is picked with a chance of 1 in this. */
	uint64_t large;	 /* Unless this is 0, one of this size always is. */
};

void sampler_scan(void *part, const struct span *, uint64_t *picks);
void *sampler_new_part(const struct analysis *);

#define SAMPLER_METHODS .scan = sampler_scan, .new_part = sampler_new_part

/* If the reader could drop empty frames, the positions of events would vary. */
#define SAMPLER_EVENTS (MT_WANT_ACCESSES | MT_WANT_STACK)

#endif
