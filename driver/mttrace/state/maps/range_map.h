/* Ranges of addresses that do not overlap, and quick ways to find one. */
#ifndef STATE_RANGE_MAP_H
#define STATE_RANGE_MAP_H

#include "mttrace.h"

/* In mttrace, a variable, a block or a mapping. */
struct range {
	uint64_t base, size;
	/* The rest is the caller's, and starts as zeros. */
	struct object *object;
	const struct mt_variable *variable; /* NULL for a block. */
	const struct mt_type *type;	    /* A block's, if it is known. */
	uint8_t repeats;		    /* enum repetition, of that type. */
	bool has_children;		    /* Blocks were carved from it. */
	bool has_held_blocks;		    /* See blocks_overlap(). */
	bool is_carved;			    /* It was carved from a block. */
	bool is_inherited;		    /* From the process's parent. */
	bool is_empty;	    /* It has no bytes, though its size is 1. */
	bool is_handed;	    /* Untraced code was given a pointer into it. */
	uint8_t family;	    /* enum mt_family. */
	uint8_t level;	    /* Of nesting. */
	uint32_t site;	    /* That allocated it. */
	uint32_t allocator; /* Tells pools apart. */
	/*
	 * For state/access_memo.h. It is 0 until the range is looked up, and
	 * again once it ends or anything comes to lie in it.
	 */
	uint64_t key;
	uint64_t serial;
	uint64_t requested; /* `size` may also count what is merely usable. */
	uint64_t mark;	    /* For the map's listener. */
};

struct ranges *ranges_new(void);
void ranges_free(struct ranges *);

/* Any ranges in the way are removed. Returns NULL for an empty range. */
struct range *ranges_add(struct ranges *, uint64_t base, uint64_t size);

/* Makes a range longer. Nothing may be in the way. */
void ranges_extend(struct ranges *, struct range *, uint64_t size);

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
