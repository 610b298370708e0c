#ifndef PASSLIB_PRUNE_H
#define PASSLIB_PRUNE_H

#include "ir/ir.h"

/*
 * Does early what code generation would do: drops dead code that optimisation
 * has not seen, and turns a look-up in a relative table into a load.
 */
void prune_module(struct ir *);

#endif
