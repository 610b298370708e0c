/* Decodes the log of one thread, or of its signal handlers. */
#ifndef READ_STREAM_H
#define READ_STREAM_H

#include "file/log_reader.h"
#include "replay/stack.h"

/* What the streams of a process share. */
struct decoder {
	struct trace *trace;
	struct parcel *parcel;
	struct codebook book;
	struct parking parking;
	struct unpacking unpacking;
	uint32_t death_site; /* Where the fatal signal struck, or 0. */
};

struct stream {
	struct decoder *decoder;
	struct feed feed;
	struct stack stack;
	const struct path
	    *dynamic; /* An exit whose way out is not yet known. */
	uint32_t id, thread, index;
	uint64_t time;	/* In ticks: of its latest restart or stamp. */
	bool is_lost;	/* There is a gap just behind. */
	bool is_closed; /* The log has said that no frames are left. */
};

/* Finds the time of its first event. */
void stream_peek(struct stream *);

/*
 * Adds events to the parcel until that is full, or the stream's time passes
 * `horizon`. Returns false when it has added its last.
 */
bool stream_decode(struct stream *, uint64_t horizon);

void stream_clear(struct stream *);

/* For the files that decode parts of it. */
void stream_add_gap(struct stream *, enum mt_why);

/* Runs a path in the top frame, and any that follow directly from it. */
static inline struct machine
stream_run(struct stream *stream, const struct path *path, const uint8_t *group)
{
	struct decoder *decoder = stream->decoder;
	struct parcel *parcel = decoder->parcel;
	struct machine machine = {
	    .parcel = parcel, .whole = stream->feed.whole};

	/* A dynamic exit runs one more path before it looks at the room. */
	VECTOR_RESERVE(&parcel->events,
	    parcel->events.count + PARCEL_EVENTS +
		2 * decoder->book.most_events + 1);
	machine.full = parcel->events.items + PARCEL_EVENTS;
	path->code->run(path->code, stack_slots(&stream->stack), group,
	    parcel->events.items + parcel->events.count, &machine);
	parcel->events.count = machine.out - parcel->events.items;
	return machine;
}

#endif
