/*
 * Applies the `allocator` and `deallocator` rules, by adding calls of the
 * runtime that the pass later takes for allocations and frees. It is done
 * before optimisation, so that a function's blocks are seen where it is
 * inlined.
 */
#ifndef PASSLIB_POOLS_H
#define PASSLIB_POOLS_H

#include "debuginfo/position.h"
#include "ir/ir.h"
#include "rules/rules.h"

/* Fails if a rule names an argument that its function does not have. */
bool pools_mark(
    struct ir *, struct positions *, struct rules *, GString *error);

#endif
