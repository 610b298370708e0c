/*
 * Drops an access to the line that its set touched last: see mt_drop_repeats().
 *
 * The data has the address of that line for each set, a line apart, so that
 * masking an address gives its entry. Forgetting an entry is always safe.
 */
#ifndef READ_NATIVE_REPEATS_H
#define READ_NATIVE_REPEATS_H

#include "native/output.h"

/* Makes the table and the routines. */
void repeats_prepare(struct native *);

bool repeats_may_drop(const struct native *, const struct instruction *);

/*
 * Compiles the test of an access whose address is in RAX. If it is kept, its
 * event goes `offset` bytes past OUT, and OUT moves on by one event. `hits` is
 * the counter of its path.
 */
void repeats_compile(
    struct native *, const struct mt_event *, int32_t offset, uint32_t hits);

/* Forgets all lines, or those that some events touch. */
void repeats_forget(struct native *);
void repeats_forget_events(struct native *, const struct mt_event *, size_t);

/* Whether an event of this kind can change the order of a set. */
bool touches_lines(enum mt_kind);

#endif
