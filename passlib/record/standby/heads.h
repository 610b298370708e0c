/* Chooses the loops at which a running function may switch body. */
#ifndef PASSLIB_HEADS_H
#define PASSLIB_HEADS_H

#include "record/function/traced.h"

/* Returns the loops' heads, as blocks. The caller frees the array. */
GPtrArray *choose_heads(const struct traced_function *);

#endif
