/* The parts of the address space in which the program can keep pointers. */
#ifndef RECORD_REGIONS_H
#define RECORD_REGIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The kernel's usual limit on the number of mappings. */
#define REGIONS_MAX 65530

struct region {
	uint64_t start, end;
	bool
	    may_hold_blocks; /* It is neither the stack nor a library's data. */
};

struct regions {
	size_t count;
	uint64_t bytes;
	struct region items[REGIONS_MAX]; /* In order of address. */
};

/*
 * Fills a zeroed list from /proc/self/maps. The main stack is taken to begin at
 * `stack_top`, if that is within it.
 */
bool regions_read(struct regions *, uint64_t stack_top);

bool regions_may_hold_block(const struct regions *, uint64_t address);

#endif
