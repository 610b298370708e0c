/* Turns an overrun into a finding. */
#ifndef ANALYSIS_CHECK_OVERRUNS_H
#define ANALYSIS_CHECK_OVERRUNS_H

#include "analysis/check/checker.h"

/* The access has left the `size` bytes at `start`. */
void report_overrun(struct checker *, const struct mt_event *, enum cause,
    uint64_t start, uint64_t size);

#endif
