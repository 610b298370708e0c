/* Applies --fn, --file, --thread and --between, on a session's behalf. */
#ifndef INPUT_FILTER_H
#define INPUT_FILTER_H

#include "input/request.h"
#include "mttrace.h"

/*
 * Part of a batch, all on one side of the marks of --between. Events that the
 * filters reject are still here, since a model has to see them all.
 */
struct span {
	const struct mt_batch *batch; /* For its thread, and mt_result(). */
	const struct mt_event *events;
	size_t count;
	bool selected;	    /* By --thread and --between. */
	const bool *passes; /* By site, for all the filters together. */
	size_t stretch; /* How often the first mark has opened the filter. */
};

/* Whether --fn and --file let a position through. */
bool position_passes(const struct request *, const struct mt_position *);

struct filter {
	const struct request *request;
	bool *site_passes;
	bool *none; /* False for every site. */
	bool wants_marks;
	const struct mt_batch *batch; /* Being cut into spans, or NULL. */
	size_t next;		      /* Its first event not yet given. */
	const struct mt_process *process;
	bool open;
	size_t openings; /* In this pass. */
};

struct filter *filter_new(const struct request *, const struct mt_program *);
void filter_free(struct filter *);

/* Forgets all progress, and returns the kinds that must now be read. */
unsigned filter_start(struct filter *, unsigned wanted);

/* Takes a batch, for filter_next() to hand out until it returns false. */
void filter_feed(struct filter *, const struct mt_batch *);
bool filter_next(struct filter *, struct span *);

#endif
