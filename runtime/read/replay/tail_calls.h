/* What the plans say about the tail calls that name their callees. */
#ifndef READ_TAIL_CALLS_H
#define READ_TAIL_CALLS_H

#include "file/trace.h"

/* Whether any function that ran has a tail call to this one. */
bool is_tail_called(const struct trace *, const struct function *);

/* Whether tail calls can lead from it back to it. True if in doubt. */
bool may_recur_by_tail_calls(const struct trace *, const struct function *);

#endif
