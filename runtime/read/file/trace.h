/* One trace: what its process was, and where the parts of its log are. */
#ifndef READ_TRACE_H
#define READ_TRACE_H

#include "file/trace_file.h"
#include "plan/program.h"

/* A function as it was loaded in one process. */
struct image {
	const struct function *function;
	const uint64_t *symbols;
	uint32_t id, first_counter;
	struct image_code *code; /* While the trace is being read. */
};

/* A chunk, and where it is. */
struct piece {
	uint64_t offset;
	struct chunk chunk;
};

typedef VECTOR(struct piece) piece_vector;

struct trace {
	struct mt_process about;
	struct source source;
	struct pool pool;
	piece_vector log; /* By stream, then sequence, then preference. */
	piece_vector counters;
	struct image **images; /* By id, from `first_id`. May be NULL. */
	uint32_t first_id, id_count;
	VECTOR(struct mt_global) globals;
	bool is_cut, is_damaged, has_wrapped;

	/* Used only while it is being opened. */
	piece_vector units, functions;
	byte_vector buffer;
};

/* Fills a trace that is all zeros. It must be cleared even if this fails. */
void trace_open(struct trace *, struct catalog *, const char *path);
void trace_clear(struct trace *);

void trace_note_damage(struct trace *);

static inline struct image *
trace_image(const struct trace *trace, uint32_t id)
{
	id -= trace->first_id;
	return id < trace->id_count ? trace->images[id] : NULL;
}

/* Whether the process is known to have ended by exit() or exec(). */
static inline bool
trace_has_exited(const struct trace *trace)
{
	return (trace->source.header.state & (FILE_EXITED | FILE_EXECUTED)) !=
	    0;
}

#endif
