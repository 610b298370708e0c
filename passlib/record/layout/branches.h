/* Decides how the log tells which way each branch went. */
#ifndef PASSLIB_BRANCHES_H
#define PASSLIB_BRANCHES_H

#include "record/function/traced.h"

/* Splits the edges that need a block. Must be called before probing. */
void branches_prepare(struct traced_function *);
bool block_starts_group(const struct block *);

#endif
