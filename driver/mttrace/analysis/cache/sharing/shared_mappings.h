/*
 * Memory that several processes have in common: a MAP_SHARED mapping that a
 * child inherited, or that two processes made of one file. Each such line gets
 * a number that is the same in all of them, and that no address has.
 */
#ifndef ANALYSIS_CACHE_SHARED_MAPPINGS_H
#define ANALYSIS_CACHE_SHARED_MAPPINGS_H

#include "base/address_range.h"
#include "input/session.h"

#define FIRST_COMMON_LINE (UINT64_C(1) << 63)

/* Makes a pass if there are several processes. NULL if none maps any. */
struct shared_mappings *shared_mappings_find(struct session *, unsigned shift);
void shared_mappings_free(struct shared_mappings *);

/* All that a process may share is within this. Any thread may ask. */
struct address_range shared_mappings_bounds(
    const struct shared_mappings *, const struct mt_process *);

/* The common number of a process's line, or else the line itself. */
uint64_t shared_mappings_line(
    struct shared_mappings *, const struct mt_process *, uint64_t line);

#endif
