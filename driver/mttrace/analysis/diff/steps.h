/*
 * A run as steps that do not depend on where anything was mapped, so that two
 * runs which behaved alike have equal steps.
 */
#ifndef ANALYSIS_DIFF_STEPS_H
#define ANALYSIS_DIFF_STEPS_H

#include "analysis/diff/stable_address.h"
#include "state/event_cursor.h"

/* The kinds (enum mt_trace_kind) that steps are made from. */
#define STEP_KINDS \
	(MT_TRACE_MEM | MT_TRACE_BRANCH | MT_TRACE_SELECT | MT_TRACE_CALL)

/* Has no padding: it is hashed and compared as bytes. */
struct step {
	uint64_t action;	  /* The kind of event, and its site. */
	struct location location; /* Of an access. */
	uint64_t amount;	  /* Its size, or a select's condition. */
};

struct steps {
	struct cursor *cursor; /* At the event of the last step. */
	unsigned wanted;
	uint64_t *site_keys;
	struct locator *locator;
};

/* Keeps to what the other run can be compared in. */
struct steps *steps_new(struct session *, const struct mt_program *other);
void steps_free(struct steps *);

void steps_rewind(struct steps *);

/* Gives the events that pass the filters, and all gaps. False at the end. */
bool steps_next(struct steps *, struct step *);

#endif
