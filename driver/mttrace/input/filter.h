/* Applies --fn, --file, --thread, --between and --under for a session. */
#ifndef INPUT_FILTER_H
#define INPUT_FILTER_H

#include <glib.h>

#include "input/request.h"
#include "mttrace.h"

/*
 * Part of a batch, all of which is selected or none. Events that the filters
 * reject are still here, since a model has to see them all.
 */
struct span {
	const struct mt_batch *batch; /* For its thread, and mt_result(). */
	const struct mt_event *events;
	size_t count;
	bool selected;	    /* By --thread, --between, --under and --window. */
	const bool *passes; /* By site, for all the filters together. */
	/*
	 * Two selected spans of a stream have the same number, which is not 0,
	 * if the stream was selected all the time between them.
	 */
	size_t stretch;
	bool passes_all; /* If so, `passes` need not be looked at. */

	/* The rest are only for a scan: see analysis/analysis.h. */
	uint64_t position;    /* The events before it in its slice. */
	const uint8_t *kinds; /* For event_bits(). */
};

/* Whether --fn and --file let a position through. */
bool position_passes(const struct request *, const struct mt_position *);

struct filter {
	const struct request *request;
	const struct mt_program *program;

	/* These are indexed by site, and are filled up to `known_sites`. */
	bool *site_passes;
	bool
	    *site_is_under; /* It, or a call that it was inlined at, matches. */
	bool *none;	    /* False for every site. */
	size_t known_sites;

	/* Of this pass. */
	unsigned wanted;
	const struct mt_process *process;
	bool is_between; /* The marks. */
	size_t openings; /* How often the first mark was passed. */
	GArray *streams; /* For --under, the state of each stream. */
	GArray *spans;	 /* Of the latest batch. */
	size_t next_span;
};

/* `site_capacity` is the most sites that the program may come to have. */
struct filter *filter_new(
    const struct request *, const struct mt_program *, size_t site_capacity);
void filter_free(struct filter *);

/* Call it when the program has gained sites. */
void filter_add_sites(struct filter *);

/* Forgets all progress, and returns the kinds that must now be read. */
unsigned filter_start(struct filter *, unsigned wanted);

/* Takes a batch, for filter_next() to hand out until it returns false. */
void filter_feed(struct filter *, const struct mt_batch *, bool is_in_window);
bool filter_next(struct filter *, struct span *);

/* Whether what is selected depends on earlier events. */
static inline bool
filter_has_memory(const struct filter *filter)
{
	return filter->request->first_mark != NULL ||
	    filter->request->under != NULL;
}

/* The one span of a batch, if the filter has no memory. Any thread may ask. */
struct span filter_whole(
    const struct filter *, const struct mt_batch *, bool is_in_window);

#endif
