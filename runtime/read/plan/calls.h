/* What a plan says about where a call goes. */
#ifndef READ_PLAN_CALLS_H
#define READ_PLAN_CALLS_H

#include "plan/program.h"

/* Whether mtcc added the call, or it is to <mtcc.h>. */
bool call_is_internal(const struct site *call);

/*
 * Whether a function that is entered straight after a call is not its callee.
 * An untraced function, such as qsort(), may call back at once.
 */
bool is_callback(const struct site *call, const struct function *entered);

/*
 * The site of an event that the recorder logged inside a call, or NULL if the
 * caller was not built to record that kind.
 */
const struct site *site_inside_call(const struct site *call, enum mt_kind);

#endif
