/*
 * A segment is a short run of consecutive events, held in memory so that it can
 * be walked in either direction. Each event knows its frame, and each frame its
 * caller, so the stack at any event is at hand.
 */
#ifndef DEBUG_SEGMENT_H
#define DEBUG_SEGMENT_H

#include "debug/timeline/replay.h"

#define SEGMENT_KINDS                                                  \
	(MT_WANT_ACCESSES | MT_WANT_STACK | MT_WANT(MT_ALLOC) |        \
	    MT_WANT(MT_FREE) | MT_WANT(MT_SIGNAL) | MT_WANT(MT_GAP) |  \
	    MT_WANT(MT_EXTERNAL) | MT_WANT(MT_STATEMENT) |             \
	    MT_WANT(MT_BINDING) | MT_WANT(MT_CONTENTS) | MT_WANT_IDS | \
	    MT_WANT_OPEN_FRAMES)

/* A time is a segment's key above the index of an event in it. */
#define INDEX_BITS 24
#define INDEX_MASK ((UINT32_C(1) << INDEX_BITS) - 1)
#define NO_INDEX UINT32_MAX

/* An event about more bytes than this is a span. */
#define FACT_BYTES_MAX 2048

/* What an event says about the bytes at its address. */
enum fact {
	FACT_NONE,
	FACT_FRESH, /* They are the locals of a new frame. */
	FACT_READ,
	FACT_WRITTEN,
	FACT_LOST, /* They were written, and the value was not recorded. */
	FACT_SPAN  /* They were written, as a span says. */
};

struct step {
	uint64_t address, size, id;
	union {
		uint8_t bytes[8];
		uint64_t offset; /* Into `data`, for more bytes than that. */
	};
	uint32_t site;
	uint32_t frame; /* An entry and an exit are in the callee's. */
	uint8_t kind, flags, code;
	uint8_t fact;	     /* enum fact. */
	uint8_t value_class; /* enum mt_class, of an access with a value. */
};

/* Each stream has one of depth 0, which stands for no frame. */
struct activation {
	uint64_t address;
	uint32_t parent, depth, site, caller, stream, thread;
	uint32_t entry; /* The index of its MT_ENTER, or NO_INDEX. */
};

enum span_kind {
	/* These three begin an object. */
	SPAN_FRESH,
	SPAN_ZEROED,
	SPAN_KEPT, /* It has the bytes that were there, as after realloc(). */

	SPAN_FILLED,
	SPAN_LOST,
	SPAN_EXPOSED, /* The bytes may have changed unseen. */
	SPAN_HANDED   /* So may the whole of the object at the address. */
};

/* What happened to a range of memory that may be large. */
struct memory_span {
	uint64_t address, size;
	uint32_t index;
	uint8_t kind, fill;
};

struct segment {
	const struct replay *replay;
	uint64_t key;
	struct step *steps;
	uint32_t count, capacity;
	GArray *frames;	    /* Of struct activation. */
	GArray *tops;	    /* By stream, its innermost frame at the end. */
	GArray *first_tops; /* The same at the start. NO_INDEX means none. */
	GArray *spans;	    /* In order. */
	GArray *unseen;	    /* The indexes at which untraced code ran. */
	GByteArray *data;

	/*
	 * A brief segment is only to be summarised. Its `steps` leave out most
	 * of what a summary omits, and each has its index in place of its id.
	 */
	bool is_brief;
	uint32_t step_count; /* If it is not brief, the same as `count`. */
	/* If it is brief, a bit for each site that ran. */
	uint64_t *statements;

	struct memory_index *index; /* Made by memory.c when it needs one. */
	GDestroyNotify free_index;
};

/* What MT_BINDING writes, at an address that no memory has. */
struct bound_value {
	uint64_t number, size, state;
};

uint64_t bound_address(const struct declaration *variable, uint32_t thread,
    uint32_t stream, uint32_t depth);

/* False for the address of a bound variable. */
static inline bool
is_real_memory(uint64_t address)
{
	return address >> 62 == 0;
}

/* Segments count their references, which belong to one thread. */
struct segment *segment_new(const struct replay *, bool is_brief);
void segment_release(struct segment *);

typedef struct segment held_segment;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(held_segment, segment_release)

void segment_add(struct segment *, const struct mt_batch *);

static inline size_t
statement_words(const struct replay *replay)
{
	return replay->program->site_count / 64 + 1;
}

/* Empties a brief segment, to hold what comes next. Open frames stay. */
void segment_continue(struct segment *);

static inline const uint8_t *
step_bytes(const struct segment *segment, const struct step *step)
{
	return step->size <= sizeof(step->bytes) ?
	    step->bytes :
	    segment->data->data + step->offset;
}

static inline const struct activation *
segment_frame(const struct segment *segment, uint32_t number)
{
	return &g_array_index(segment->frames, struct activation, number);
}

static inline uint64_t
segment_time(const struct segment *segment, uint32_t index)
{
	return segment->key << INDEX_BITS | index;
}

static inline bool
step_opens(const struct step *step)
{
	return step->kind == MT_ENTER || step->kind == MT_PUSH;
}

static inline bool
step_closes(const struct step *step)
{
	return step->kind == MT_LEAVE || step->kind == MT_POP;
}

static inline bool
ranges_overlap(uint64_t a, uint64_t a_size, uint64_t b, uint64_t b_size)
{
	return a <= b ? b - a < a_size : a - b < b_size;
}

#endif
