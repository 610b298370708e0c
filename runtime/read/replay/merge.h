/* Reads the streams of one process together, in order of time. */
#ifndef READ_MERGE_H
#define READ_MERGE_H

#include "replay/stream.h"

/* All zeros is one that is closed. */
struct merge {
	struct decoder decoder;
	VECTOR(struct stream) streams;
	VECTOR(struct stream *) waiting; /* A heap, with the earliest first. */
	uint64_t latest;		 /* The time of the last batch. */
	bool owes_signal;
};

/* Reads one thread, or all if `thread` is 0, as the parcel asks. */
void merge_open(
    struct merge *, struct trace *, struct parcel *, uint32_t thread);
void merge_close(struct merge *);

/* Fills the parcel, perhaps with nothing. Returns false at the end. */
bool merge_next(struct merge *);

/* The share of its log that has been loaded, from 0 to 1. */
double merge_progress(const struct merge *);

#endif
