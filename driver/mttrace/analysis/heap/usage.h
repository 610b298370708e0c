/* Which bytes have been read, and written, since they were allocated. */
#ifndef ANALYSIS_HEAP_USAGE_H
#define ANALYSIS_HEAP_USAGE_H

#include "state/maps/shadow_memory.h"

/* Bytes are followed in lines, which have a bit for each. */
enum { USAGE_SHIFT = 6, USAGE_LINE = 1 << USAGE_SHIFT };

/* The bits of the line at `address` for `size` bytes that do not leave it. */
static inline uint64_t
usage_bits(uint64_t address, uint64_t size)
{
	return UINT64_MAX >> -size % USAGE_LINE << address % USAGE_LINE;
}

struct waste {
	uint64_t untouched, unread;
};

struct shadow_memory *usage_new(void);

void usage_mark(
    struct shadow_memory *, uint64_t address, uint64_t size, bool is_write);

/* `bits` has a mask for reads, and then one for writes. */
void usage_mark_line(
    struct shadow_memory *, uint64_t number, const uint64_t bits[2]);

/*
 * Forgets the past uses of a new block. If it is carved from another, they
 * still count for that one.
 */
void usage_reset(
    struct shadow_memory *, uint64_t address, uint64_t size, bool is_carved);

struct waste usage_waste(
    struct shadow_memory *, uint64_t address, uint64_t size, bool is_carved);

#endif
