/* Tells which calls hand memory to code whose accesses are not in the trace. */
#ifndef ANALYSIS_HEAP_CALLEES_H
#define ANALYSIS_HEAP_CALLEES_H

#include "mttrace.h"

struct callees *callees_new(const struct mt_program *);
void callees_free(struct callees *);

/* Whether a site names a function that no traced unit defines. */
bool callee_is_untraced(struct callees *, const struct mt_site *);

/* A call that may pass such a function pointers that are not logged, or NULL.
 */
const struct mt_site *callees_find_unfollowed(struct callees *);

#endif
