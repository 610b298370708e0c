/* A stream's log, one part at a time. */
#ifndef READ_LOG_READER_H
#define READ_LOG_READER_H

#include "abi.h"
#include "file/unpacker.h"

/* As far as a step can read from the start of its group. */
#define LOG_PADDING (ABI_SLACK + (PLAN_LANES_MAX + 2) * sizeof(uint64_t))

/* One cursor's access to a trace. All zeros is a closed one. */
struct log_source {
	struct trace *trace;
	struct trace_file file;
	struct unpacker unpacker;
	byte_vector spare; /* For a part that is only looked at. */
};

struct log_reader {
	struct log_source *source;
	/* Indexes into the trace's log. `last` is just past the stream. */
	size_t part, next, last;
	size_t ahead_end; /* Parts before this may be unpacked early. */
	uint32_t sequence;
	byte_vector bytes;
	/* LOG_PADDING zeros follow `end`. All are NULL if no part is loaded. */
	const uint8_t *at, *whole, *end;
	bool follows_gap; /* Parts are missing just before this one. */
	bool lost_end;	  /* The last part that was tried is damaged. */
	struct unpacker ahead;
};

/* Does nothing if this trace is already open. */
void log_source_open(struct log_source *, struct trace *);
void log_source_close(struct log_source *);

/* Loads one part into `spare`, with padding. Returns false if it is damaged. */
bool log_source_peek(struct log_source *, size_t part);

/* Loads the next part that is intact. Returns false if there is none. */
bool log_reader_advance(struct log_reader *);

/* Unloads the part, and makes `part` the next. It follows `sequence`. */
void log_reader_move(struct log_reader *, size_t part, uint32_t sequence);

void log_reader_clear(struct log_reader *);

#endif
