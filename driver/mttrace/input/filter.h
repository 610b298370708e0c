/* Applies --fn, --file, --thread and --between, on a session's behalf. */
#ifndef INPUT_FILTER_H
#define INPUT_FILTER_H

#include "input/session.h"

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
