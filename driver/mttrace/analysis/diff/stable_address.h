/* Addresses in terms that hold from one run to the next, ASLR or not. */
#ifndef ANALYSIS_DIFF_STABLE_ADDRESS_H
#define ANALYSIS_DIFF_STABLE_ADDRESS_H

#include "state/event_cursor.h"

struct location {
	uint64_t anchor; /* A fingerprint of what `offset` is measured from. */
	uint64_t offset;
};

/* `site_keys` has a fingerprint for each site, and must outlast it. */
struct locator *locator_new(
    struct cursor *, const uint64_t *site_keys, const struct mt_program *other);
void locator_free(struct locator *);

/* Call these whenever the cursor has been rewound, or has moved. */
void locator_rewind(struct locator *);
void locator_follow(struct locator *);

struct location locator_find(struct locator *, uint64_t address);

#endif
