/*
 * Makes an event wherever a line of source begins. The events take no bytes of
 * the log. They are placed as a line table's rows are, so that a debugger stops
 * where gdb would.
 */
#ifndef PASSLIB_STATE_STATEMENTS_H
#define PASSLIB_STATE_STATEMENTS_H

#include "record/state/context.h"

/* Call it once the function's variables have been declared. */
void statements_find(struct function_state *);

void statements_probe(struct function_state *, const struct probe *);

#endif
