/* Checks every reference in a plan once, so that its users need not. */
#ifndef READ_SOUNDNESS_H
#define READ_SOUNDNESS_H

#include "plan/tables.h"

bool tables_are_sound(const struct tables *unit, struct pool *scratch);

#endif
