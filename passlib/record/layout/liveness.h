/* Finds the values that each restart must state. */
#ifndef PASSLIB_LIVENESS_H
#define PASSLIB_LIVENESS_H

#include "record/layout/groups.h"

/* Fills in each group's `live_terms`. Returns false if there are too many. */
bool liveness_find(struct layout *);

#endif
