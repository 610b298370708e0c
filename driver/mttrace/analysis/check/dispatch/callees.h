/* What an untraced function may have done that the trace does not show. */
#ifndef ANALYSIS_CHECK_DISPATCH_CALLEES_H
#define ANALYSIS_CHECK_DISPATCH_CALLEES_H

#include "mttrace.h"

/* Returns a set of enum callee_trait, for the callee of a call's site. */
unsigned callee_traits(const struct mt_site *);

#endif
