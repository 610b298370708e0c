/*
 * A quick test of how far two runs agree, which needs no objects.
 *
 * ASLR moves memory by whole pages, and the main stack as a whole. So each run
 * numbers its pages in order of first use, and hashes its steps with addresses
 * in those terms. Globals and allocations count as uses of all their pages, and
 * go into the hash too. Where the hashes are equal, each object is therefore at
 * the same place in both runs, and each access at the same place in its object.
 * Unequal hashes prove nothing, and leave the rest to the exact comparison.
 *
 * The two runs are hashed at the same time, and the hashes are compared at
 * checkpoints. The test ends at a gap, or when a second thread or process
 * appears.
 */
#ifndef ANALYSIS_DIFF_COMMON_START_H
#define ANALYSIS_DIFF_COMMON_START_H

#include "analysis/diff/steps.h"

/* Sets each run's known start. Returns true if that is the whole of both. */
bool find_common_start(struct steps *runs[2]);

#endif
