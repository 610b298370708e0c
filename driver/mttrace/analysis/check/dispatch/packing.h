/*
 * The checks must take every event in order, on one thread. So the threads that
 * read the trace first pack each span into a form that is quicker to take.
 *
 * Nearly all events are plain accesses or edges. An access becomes a step of
 * half an event's size. An edge matters only to a frame that holds an
 * uninitialised value, which is rare, so it gets no step, and only its site and
 * its id are kept aside. Any other event is copied whole, and has a step that
 * says when it is due.
 */
#ifndef ANALYSIS_CHECK_DISPATCH_PACKING_H
#define ANALYSIS_CHECK_DISPATCH_PACKING_H

#include "analysis/check/record_pool.h"
#include "input/filter.h"

#define EDGE_KINDS (MT_WANT(MT_BRANCH) | MT_WANT(MT_JUMP))

/* A longer span is packed in pieces. */
#define MAX_PACKED_EVENTS 4096

/* One cache line has the word histories of a granule of memory. */
#define GRANULE_SHIFT 4

/* Kinds of step, besides those of enum mt_kind. */
enum {
	STEP_WHOLE_ACCESS = MT_KIND_COUNT, /* It has flags, or is long. */
	STEP_END			   /* It follows the last event. */
};

struct step {
	uint64_t address;
	uint32_t site;
	uint8_t kind, flags;
	uint16_t size;
};

struct packed_span {
	struct packed_span *next;
	struct span whole; /* The events that were copied. */
	size_t whole_size; /* The bytes of their batch. */
	struct mt_moment start;
	const struct step *steps;
	size_t step_count; /* Without STEP_END. */
	/* By step, the index of its event. The next two are by that index. */
	const uint16_t *indexes;
	const uint32_t *sites;
	const uint64_t *ids; /* NULL if they are not wanted. */
	/* A bit for each step whose records are unlikely to be in the cache. */
	uint64_t cold[MAX_PACKED_EVENTS / 64];
};

/* The packers of all threads share this. */
struct packer_memory {
	GMutex lock;
	struct record_pool blocks;
};

/* Consecutive packed spans. */
struct packer {
	struct packed_span *first, **end;
	unsigned kinds;
	struct packer_memory *memory;
	GPtrArray *blocks, *oversized;
	char *next; /* The unused bytes of the last block. */
	size_t room;
};

void packer_memory_init(struct packer_memory *);
void packer_memory_clear(struct packer_memory *);

/* Accesses get no steps unless they are among `kinds`, a set of MT_WANT(). */
struct packer *packer_new(struct packer_memory *, unsigned kinds);
void packer_free(struct packer *);

void packer_add(struct packer *, const struct span *);

void packer_empty(struct packer *);

#endif
