/* Adds calls of the user's own functions where hook rules ask for them. */
#ifndef PASSLIB_HOOKS_H
#define PASSLIB_HOOKS_H

#include "hooks/context.h"

/*
 * The early pass adds enter and leave hooks, and must run before inlining. The
 * late pass adds all else, but adds no blocks until ir_inline_helpers().
 */
bool hooks_add(struct hook_context, bool is_early);

#endif
