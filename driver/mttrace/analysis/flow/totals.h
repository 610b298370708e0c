/* What a session's traces hold, in all and for each function. */
#ifndef ANALYSIS_FLOW_TOTALS_H
#define ANALYSIS_FLOW_TOTALS_H

#include "input/session.h"
#include "input/site_groups.h"

/* Events by enum mt_kind, for the kinds that have sites. */
struct event_counts {
	uint64_t of[MT_CALL + 1];
};

/* Those that stand for work: no exits, frees or jumps. */
uint64_t events_in(const struct event_counts *);

static inline uint64_t
accesses_in(const struct event_counts *events)
{
	return events->of[MT_LOAD] + events->of[MT_STORE];
}

struct totals {
	struct event_counts events;
	struct groups *functions;
	struct event_counts *by_function;
	uint64_t instructions; /* If instructions_are_known(). */
	uint64_t threads, bytes;
	uint64_t duration; /* From the first start to the last end. */
	bool complete;
	const struct mt_process *killed; /* The first that a signal ended. */
};

/* `tally` is from session_tally(). */
struct totals *totals_new(const struct session *, const uint64_t *tally);
void totals_free(struct totals *);

#endif
