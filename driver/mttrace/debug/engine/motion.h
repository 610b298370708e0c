/*
 * Moves through the run. Going backwards stops at the places that going
 * forwards does, so that each motion undoes its opposite.
 */
#ifndef DEBUG_MOTION_H
#define DEBUG_MOTION_H

#include "debug/engine/breakpoints.h"

enum motion_kind {
	MOTION_CONTINUE,
	MOTION_STEP,
	MOTION_NEXT,
	MOTION_UNTIL, /* As MOTION_NEXT, but never to an earlier line. */
	MOTION_FINISH /* Out of the selected frame: backwards, to its call. */
};

/* A front end's table adds this to the kind of a motion that goes backwards. */
#define REVERSED 0x100

enum stop_reason {
	STOP_ARRIVED,
	STOP_BREAKPOINT,
	STOP_WATCHPOINT,
	STOP_WATCH_ENDED, /* It has come to an end of the watched frame. */
	STOP_START,
	STOP_END,
	STOP_CRASH,
	STOP_THREAD_ENDED, /* The thread has no more lines, so nothing moved. */
	STOP_INTERRUPTED   /* Nothing moved. */
};

struct stop {
	enum stop_reason reason;
	enum direction direction;
	/* The caller deletes it, once it is reported, if it is temporary. */
	struct breakpoint *breakpoint;
	GError *error; /* From its condition. The caller frees it. */
	bool has_result;
	struct value result; /* What the finished function returned. */
};

/* `goal` is NULL, or more statements to stop at. */
struct stop debugger_move(
    struct debugger *, enum motion_kind, enum direction, const GArray *goal);

/*
 * Goes to the start, from where a breakpoint on the first line is yet to hit.
 */
struct stop debugger_rewind(struct debugger *);
struct stop debugger_go_to_end(struct debugger *);

#endif
