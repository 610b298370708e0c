/*
 * A run as steps that do not depend on where anything was mapped, so that two
 * runs which behaved alike have equal steps.
 */
#ifndef ANALYSIS_DIFF_STEPS_H
#define ANALYSIS_DIFF_STEPS_H

#include "analysis/diff/stable_address.h"
#include "base/fingerprint.h"
#include "state/event_cursor.h"
#include "state/extent.h"

/* The kinds (enum mt_trace_kind) that steps can be made from. */
#define PATH_KINDS (MT_TRACE_BRANCH | MT_TRACE_CALL)
#define STEP_KINDS (PATH_KINDS | MT_TRACE_MEM | MT_TRACE_SELECT)
#define VALUE_KINDS (MT_TRACE_VALUE | MT_TRACE_OPERANDS)

/* It has no padding, because it is compared as bytes. */
struct step {
	uint64_t action;	  /* The kind of event, and its site. */
	struct location location; /* Of an access. */
	uint64_t amount;	  /* Its size, or a select's condition. */
	uint64_t values;	  /* A fingerprint, if values are compared. */
};

/* The start of a run, where it is already known to agree with the other. */
struct known_start {
	uint64_t steps;
	struct mt_moment end;
	GArray *pages; /* The numbers of those that it used, in order. */
};

struct steps {
	struct cursor *cursor; /* At the event of the last step. */
	unsigned wanted;
	bool has_values;
	uint64_t *site_keys;
	struct locator *locator;
	struct known_start known;
	uint64_t known_left;
};

/* `kinds` are those to compare, which both runs must have recorded. */
struct steps *steps_new(
    struct session *, const struct mt_program *other, unsigned kinds);
void steps_free(struct steps *);

void steps_rewind(struct steps *);

/* Goes to the end of the known start, which is quicker than stepping there. */
void steps_skip_known(struct steps *);

/*
 * Gives the events that pass the filters, and all gaps. Those of the known
 * start are all zeros. Returns false at the end.
 */
bool steps_next(struct steps *, struct step *);

typedef struct location locate_function(void *context, uint64_t address);

/* A fingerprint of a value, in which each address stands for its location. */
uint64_t value_key(const struct mt_value *, locate_function *, void *context);

/* The same for the arguments or operands of an event, and its result. */
uint64_t values_key(const struct mt_batch *, const struct mt_event *,
    locate_function *, void *context);

/* Finds locations with a run's own locator, which is the context. */
locate_function locate_exactly;

static inline struct step
step_of(const struct steps *steps, const struct mt_batch *batch,
    const struct mt_event *event, locate_function *locate, void *context)
{
	struct step step = {.action = event->kind};

	if (event->kind != MT_GAP)
		step.action += steps->site_keys[event->site];
	if (is_access(event)) {
		step.location = locate(context, event->address);
		step.amount = event->size;
	} else if (event->kind == MT_SELECT) {
		step.amount = event->address;
	} else if (event->kind != MT_BRANCH && event->kind != MT_ENTER) {
		step.amount = event->code;
	}
	if (steps->has_values && event->flags & MT_HAS_DATA)
		step.values = values_key(batch, event, locate, context);
	return step;
}

/* Extends the fingerprint of a sequence of steps. */
static inline uint64_t
step_hash(uint64_t hash, const struct step *step)
{
	return fingerprint_pair(hash ^ step->values,
	    fingerprint_pair(step->action, step->amount) ^
		fingerprint_pair(step->location.anchor, step->location.offset));
}

#endif
