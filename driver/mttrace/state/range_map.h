/* Ranges of addresses that do not overlap, and quick ways to find one. */
#ifndef STATE_RANGE_MAP_H
#define STATE_RANGE_MAP_H

#include "mttrace.h"
#include "state/field_names.h"

struct range {
	uint64_t base, size;
	/* The rest is the caller's, and starts as zeros. */
	uint64_t serial;
	struct object *object;
	const struct mt_variable *variable;
	struct layout layout;
};

struct ranges *ranges_new(void);
void ranges_free(struct ranges *);

/* Any ranges in the way are removed. Returns NULL for an empty range. */
struct range *ranges_add(struct ranges *, uint64_t base, uint64_t size);

/* Removes the range that starts at `base`. Returns whether there was one. */
bool ranges_remove(struct ranges *, uint64_t base);

/* The range that holds an address, or NULL. */
struct range *ranges_find(struct ranges *, uint64_t address);

/* The last range that starts at or before an address, or NULL. */
struct range *ranges_last_from(struct ranges *, uint64_t address);

static inline bool
range_holds(const struct range *range, uint64_t address)
{
	return address - range->base < range->size;
}

#endif
