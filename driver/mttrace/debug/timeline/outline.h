/*
 * An outline says which memory a stretch of the run used, which statements ran
 * in it, and how far its stacks unwound. It has no values, so it is more than
 * ten times quicker to make than summaries are, and a search uses it to pass
 * over what has not been summarised yet. It may say "yes" where the summaries
 * say "no", but never the reverse.
 */
#ifndef DEBUG_OUTLINE_H
#define DEBUG_OUTLINE_H

#include "debug/timeline/replay.h"

/* A patch of memory has a bit for each of its 64 cells. */
#define CELL_SIZE 4
#define PATCH_SIZE (UINT64_C(64) * CELL_SIZE)

enum memory_use {
	USE_LOAD,
	USE_STORE,
	USE_OBJECT_EVENT,   /* An object begins, is freed or is handed over. */
	USE_FRAME,	    /* A frame opens, and may use any of its locals. */
	USE_REDUNDANT_LOAD, /* As in struct replay. Summaries omit these. */
	USE_COUNT
};

struct patch {
	uint64_t number, cells[USE_COUNT];
};

/* A range that is too large for patches. */
struct area {
	uint64_t address, size;
	enum memory_use use;
};

struct outline {
	GArray *patches; /* Sorted by number. */
	GArray *areas;
	GArray *streams;    /* Of struct stream_use, for those that ran. */
	GArray *statements; /* The sites of those that ran, sorted. */
};

void outline_free(struct outline *);

/* The bytes of memory that it takes. */
size_t outline_size(const struct outline *);

/* Whether a summary could have a run or a span in the range. */
bool outline_touches(const struct outline *, uint64_t address, uint64_t size);

bool outline_reads(const struct outline *, uint64_t address, uint64_t size);
bool outline_writes(const struct outline *, uint64_t address, uint64_t size);

/* Whether an object could begin, be freed or be handed over in the range. */
bool outline_has_object_event(
    const struct outline *, uint64_t address, uint64_t size);

/* The cells of an address's patch, from its own to that of `last`. */
static inline uint64_t
cells_between(uint64_t address, uint64_t last)
{
	return (UINT64_MAX << address / CELL_SIZE % 64) &
	    (UINT64_MAX >> (63 - last / CELL_SIZE % 64));
}

#endif
