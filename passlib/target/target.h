/* Chooses the description of the machine that a module is for. */
#ifndef PASSLIB_TARGET_H
#define PASSLIB_TARGET_H

#include "target/machine.h"

/* Returns NULL if mtcc has no runtime for the triple. */
const struct target *target_find(const char *triple);

#define target_of(module) target_find(LLVMGetTarget(module))

#endif
