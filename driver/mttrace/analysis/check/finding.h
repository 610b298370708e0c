/* What `check` finds: one finding for each cause, however often it recurs. */
#ifndef ANALYSIS_CHECK_FINDING_H
#define ANALYSIS_CHECK_FINDING_H

#include "state/snapshot.h"

/* Worst first. */
enum problem {
	PROBLEM_DEADLOCK,
	PROBLEM_OVERRUN,
	PROBLEM_USE_AFTER_FREE,
	PROBLEM_BAD_FREE,
	PROBLEM_RACE,
	PROBLEM_UNINITIALISED,
	PROBLEM_LOCK_ORDER,
	PROBLEM_LEAK,
	PROBLEM_COUNT
};

#define PROBLEM_BIT(problem) (1u << (problem))
#define PROBLEMS_ALL (PROBLEM_BIT(PROBLEM_COUNT) - 1)
#define PROBLEMS_OF_LOCKS \
	(PROBLEM_BIT(PROBLEM_DEADLOCK) | PROBLEM_BIT(PROBLEM_LOCK_ORDER))
#define PROBLEMS_OF_MEMORY                                                    \
	(PROBLEM_BIT(PROBLEM_OVERRUN) | PROBLEM_BIT(PROBLEM_USE_AFTER_FREE) | \
	    PROBLEM_BIT(PROBLEM_BAD_FREE) |                                   \
	    PROBLEM_BIT(PROBLEM_UNINITIALISED))

/* The words of --problems, by enum problem, and then NULL. */
extern const char *const problem_names[];

enum cause {
	CAUSE_CYCLE,	   /* Each thread waits for the next. */
	CAUSE_RELOCK,	   /* A thread waits for a lock that it holds. */
	CAUSE_ABANDONED,   /* The lock's holder has ended. */
	CAUSE_ALL_WAITING, /* No thread is left to end the wait. */
	CAUSE_OUT_OF_OBJECT,
	CAUSE_OUT_OF_MEMBER,
	CAUSE_FREED,
	CAUSE_MOVED, /* By realloc(). */
	CAUSE_DOUBLE_FREE,
	CAUSE_INTERIOR_FREE,
	CAUSE_WILD_FREE,
	CAUSE_MISMATCHED_FREE,
	CAUSE_UNORDERED,
	CAUSE_DECIDES_BRANCH,
	CAUSE_FORMS_ADDRESS,
	CAUSE_GIVEN_TO_LIBRARY,
	CAUSE_WRITTEN_OUT,
	CAUSE_INVERSION,
	CAUSE_UNREACHABLE
};

enum relation {
	RELATED_ALLOCATION,
	RELATED_FREE,
	RELATED_ACCESS, /* The other one of a race. */
	RELATED_READ,	/* Of the uninitialised bytes. */
	RELATED_COPY,
	RELATED_HOLD,
	RELATED_WAIT,
	RELATED_LOCK /* The acquisition of a lock while another was held. */
};

struct related {
	enum relation relation;
	struct snapshot at;
};

struct finding {
	enum problem problem;
	enum cause cause;
	struct snapshot at;
	const struct mt_position *position; /* The line that is blamed. */
	const struct object *object;	    /* NULL if it is not known. */
	const char *field;		    /* Likewise. */
	/* The object or member that was misused; for a leak, the bytes lost. */
	uint64_t start, size;
	uint64_t count;
	GArray *related; /* Of struct related. */
};

struct findings {
	GPtrArray *all; /* Of struct finding. */
	GHashTable *by_key;
};

/* Findings of one problem with equal keys are one. Text must be interned. */
struct finding_key {
	enum problem problem;
	const void *parts[3];
};

void findings_init(struct findings *);
void findings_clear(struct findings *);

/*
 * Counts one more occurrence. The first is copied from `model`, which needs no
 * position, count or list, and its `count` is then 1.
 */
struct finding *findings_add(
    struct findings *, struct finding_key, const struct finding *model);

void finding_relate(struct finding *, enum relation, const struct snapshot *);

/* Drops the findings whose count has been set to 0, and sorts the rest. */
void findings_finish(struct findings *);

/* One pointer for all the positions on one line of source. */
const void *line_key(const struct mt_position *);

/* Likewise for the blocks of one line, whoever called it. It may be NULL. */
const void *object_key(const struct object *);

#endif
