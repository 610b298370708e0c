/*
 * Makes the batches of a merge: first the frames that are open at its start,
 * then its events, cut at both ends, and last any fatal signal.
 */
#ifndef READ_DELIVER_H
#define READ_DELIVER_H

#include "replay/merge.h"

/* Fills the batch, perhaps with nothing. Returns false at the end. */
bool merge_next(struct merge *);

#endif
