/*
 * Writes a session in other tools' formats, to stdout. Each function returns
 * false if it found no events to write.
 */
#ifndef EXPORT_EXPORT_H
#define EXPORT_EXPORT_H

#include "analysis/flow/flame.h"
#include "input/session.h"

bool export_perfetto(struct session *);
bool export_folded(struct session *, enum flame_unit,
    const struct cache_geometry[CACHE_LEVELS]);
bool export_callgrind(
    struct session *, const struct cache_geometry[CACHE_LEVELS]);

enum record_format { RECORDS_LACKEY, RECORDS_DIN, RECORDS_BIN };

/*
 * A record for each event of `kinds`. Unless `split` is 0, it is a power of
 * two, and an access has a record for each block of that size that it touches.
 */
bool export_records(
    struct session *, enum record_format, unsigned kinds, uint64_t split);

#endif
