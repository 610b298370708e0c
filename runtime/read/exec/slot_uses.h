/* Finds which of a function's slots the wanted events depend on, and where. */
#ifndef READ_SLOT_USES_H
#define READ_SLOT_USES_H

#include "exec/translate.h"

/* Returns an enum slot_use for each slot. */
const uint8_t *find_slot_uses(
    const struct translation *, struct pool *, struct pool *scratch);

#endif
