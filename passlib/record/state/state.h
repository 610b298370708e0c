/*
 * The kind `state`: what a debugger needs besides values. These calls do
 * nothing for code that lacks the kind.
 */
#ifndef PASSLIB_STATE_H
#define PASSLIB_STATE_H

#include "record/probe/probe.h"

/* Call it before any function is changed. */
void state_begin_unit(struct unit *);

/* Completes the plan's declarations. */
void state_end_unit(struct unit *);

/* Returns what probe_function() is to be given, which may be NULL. */
const struct probe_extension *state_begin_function(struct traced_function *);
void state_end_function(struct traced_function *);

#endif
