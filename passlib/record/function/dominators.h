/* A block dominates another if every path from the entry to it passes there. */
#ifndef PASSLIB_DOMINATORS_H
#define PASSLIB_DOMINATORS_H

#include "record/function/cfg.h"

/*
 * Returns the rank of each block's nearest dominator, by the block's own rank.
 * The entry is its own. The caller frees the array.
 */
uint32_t *dominators_find(const struct cfg *);

#endif
