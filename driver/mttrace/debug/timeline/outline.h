/*
 * An outline says which memory a slice used and how far its stacks unwound. It
 * has no values, so it is several times quicker to make than the slice's
 * summaries, and a far search uses it to pass over slices that have none yet.
 * It may say "yes" where the summaries say "no", but never the reverse.
 */
#ifndef DEBUG_OUTLINE_H
#define DEBUG_OUTLINE_H

#include "debug/timeline/replay.h"

struct outline;

/* Reads the events between two moments. Returns NULL if the reader fails. */
struct outline *outline_make(const struct replay *, struct mt_reader *,
    const struct mt_moment *from, const struct mt_moment *to);
void outline_free(struct outline *);

/* The bytes of memory that it takes. */
size_t outline_size(const struct outline *);

/* Whether a summary could have a run or a span in the range. */
bool outline_touches(const struct outline *, uint64_t address, uint64_t size);

/* Whether summary_writes() could be true. */
bool outline_writes(const struct outline *, uint64_t address, uint64_t size);

/* Whether an object could begin, be freed or be handed over in the range. */
bool outline_has_object_event(
    const struct outline *, uint64_t address, uint64_t size);

/* Whether the stream could open or close a frame no deeper than `depth`. */
bool outline_unwinds(const struct outline *, uint32_t stream, uint32_t depth);

#endif
