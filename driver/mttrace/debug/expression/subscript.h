/* The operator [], on arrays, pointers and the containers of libstdc++. */
#ifndef DEBUG_SUBSCRIPT_H
#define DEBUG_SUBSCRIPT_H

#include "debug/expression/value.h"

/* Puts the element in place of the base. Returns false with an error. */
bool subscript(
    struct target *, struct value *base, struct value index, GError **);

#endif
