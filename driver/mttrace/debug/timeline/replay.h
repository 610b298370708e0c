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
	/* By function, once it has run. */
	struct frame_layout *_Atomic *layouts;
	bool *has_bindings; /* By function. */
	/* By site: it loads a local whose every store is in the trace. */
	bool *is_redundant;
	/* By site: it is a statement, or accesses a plain local by name. */
	bool *is_counted;
};

/* What a stream did in some stretch of the run. */
struct stream_use {
	uint32_t stream, thread;
	uint32_t least_depth; /* That its events are in, or return to. */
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

/* As mt_next(), but an error ends the process. Returns false at the end. */
bool next_batch(struct mt_reader *, const struct mt_batch **);

#endif
