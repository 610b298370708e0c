/* Decodes the log of one thread, or of its signal handlers. */
#ifndef READ_STREAM_H
#define READ_STREAM_H

#include "file/log_reader.h"
#include "native/native.h"
#include "stack/stack.h"

/* What the streams of a process share. */
struct decoder {
	struct trace *trace;
	struct batch *batch;
	struct code_cache cache;
	struct native native;
	size_t checked_events; /* Later ones are not from machine code. */
	const struct stream *last_stream;
	struct parking parking;
	uint32_t death_site; /* Where the fatal signal struck, or 0. */
};

struct stream {
	struct decoder *decoder;
	struct log_reader log;
	struct stack stack;
	/* An exit whose way out is not yet known. */
	const struct path *dynamic;
	struct path *calling; /* The one just run, if it ended with a call. */
	uint32_t id, thread, index;
	uint64_t horizon;  /* It is read only up to this time. */
	uint64_t least_id; /* Machine code may stop within an item. */
	uint64_t time;	   /* In ticks: of its latest restart or stamp. */
	uint64_t item; /* The id of the group or record that is being read. */
	uint64_t stop; /* Items from this id on are left unread. */
	const uint8_t *limit; /* Groups that end by here need no checks. */
	uint64_t unsaved;     /* Bytes of log since its last checkpoint. */
	bool is_lost;	      /* There is a gap just behind. */
	bool is_closed;	      /* The log has said that no frames are left. */
	bool has_ended;
};

/* The id at which its next item starts. */
static inline uint64_t
stream_position(const struct stream *stream)
{
	const struct log_reader *log = &stream->log;

	return log->at != NULL ?
	    id_of_item(log->part, log->at - log->bytes.items) :
	    id_of_item(log->next, 0);
}

/* Runs a path in the top frame, and any that follow directly from it. */
static inline struct machine
stream_run(struct stream *stream, const struct path *path, const uint8_t *group)
{
	struct decoder *decoder = stream->decoder;
	struct batch *batch = decoder->batch;
	struct machine machine = {.batch = batch,
	    .whole = stream->limit,
	    .id_origin = stream->item - ((uintptr_t)group << ID_OFFSET_SHIFT)};

	/* A dynamic exit runs one more path before it looks at the room. */
	batch_reserve(batch,
	    batch->events.count + BATCH_EVENTS +
		2 * decoder->cache.most_events + 1);
	machine.full = batch->events.items + BATCH_EVENTS;
	path->code->run(path->code, stack_slots(&stream->stack), group,
	    batch->events.items + batch->events.count, &machine);
	batch->events.count = machine.out - batch->events.items;
	return machine;
}

/* Readies it for what a batch asks, keeping its code if that still serves. */
void decoder_open(struct decoder *, struct trace *, struct batch *);
void decoder_close(struct decoder *);

/* Tells the filter of repeats about events that machine code did not make. */
void decoder_check_events(struct decoder *);

/* Forgets all that has been counted or touched so far. */
void decoder_forget(struct decoder *);

/* Readies the stream with this index in the decoder's trace, at its start. */
void stream_init(
    struct stream *, struct decoder *, struct log_source *, uint32_t index);
void stream_clear(struct stream *);

/* Says that events are missing, and forgets the frames. */
void stream_add_gap(struct stream *, enum mt_why);

#endif
