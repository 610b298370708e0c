/*
 * Writes what mttrace needs to follow values and pointers that are not logged:
 * the plan's flows, the provenance of its sites, and MT_BOUND events.
 */
#ifndef PASSLIB_FLOWS_H
#define PASSLIB_FLOWS_H

#include "record/function/traced.h"

/* The function must have been probed. */
void flows_write(struct traced_function *);

#endif
