/* Double, wild and mismatched frees. */
#ifndef ANALYSIS_CHECK_BAD_FREES_H
#define ANALYSIS_CHECK_BAD_FREES_H

#include "analysis/check/heap.h"

/* Reports what is wrong with a free. Returns whether it takes effect. */
bool free_is_sound(struct checker *, const struct mt_event *);

/* A process that dies in free() of an unknown address had no such block. */
void bad_frees_note_signal(struct checker *, const struct mt_event *);

#endif
