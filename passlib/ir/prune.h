#ifndef PASSLIB_PRUNE_H
#define PASSLIB_PRUNE_H

#include "ir/ir.h"

/* Removes from unoptimised code what code generation would have dropped. */
void prune_module(struct ir *);

#endif
