/*
 * The memory that a process has allocated or mapped, and not yet freed. A block
 * may be carved from another, and then goes when that one does. Variables that
 * have no fixed address are kept here too.
 */
#ifndef STATE_BLOCKS_H
#define STATE_BLOCKS_H

#include "state/maps/range_map.h"

/* It is called just before a block goes, for whatever reason. */
typedef void block_listener(void *data, const struct range *);

struct blocks *blocks_new(void);
void blocks_free(struct blocks *);
void blocks_listen(struct blocks *, block_listener *, void *data);

/* Starts with what the process inherited, if its parent was read before it. */
void blocks_begin_process(struct blocks *, const struct mt_process *);

/* A number that is greater than all that were given before. */
uint64_t blocks_next_serial(struct blocks *);

/*
 * Adds a copy of `model`, which must have a family, and gives it a serial and a
 * level. What was in the way is removed. Returns NULL if it has no bytes.
 */
struct range *blocks_add(struct blocks *, const struct range *model);

/* The innermost block that holds an address, or NULL. Mappings do not count. */
struct range *blocks_find(struct blocks *, uint64_t address);
struct range *blocks_find_mapping(struct blocks *, uint64_t address);

/* Whether a block lies in a mapping or a global, or was once seen to. */
bool blocks_overlap(struct blocks *, struct range *);

/* Whether there is just such a block, at any depth. */
bool blocks_has(struct blocks *, uint64_t base, enum mt_family, uint64_t size);

/* The block or mapping that a free by some family is meant for, or NULL. */
struct range *blocks_find_freed(
    struct blocks *, uint64_t address, enum mt_family);

/* Removes a block, and all that were carved from it. */
void blocks_remove(struct blocks *, struct range *);

/* Removes the blocks that lie wholly from `low` up to `high`. */
void blocks_clear(struct blocks *, uint64_t low, uint64_t high);

/* As munmap(), which may take part of a mapping, or several. */
void blocks_unmap(struct blocks *, uint64_t base, uint64_t size);

/* Lets the heap block at an address be used up to `size`. */
void blocks_extend(struct blocks *, uint64_t base, uint64_t size);

/* Notes that a child has the present blocks, and these variables. */
void blocks_fork(struct blocks *, uint32_t child, const struct range *variables,
    size_t count);

/* Calls the function for each block and mapping, inner ones first. */
void blocks_visit(struct blocks *, block_listener *, void *data);

/* The family of an MT_ALLOC or MT_FREE site, in a trace of any format. */
enum mt_family site_family(const struct mt_site *);

/* Whether its blocks are allocations, and not mappings or variables. */
static inline bool
family_is_heap(enum mt_family family)
{
	return family != MT_NO_FAMILY && family != MT_MAPPING &&
	    family <= MT_DECLARED;
}

#endif
