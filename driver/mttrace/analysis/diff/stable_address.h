/* Addresses in terms that hold from one run to the next, ASLR or not. */
#ifndef ANALYSIS_DIFF_STABLE_ADDRESS_H
#define ANALYSIS_DIFF_STABLE_ADDRESS_H

#include "state/event_cursor.h"

#define PAGE_BYTES 4096

struct location {
	uint64_t anchor; /* A fingerprint of what `offset` is measured from. */
	uint64_t offset;
};

/* `site_keys` has a fingerprint for each site, and must outlast it. */
struct locator *locator_new(
    struct cursor *, const uint64_t *site_keys, const struct mt_program *other);
void locator_free(struct locator *);

/*
 * Call this when the cursor has been rewound. `pages` are those that count as
 * already used by the first stream, in order. They must outlast the pass.
 */
void locator_rewind(struct locator *, const GArray *pages);

/* Call this whenever the cursor has moved. */
void locator_follow(struct locator *);

/* The anchor of a local, or of a global that both runs know; or else 0. */
uint64_t locator_anchor(const struct locator *, const struct mt_variable *);

struct location locator_find(struct locator *, uint64_t address);

#endif
