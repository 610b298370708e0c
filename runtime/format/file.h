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
#define FILE_DEFAULT_LIMIT (UINT64_C(4) << 30)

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
	FILE_IS_WINDOW = 1 << 9,  /* It ends on request, not only by an exit. */
	FILE_WINDOW_CLOSED = 1 << 10,
	FILE_LEFT_CHILD = 1 << 11,  /* mttrace did not wait for a descendant. */
	FILE_SEES_BLOCKS = 1 << 12, /* The runtime's malloc() is in use. */
	/* A frame was resumed at a depth that no return or jump explains. */
	FILE_SWITCHED_STACKS = 1 << 13,
	/* Traced code was called in the middle of a group, and not recorded. */
	FILE_SKIPPED_CALLS = 1 << 14
};

/* One moment, by the processor's counter and by the monotonic clock. */
struct file_clock {
	uint64_t ticks, nanoseconds;
};

/*
 * A live trace is handed to its reader in rounds. The reader raises `asked`
 * when it has finished with all earlier rounds, which frees their buffers. The
 * recorder then sets `log_size` in each buffer that has something to be read,
 * and raises `published`. Both are futexes. The reader holds a lock on the
 * file's first byte for as long as it wants more.
 */
struct file_rounds {
	uint32_t asked, published;
	uint64_t size; /* The chunks before this offset are in the round. */
};

/*
 * The recorder holds an flock() on the file for as long as it may write to it.
 * It keeps this up to date through a shared mapping.
 */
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
	/* If it is a sample, it has this part of the whole, in any unit. */
	uint64_t sampled_part, sampled_whole;
	struct file_rounds rounds;
	uint64_t spare[12]; /* Zeros, for new fields. */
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
	CHUNK_MODULE = CHUNK_OPTIONAL, /* struct chunk_module. */
	CHUNK_SENTINEL, /* Follows a mapped chunk, to expose a zeroed tail. */
	/* What struct abi_state_unit lists, for unit `id`. */
	CHUNK_ADDRESSES = CHUNK_OPTIONAL + 16,
	CHUNK_MEMORY /* struct chunk_memory. */
};

/* Only version 1 has the second and the third. No release uses 3. */
enum chunk_codec {
	CODEC_NONE,
	CODEC_LZ4,
	CODEC_ROWS_1,
	CODEC_ROWS = 4,
	CODEC_COUNT
};

struct chunk {
	uint32_t magic;
	uint8_t type, codec;
	/*
	 * In a log: one more than the least depth of a frame that restarts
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
	union {
		uint32_t checksum; /* Of the body and the five fields above. */
		uint32_t is_full;  /* In a round: the buffer gets no more. */
	};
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

/* An executable or a library. Its build id follows, and its path with a NUL. */
struct chunk_module {
	uint64_t start, end;
	uint64_t load_address; /* Added to the addresses in its file. */
	uint32_t build_id_size, unused;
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
	struct chunk frame = *chunk;

	/* A buffer's changes as it fills. */
	if (frame.type == CHUNK_LIVE)
		frame.shallowest = 0;
	return XXH3_64bits(&frame, offsetof(struct chunk, frame_checksum));
}

static inline uint32_t
chunk_checksum(const struct chunk *chunk, const void *body)
{
	return XXH3_64bits(body, chunk->size) ^
	    XXH3_64bits(&chunk->id,
		offsetof(struct chunk, checksum) - offsetof(struct chunk, id));
}

#endif
