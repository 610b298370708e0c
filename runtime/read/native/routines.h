/* The machine code that all paths share. */
#ifndef READ_NATIVE_ROUTINES_H
#define READ_NATIVE_ROUTINES_H

#include "native/output.h"

/* Returns false if there is no room for them. */
bool routines_make(struct native *);

#endif
