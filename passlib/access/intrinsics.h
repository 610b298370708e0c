/* The intrinsics that every machine has, and the calls that stand for one. */
#ifndef PASSLIB_INTRINSICS_H
#define PASSLIB_INTRINSICS_H

#include "target/intrinsic.h"

/* Searches the machine's rows and the common ones. NULL if there is none. */
const struct intrinsic *intrinsic_find(
    const struct intrinsic *machine_rows, const char *name);

#endif
