/*
 * Code generation and debuggers add calls that the pass has not seen, and these
 * may reach traced code in the middle of a group. The caller then has its
 * cursor in a register, and the one in memory points at a tag, not at a zero.
 * A function's entry tests for that.
 *
 * Such a call, an intrusion, is not recorded: it writes to scratch memory and
 * leaves the stream alone, so the interrupted group is unharmed.
 */
#ifndef RECORD_INTRUSION_H
#define RECORD_INTRUSION_H

#include "log/stream.h"

/*
 * Takes the arguments of a restart. Returns the cursor for an intrusion to go
 * on with, or NULL if the code is not in one.
 */
uint8_t *intrusion_restart(
    const uint8_t *cursor, uint32_t point, const uint64_t *frame);

/*
 * Prepares a stream's scratch memory so that the test works there too, and
 * returns a cursor in it.
 */
uint8_t *scratch_rewind(struct stream *, const uint8_t *cursor, uint32_t point);

#endif
