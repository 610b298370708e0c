/* A trace file: a header, then chunks. See mtt(5). */
#ifndef FORMAT_FILE_H
#define FORMAT_FILE_H

#include <assert.h>
#include <stdint.h>

#define XXH_INLINE_ALL
#define XXH_NO_STDLIB
#include <xxhash.h>

#define FILE_MAGIC "\x89MTT\r\n\x1a\n"
#define FILE_MAGIC_SIZE 8
#define FILE_VERSION 2

enum file_state {
	FILE_EXITED = 1 << 0,
	FILE_EXECUTED = 1 << 1,
	FILE_AT_LIMIT = 1 << 2,
	FILE_UNWRITABLE = 1 << 3,
	FILE_IS_RING = 1 << 4,
	FILE_FAULTED = 1 << 5, /* `fault_address` is known. */
	FILE_LOST_EVENTS = 1 << 6,
	FILE_LOST_CHILD = 1 << 7, /* A child could not make its own trace. */
	FILE_IS_LIVE = 1 << 8,	  /* A reader takes its buffers as they fill. */
	FILE_IS_WINDOW = 1 << 9	  /* It was ended on request, not by an exit. */
};

/* One moment, by the processor's counter and by the monotonic clock. */
struct file_clock {
	uint64_t ticks, nanoseconds;
};

/* The recorder keeps this up to date through a shared mapping. */
struct file_header {
	char magic[FILE_MAGIC_SIZE];
	uint32_t version;
	uint32_t state; /* enum file_state. */
	uint64_t size;	/* Of all that has been written. */
	struct file_clock start, latest;
	uint32_t pid, parent_pid;
	uint32_t signal, signal_stream, signal_thread;
	uint32_t threads;
	uint64_t fault_address;
	uint64_t stack_start;
	char command[800]; /* Ends in a NUL. */

	/* In version 1, `command` goes on to the end of the header. */
	uint64_t recorded_ticks;     /* If sampled: the length of all bursts, */
	uint64_t sampled_span_ticks; /* and of the time that they stand for. */
	uint64_t spare[14];	     /* Zeros, for new fields. */
};

static_assert(sizeof(struct file_header) == 1024, "fixed by the format");

#define CHUNK_MAGIC 0x4b43f5c1u
#define CHUNK_ALIGNMENT 8
#define CHUNK_LOG_MAX (1u << 20)
#define COUNTERS_MAX (1u << 27) /* In a process. */

/*
 * A reader skips a chunk of an unknown type that has this bit. Any other
 * unknown type, or an unknown codec, means that the trace is too new for it.
 */
#define CHUNK_OPTIONAL 0x80

enum chunk_type {
	CHUNK_LOG,	/* A finished part of stream `id`. */
	CHUNK_LIVE,	/* A buffer, mapped and reused. No body checksum. */
	CHUNK_UNIT,	/* The plan of unit `id`. */
	CHUNK_FUNCTION, /* struct chunk_function for function `id`. */
	CHUNK_COUNTERS, /* Mapped: counters from number `id` on. */
	/* What struct abi_state_unit lists, for unit `id`. */
	CHUNK_ADDRESSES = CHUNK_OPTIONAL + 16,
	CHUNK_MEMORY /* struct chunk_memory. */
};

enum chunk_codec { CODEC_NONE, CODEC_LZ4, CODEC_ROWS, CODEC_COUNT };

struct chunk {
	uint32_t magic;
	uint8_t type, codec;
	/*
	 * In CHUNK_LOG: one more than the least depth of a frame that restarts
	 * here, or 1 if the log has a gap or leaves all frames. The frames
	 * further out did not run, so seeking can pass this part by. 0 if it
	 * is not known.
	 */
	uint16_t shallowest;
	uint32_t size; /* Of the body, which is padded to the alignment. */
	uint32_t frame_checksum; /* Of the fields above. */

	uint32_t id, thread;
	uint32_t sequence; /* In its stream, from 1; 0 in an idle buffer. */
	uint32_t log_size; /* When decompressed. */
	uint32_t settled;  /* The log up to here is known to be whole groups. */
	uint32_t checksum; /* Of the body and the five fields above. */
};

static_assert(sizeof(struct chunk) == 40, "fixed by the format");

/* The addresses of its globals follow, and then int32_t offsets of locals. */
struct chunk_function {
	uint32_t unit, index;
	uint32_t first_counter, unused;
};

/* The bytes follow, unless they are all zero. */
struct chunk_memory {
	uint64_t address, size;
	uint64_t is_constant;
};

static inline uint64_t
chunk_extent(uint64_t body_size)
{
	return (sizeof(struct chunk) + body_size + CHUNK_ALIGNMENT - 1) &
	    ~(uint64_t)(CHUNK_ALIGNMENT - 1);
}

static inline uint32_t
chunk_frame_checksum(const struct chunk *chunk)
{
	return XXH3_64bits(chunk, offsetof(struct chunk, frame_checksum));
}

static inline uint32_t
chunk_checksum(const struct chunk *chunk, const void *body)
{
	return XXH3_64bits(body, chunk->size) ^
	    XXH3_64bits(&chunk->id,
		offsetof(struct chunk, checksum) - offsetof(struct chunk, id));
}

#endif
