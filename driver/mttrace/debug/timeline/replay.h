/* What is known of a process whatever the moment: its sites and its frames. */
#ifndef DEBUG_REPLAY_H
#define DEBUG_REPLAY_H

#include "debug/symbols/symbols.h"

/* Where a function's locals are, measured from its frame. */
struct frame_layout {
	int64_t low, high;
	int64_t offsets[];
};

/* What the segments of a process share. Any thread may use it. */
struct replay {
	const struct mt_program *program;
	const struct mt_process *process;
	const struct symbols *symbols;
	struct frame_layout *_Atomic
	    *layouts;	    /* By function, once it has run. */
	bool *has_bindings; /* By function. */
	/* By site: it loads a local whose every store is in the trace. */
	bool *is_redundant;
};

void replay_init(struct replay *, const struct mt_program *,
    const struct mt_process *, const struct symbols *);
void replay_clear(struct replay *);

/*
 * A function's layout, which is learnt from its first MT_ENTER or MT_PUSH that
 * has an address. Until then it is NULL.
 */
const struct frame_layout *replay_layout(const struct replay *,
    const struct mt_function *, const struct mt_batch *,
    const struct mt_event *);

#endif
