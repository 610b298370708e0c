/* Counts the events at each site, with several threads. */
#include "base/message.h"
#include "base/workers.h"
#include "input/session.h"

/* Each slice costs a seek. Sums do not depend on where they are cut. */
#define SLICE_BYTES (32 << 20)

struct tally {
	struct session *session;
	GMutex lock; /* For all the rest. */
	struct slicer slicer;
	uint64_t *counts;
	char *error;
};

static bool
claim_slice(
    struct tally *tally, const struct mt_reader *cursor, struct interval *slice)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tally->lock);

	progress_show(mt_progress(cursor));
	return tally->error == NULL && slicer_next(&tally->slicer, slice);
}

static void *
count_slices(void *argument)
{
	struct tally *tally = argument;
	const struct session *session = tally->session;
	g_autofree uint64_t *counts =
	    g_new0(uint64_t, session->program->site_count);
	struct mt_reader *cursor = session_cursor(session);
	struct interval slice;
	bool is_counted = true;

	while (is_counted && claim_slice(tally, cursor, &slice))
		is_counted = mt_tally_between(cursor, session->request->thread,
		    &slice.from, &slice.to, counts);
	g_mutex_lock(&tally->lock);
	if (!is_counted && tally->error == NULL)
		tally->error = g_strdup(mt_error(cursor));
	for (size_t site = 0; site < session->program->site_count; site++)
		tally->counts[site] += counts[site];
	g_mutex_unlock(&tally->lock);
	mt_close(cursor);
	return NULL;
}

/* Marks and stacks decide what is selected, so the events have to be made. */
static void
count_events(struct session *session, uint64_t *counts)
{
	struct span span;

	session_start(session, MT_WANT_ALL);
	while (session_next(session, &span)) {
		for (size_t i = 0; span.selected && i < span.count; i++) {
			const struct mt_event *event = &span.events[i];

			counts[event->site] +=
			    session->program->sites[event->site]->kind ==
			    event->kind;
		}
	}
}

void
session_tally_round(struct session *session, uint64_t *counts)
{
	struct tally tally = {.session = session,
	    .slicer = {.reader = session->reader,
		.intervals = session->window,
		.bytes = SLICE_BYTES},
	    .counts = counts};

	g_mutex_init(&tally.lock);
	workers_run(session_jobs(session), count_slices, &tally);
	g_mutex_clear(&tally.lock);
	if (tally.error != NULL)
		fail("%s", tally.error);
}

uint64_t *
session_tally(struct session *session)
{
	uint64_t *counts = g_steal_pointer(&session->early_tally);

	g_assert(counts != NULL || !session->has_lost_start);
	if (counts == NULL)
		counts = g_new0(uint64_t, site_capacity(session->program));
	if (request_limits_time(session->request) &&
	    session->program->kinds == MT_TRACE_COUNTS)
		fail(
		    "`counts` adds up the whole run; for a part of it, rebuild "
		    "with --mt-trace=branch,call");
	if (filter_has_memory(session->filter)) {
		count_events(session, counts);
		return counts;
	}
	do
		session_tally_round(session, counts);
	while (session_next_round(session));
	progress_clear();
	return counts;
}
