/*
 * Spares a cache model most accesses. A class is a group of a level's sets, and
 * to touch the line that its class touched last is a hit that changes nothing.
 */
#ifndef MODEL_SIEVE_H
#define MODEL_SIEVE_H

#include "model/level.h"
#include "mttrace.h"

#define SIEVE_CLASSES 128

struct sieve {
	const struct mt_event *events;
	uint64_t *touched; /* By site: lines, whether or not they are kept. */

	unsigned shift;
	uint64_t class_mask;
	uint64_t last_ends[SIEVE_CLASSES]; /* The last byte of each line. */
};

/* Needed at first, and after the level has seen touches that this has not. */
void sieve_reset(struct sieve *, const struct level *);

/*
 * Keeps the touches that matter, at most two for each event from `first`.
 * Returns where it stopped: at `end`, or at an access of over two lines.
 */
size_t sieve_run(struct sieve *, size_t first, size_t end, struct touch *kept,
    size_t *count);

#endif
