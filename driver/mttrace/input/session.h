/*
 * The traces that a request names, read through its filters. Errors end the
 * process. Most commands give a session to analyses_run(). One that only prints
 * events reads it directly:
 *
 *	session_start(session, MT_WANT_ACCESSES);
 *	while (session_next(session, &span))
 *		for (size_t i = 0; i < span.count; i++)
 *			if (span.passes[span.events[i].site])
 *				count(&span.events[i]);
 */
#ifndef INPUT_SESSION_H
#define INPUT_SESSION_H

#include <glib.h>

#include "input/filter.h"
#include "input/window.h"

struct session {
	const struct request *request;
	struct mt_reader *reader;
	const struct mt_program *program;
	const bool *site_passes; /* By --fn and --file alone. */
	struct filter *filter;
	size_t unreadable; /* Files in a directory that were passed over. */
	GArray *window;	   /* The intervals that are selected. */
	GArray *plan;	   /* The intervals that session_next() reads. */
	size_t next_interval;
	unsigned read_kinds;   /* By the latest plan. */
	GArray *owned;	       /* See session_own(). */
	struct live *live;     /* While its program has more to hand over. */
	uint64_t *early_tally; /* Of earlier rounds, if it will be wanted. */
	bool has_lost_start;   /* Earlier rounds are gone. */
};

/* Opens the operands, the newest trace here, or `-- PROGRAM` or --pid. */
struct session *session_open(const struct request *);

/*
 * The same, for a command that will make just one call of analyses_run() or of
 * session_tally(). That then reads `-- PROGRAM` as it runs, round by round.
 */
struct session *session_open_for_one_pass(const struct request *);

/* The same, for one that may call analyses_run() and then session_tally(). */
struct session *session_open_for_pass_and_tally(const struct request *);

/*
 * Replaces the events by the next round's, if the program is being read as it
 * runs. No cursor may be reading. Returns false if there are no more.
 */
bool session_next_round(struct session *);

/* Opens one file or directory, whatever the operands. */
struct session *session_open_path(const struct request *, const char *path);

/* Warns of incomplete or sampled traces, and of source that has changed. */
void session_warn(const struct session *);

/* Calls session_warn(), and frees the session with its program. */
void session_close(struct session *);

/* Whether no events are missing. Reading may find damage, so ask afterwards. */
bool session_is_complete(const struct session *);

/* Has something freed when the session is closed. */
void session_own(struct session *, void *thing, GDestroyNotify free_thing);

#define LIVE_SITES_MAX ((size_t)1 << 24)

/*
 * The length to give a zeroed array that is indexed by site. It is more than
 * `site_count` while a running program may still add sites.
 */
static inline size_t
site_capacity(const struct mt_program *program)
{
	return program->is_live ? LIVE_SITES_MAX : program->site_count;
}

/*
 * Goes to the start. May be called again, for another pass. `wanted` is as for
 * mt_start(), and may also have the flags of input/window.h.
 */
void session_start(struct session *, unsigned wanted);

/* The same, but gives only what is selected from `from` up to `to`. */
void session_start_between(struct session *, unsigned wanted,
    struct mt_moment from, struct mt_moment to);

/* The start and the end of all that --window selects. */
void session_bounds(
    const struct session *, struct mt_moment *from, struct mt_moment *to);

/* As mt_find_cut(). */
struct mt_moment session_cut(struct session *, struct mt_moment, int64_t bytes);

/* For code that reads with its own cursors: the intervals of a new pass. */
GArray *session_plan(struct session *, unsigned wanted);

/* The intervals with which that pass goes on, after session_next_round(). */
GArray *session_plan_round(const struct session *);

/* Another cursor, to be closed with mt_close(). Any thread may ask. */
struct mt_reader *session_cursor(const struct session *);

/* How many threads are worth starting. */
unsigned session_jobs(const struct session *);

/* Returns false at the end. A span is never empty. */
bool session_next(struct session *, struct span *);

/*
 * The number of events at each site in the thread and at the times that
 * were asked for, whatever --fn and --file say. Serves `counts` code too.
 * The caller frees it with g_free().
 */
uint64_t *session_tally(struct session *);

/* Adds the present round to a tally. */
void session_tally_round(struct session *, uint64_t *counts);

/*
 * Says on stderr why there are no `things` ("accesses") to show, and what to
 * do: rebuild with the `needed` kinds (enum mt_trace_kind), or mend a filter.
 * MT_TRACE_COUNTS among them means that counts would do as well.
 */
void session_explain_empty(
    const struct session *, const char *things, unsigned needed);

/* If some filter can select nothing at all, says so and returns true. */
bool session_explain_filters(const struct session *, const char *outcome);

#endif
