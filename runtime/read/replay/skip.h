/*
 * Finds a stream's call stack at the start of a part, reading as little of the
 * earlier log as it can.
 *
 * It replays from the nearest checkpoint, with no events. Each finished part
 * says how shallow a frame ran in it. Once a frame at some depth has run, all
 * that earlier parts did at greater depths is gone, so those parts are skipped.
 * A part that does not say, as in format 1, is always replayed.
 */
#ifndef READ_SKIP_H
#define READ_SKIP_H

#include "replay/stream.h"

/* All zeros is an idle one. It must not move while it is in use. */
struct skipper {
	struct batch batch;
	struct decoder decoder;
	struct stream stream;
	struct checkpoint *saved;
};

/* Moves one of a decoder's streams to just before `part`. */
void skip_to_part(struct skipper *, struct stream *, size_t part);

/* Needed before it is used on another trace. */
void skipper_clear(struct skipper *);

#endif
