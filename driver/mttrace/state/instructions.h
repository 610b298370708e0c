/*
 * Counts the IR instructions that ran, from how often each block was reached.
 * That is known for code built with `branch` or `counts`, in a trace of format
 * 2. A block that a crash or longjmp() cut short counts whole.
 */
#ifndef STATE_INSTRUCTIONS_H
#define STATE_INSTRUCTIONS_H

#include "input/session.h"

/* Whether any function's instructions can be counted. */
bool instructions_are_known(const struct mt_program *);

/*
 * Calls `visit` for the instructions at each position that ran and passes the
 * filters. A line may come many times. `tally` is from session_tally().
 */
void instructions_visit(const struct session *, const uint64_t *tally,
    void (*visit)(void *context, const struct mt_position *, uint64_t count),
    void *context);

uint64_t instructions_total(const struct session *, const uint64_t *tally);

#endif
