/* The analysis behind `mttrace loops`: turns, dependences and strides. */
#ifndef LOOPS_LOOPS_H
#define LOOPS_LOOPS_H

#include "analysis/analysis.h"
#include "analysis/loops/dependences.h"

/* How one access moves from one turn of the loop around it to the next. */
struct stride {
	const struct mt_site *site;
	const struct loop *loop;
	const struct object_field *data; /* What it touched first. */
	uint64_t count;
	int64_t bytes;	      /* The commonest move, if one is a majority. */
	uint64_t moves, same; /* All its moves, and at least so many of that. */
	uint64_t lead;	      /* Of that move, in Boyer and Moore's vote. */
	uint64_t address, time; /* Of its last access, and of that turn. */
};

struct loop_analysis {
	struct analysis analysis;
	const struct session *session;
	struct nests *nests;
	struct dependences *dependences;
	struct stride *strides; /* By site. */
};

struct loop_analysis *loop_analysis_new(const struct session *);
void loop_analysis_free(struct loop_analysis *);

/* Whether at least nine in ten of the moves are known to be `bytes`. */
static inline bool
stride_is_regular(const struct stride *stride)
{
	return stride->moves != 0 && stride->same >= stride->moves * 0.9;
}

#endif
