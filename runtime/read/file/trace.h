/* One trace: what its process was, and where the parts of its log are. */
#ifndef READ_TRACE_H
#define READ_TRACE_H

#include "debug_state.h"
#include "file/trace_file.h"
#include "plan/program.h"

/* A function as it was loaded in one process. */
struct image {
	const struct function *function;
	const uint64_t *symbols;
	uint32_t id, first_counter;
};

struct loaded_unit {
	uint32_t id;
	const struct unit *unit;
};

/* A chunk, and where it is. */
struct stored_chunk {
	uint64_t offset;
	struct chunk chunk;
	const uint8_t *log; /* If not NULL, its `log_size` bytes in memory. */
	bool is_raw;	    /* They follow its head, and have no checksum. */
};

typedef VECTOR(struct stored_chunk) chunk_vector;

/*
 * The chunks of one stream in the trace's log. A part is known by the index of
 * its first chunk: its finished form, if it has one, and then its buffer.
 */
struct stream_parts {
	size_t first, end;
	uint32_t number; /* For mt_batch.stream. */
	uint32_t given;	 /* Bytes of its first part that earlier rounds had. */
	_Atomic uint64_t end_ticks; /* Once it has been read to its end. */
};

/* What cursors have learnt about a part. */
struct part_notes {
	_Atomic(struct checkpoint *) checkpoint; /* Just before it, or NULL. */
	_Atomic uint64_t ticks;
	_Atomic uint32_t size;
	_Atomic bool is_known; /* The two above. */
};

/* Cursors share it. Once it is open, they change only its atomic members. */
struct trace {
	struct mt_process about;
	struct trace_file file;
	struct pool pool;
	chunk_vector log; /* By stream, then sequence, then preference. */
	struct part_notes *notes; /* One for each chunk of `log`. */
	VECTOR(struct stream_parts) streams;
	uint32_t stream_total; /* With those of earlier rounds. */
	chunk_vector counters;
	VECTOR(struct loaded_unit) loaded_units; /* By id. */
	struct image **images; /* By id, from `first_id`. May be NULL. */
	uint32_t first_id, id_count;
	VECTOR(struct mt_global) globals;
	struct mt_state state;
	VECTOR(const struct mt_module *) modules;
	bool is_cut, is_damaged, has_wrapped, is_running;
	struct rounds *rounds; /* NULL unless it is live. */
	bool has_more_rounds;
	bool may_switch_stacks;	   /* It calls a function that can. */
	_Atomic bool found_damage; /* While it was being read. */

	/* Used only while it is being opened. */
	chunk_vector units, functions, module_chunks, state_chunks, buffers;
	uint64_t scanned; /* The offset of the next chunk. */
	byte_vector buffer;
};

/* Fills `about` from the header, and from what is known to be missing. */
void trace_describe_process(struct trace *);

void trace_clear(struct trace *);

void trace_note_damage(struct trace *);

/* The part after this one, which may be in another stream. */
size_t trace_next_part(const struct trace *, size_t part);

/* The part that a chunk of the log is a form of. */
size_t trace_part_of(const struct trace *, size_t chunk);

static inline struct image *
trace_image(const struct trace *trace, uint32_t id)
{
	id -= trace->first_id;
	return id < trace->id_count ? trace->images[id] : NULL;
}

/* Whether it ran coroutines. Format 1 does not say, so this is then a guess. */
static inline bool
trace_switches_stacks(const struct trace *trace)
{
	return trace->may_switch_stacks &&
	    (trace->file.header.version == 1 ||
		(trace->file.header.state & FILE_SWITCHED_STACKS) != 0);
}

/* Any thread may resume a coroutine, so streams then depend on each other. */
static inline bool
trace_has_checkpoints(const struct trace *trace)
{
	return !trace_switches_stacks(trace) || trace->streams.count == 1;
}

/* Whether the process is known to have ended by exit() or exec(). */
static inline bool
trace_has_exited(const struct trace *trace)
{
	return (trace->file.header.state & (FILE_EXITED | FILE_EXECUTED)) != 0;
}

#endif
