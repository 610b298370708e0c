/* Proposes the changes to a structure that are worth a replay. */
#ifndef ANALYSIS_LAYOUT_PROPOSALS_H
#define ANALYSIS_LAYOUT_PROPOSALS_H

#include "analysis/layout/candidate.h"

/*
 * Adds trials to a candidate whose usage is known. Its orders come first, with
 * those that change least before the others. No order is larger than before.
 */
void proposals_add(struct candidate *, uint64_t line_size);

#endif
