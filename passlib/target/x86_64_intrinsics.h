#ifndef PASSLIB_X86_64_INTRINSICS_H
#define PASSLIB_X86_64_INTRINSICS_H

#include "target/intrinsic.h"

extern const struct intrinsic x86_64_intrinsics[];

#endif
