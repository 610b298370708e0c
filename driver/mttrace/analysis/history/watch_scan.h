/* The scan that picks the events which may concern some watches. */
#ifndef ANALYSIS_HISTORY_WATCH_SCAN_H
#define ANALYSIS_HISTORY_WATCH_SCAN_H

#include "analysis/history/watch.h"

/* The start of an analysis that uses this scan. */
struct watch_analysis {
	struct analysis analysis;
	const struct mt_program *program;
	GPtrArray *watches;
};

/* These are for struct analysis_methods. */
void watch_scan(void *, const struct span *, uint64_t *picks);
void *watch_new_part(const struct analysis *);
void watch_merge(struct analysis *, void *);
void watch_end_part(struct analysis *, void *part);

/* NULL if the watch is not about the process. */
static inline const struct address_range *
watch_range_in(const struct watch *watch, const struct mt_process *process)
{
	if (watch->ranges != NULL)
		return watch->ranges[process->index];
	return process == watch->end.process ? &watch->range : NULL;
}

/* Whether the watch has an end, and the event is that or a later one. */
static inline bool
watch_is_ended_by(const struct watch *watch, const struct mt_batch *batch,
    const struct mt_event *event)
{
	struct mt_moment now = mt_moment_of(batch, event);

	return batch->process == watch->end.process &&
	    mt_compare(&now, &watch->end.moment) >= 0;
}

#endif
