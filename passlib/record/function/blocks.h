/*
 * Writes the control-flow graph to the plan as users see it, with named blocks
 * and labelled edges.
 */
#ifndef PASSLIB_BLOCKS_H
#define PASSLIB_BLOCKS_H

#include "record/function/traced.h"

/* Must be called before any block or edge is changed. */
void blocks_write(struct traced_function *);

#endif
