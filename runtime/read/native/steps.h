/* Compiles the steps of a path. */
#ifndef READ_NATIVE_STEPS_H
#define READ_NATIVE_STEPS_H

#include "native/output.h"

bool can_compile_step(const struct instruction *);

/* The cache's `code` must hold the path's instructions. */
void compile_steps(struct native *, struct path *);

#endif
