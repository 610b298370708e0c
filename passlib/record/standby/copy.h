#ifndef PASSLIB_COPY_H
#define PASSLIB_COPY_H

#include "record/function/traced.h"

/*
 * Copies the reachable blocks, with the instructions that both bodies have and
 * whatever those use. The copies go first. Returns a map from blocks and
 * instructions to their copies.
 */
GHashTable *copy_body(struct traced_function *);

#endif
