/* Divides a function into groups and nodes, walking it in reverse postorder. */
#ifndef PASSLIB_LAYOUT_H
#define PASSLIB_LAYOUT_H

#include "record/layout/groups.h"

/* The first five members of the layout must be set. */
void layout_build(struct layout *);
void layout_clear(struct layout *);

#endif
