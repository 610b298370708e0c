/* Puts the stories of an inquiry into words. */
#ifndef OUTPUT_HISTORY_STORY_H
#define OUTPUT_HISTORY_STORY_H

#include "analysis/history/inquiry.h"
#include "output/history_listing.h"

void history_tell_stories(struct history_listing *, const struct inquiry *);

#endif
