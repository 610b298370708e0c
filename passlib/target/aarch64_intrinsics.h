#ifndef PASSLIB_AARCH64_INTRINSICS_H
#define PASSLIB_AARCH64_INTRINSICS_H

#include "target/intrinsic.h"

extern const struct intrinsic aarch64_intrinsics[];

#endif
