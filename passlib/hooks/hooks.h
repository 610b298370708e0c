/* Calls of the user's own functions, where hook rules ask for them. */
#ifndef PASSLIB_HOOKS_H
#define PASSLIB_HOOKS_H

#include "ir/ir.h"
#include "rules/rules.h"

/* Enter and leave hooks, which must go in before anything is inlined. */
bool hooks_add_early(
    struct ir *, struct positions *, struct rules *, GString *error);

/*
 * Access and branch hooks, and what shows the runtime how frames are left.
 * Adds no blocks until ir_inline_helpers(). `kinds` is --mt-trace's.
 */
bool hooks_add_late(struct ir *, struct positions *, struct rules *,
    unsigned kinds, GString *error);

#endif
