/*
 * Chooses where a term is logged or computed. A value is often needed on only
 * some of the paths from its definition: a pointer once it is known not to be
 * null, or an argument when the quick way out is not taken. The term is then
 * deferred to the starts of later blocks, and other paths log nothing for it.
 *
 * Each block that needs the term must be dominated by one of its places. The
 * set of places that runs least often is found on the dominator tree.
 */
#ifndef PASSLIB_PLACEMENT_H
#define PASSLIB_PLACEMENT_H

#include "record/slice/terms.h"

struct placer;

struct placer *placer_new(struct terms *);
void placer_free(struct placer *);

/* Notes that the reader needs a term, which may be NULL, within a block. */
void term_add_need(struct term *, const struct block *);

/*
 * Takes the needs that events have noted, and adds those of computed terms for
 * their operands. Sets the `places` and the `frequency` of every term that is
 * in use, and forgets the needs.
 */
void place_terms(struct placer *);

#endif
