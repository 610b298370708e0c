/* The part of a timeline that shows when threads waited and held locks. */
#ifndef EXPORT_PERFETTO_LOCKS_H
#define EXPORT_PERFETTO_LOCKS_H

#include "input/session.h"

/*
 * Continues a list of trace events, in which `origin` is shown as time 0.
 * `*any` says whether the list has an item.
 */
void perfetto_add_locks(
    struct session *, GString *, uint64_t origin, bool *any);

#endif
