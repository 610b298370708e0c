/* All the models of the report, fed in one pass over the traces. */
#ifndef MODEL_SURVEY_H
#define MODEL_SURVEY_H

#include "model/flame.h"
#include "model/heat.h"
#include "model/misses.h"
#include "model/reuse.h"
#include "model/totals.h"

struct survey {
	const struct session *session;
	uint64_t *tally; /* From session_tally(). */
	struct totals *totals;
	struct cache_geometry geometry[CACHE_LEVELS]; /* This machine's. */
	struct misses *misses;			      /* By field. */
	struct reuse *reuse;			      /* In lines of L1. */
	struct heat *heat;
	struct flame *flame;
};

struct survey *survey_take(struct session *);
void survey_free(struct survey *);

#endif
