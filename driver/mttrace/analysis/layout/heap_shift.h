/*
 * Predicts where heap blocks move to when those of one structure change size.
 * An allocator puts blocks side by side, so each address moves by what was
 * saved in the blocks before it in the same stretch of the heap. Memory
 * is reused, so of the blocks that overlap, only the latest in use counts.
 */
#ifndef ANALYSIS_LAYOUT_HEAP_SHIFT_H
#define ANALYSIS_LAYOUT_HEAP_SHIFT_H

#include <glib.h>
#include <stdint.h>

/* `blocks` is a set of the blocks' addresses, or NULL. */
struct heap_shift *heap_shift_new(GHashTable *blocks, uint64_t block_size);
void heap_shift_free(struct heap_shift *);

/* The room that the allocator saves on each block that is so much smaller. */
int64_t heap_shift_saving(const struct heap_shift *, int64_t shrinkage);

/* Notes that the block at an address is in use. */
void heap_shift_use(struct heap_shift *, uint64_t address);

/* How many of the blocks come before an address, in its stretch of the heap. */
uint64_t heap_shift_rank(struct heap_shift *, uint64_t address);

#endif
