/* Counts the events at each site without making most of them. */
#ifndef READ_TALLY_H
#define READ_TALLY_H

#include "replay/merge.h"

/* Adds one trace to the parcel's tally, using a merge that is closed. */
void tally_trace(
    struct merge *, struct trace *, struct parcel *, uint32_t thread);

#endif
