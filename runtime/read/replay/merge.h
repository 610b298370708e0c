/*
 * Reads the streams of one process together. Items are in order of their
 * stream's time just before them, and then of their stream's index.
 */
#ifndef READ_MERGE_H
#define READ_MERGE_H

#include "replay/skip.h"

/* What to read. A moment in another process stands for the start or the end. */
struct selection {
	struct mt_moment from, to;
	uint32_t thread;  /* 0 for all. */
	bool reads_ahead; /* Another thread unpacks the next part. */
};

/* All zeros is one that is closed. */
struct merge {
	struct log_source source;
	struct decoder decoder;
	struct skipper skipper;
	struct selection selection;
	VECTOR(struct stream) streams;
	VECTOR(struct stream *) waiting; /* A heap, with the earliest first. */
	uint64_t latest;		 /* The time of the last batch. */
	size_t parts_read;
	size_t announced; /* Streams whose open frames have been given. */
	size_t held;	  /* If not 0, events from here on are still to give. */
	bool owes_signal;
};

/* It may be open already, and keeps its code if that still serves. */
void merge_open(
    struct merge *, struct trace *, struct batch *, const struct selection *);
void merge_close(struct merge *);

/* Fills the batch from the earliest waiting stream, and returns that. */
struct stream *merge_decode(struct merge *, const struct mt_moment *bound);

/* Passes over this much log, in the merged order. */
void merge_skip(struct merge *, uint64_t bytes);

/* The moment of the next item. */
struct mt_moment merge_moment(const struct merge *);

/* The share of its log that has been passed, from 0 to 1. */
double merge_progress(const struct merge *);

static inline bool
is_in_stream(const struct mt_moment *moment, const struct stream *stream)
{
	return moment->id != 0 && moment->stream == stream->index;
}

static inline struct mt_moment
moment_of_signal(uint32_t process)
{
	return (struct mt_moment){.id = ID_OF_SIGNAL,
	    .ticks = UINT64_MAX,
	    .process = process,
	    .stream = UINT32_MAX};
}

#endif
