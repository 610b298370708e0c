/* Chooses which values to log, and which the reader is to compute. */
#ifndef PASSLIB_SLICE_H
#define PASSLIB_SLICE_H

#include "record/slice/terms.h"

/* These slots hold the values that are logged where they are used. */
#define SLOT_SCRATCH SLOT_FIRST
#define SLOT_FIRST_TERM (SLOT_SCRATCH + 3)

/*
 * Sets each term's choice, places and slot, and each use's `is_logged`. Returns
 * the number of slots.
 */
uint32_t slice_choose(struct terms *, enum mtpass_logging);

#endif
