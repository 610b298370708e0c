/* Decides from the uses of a cache line whether threads contend for it. */
#ifndef ANALYSIS_CACHE_CONTENTION_H
#define ANALYSIS_CACHE_CONTENTION_H

#include <glib.h>

#include "state/maps/keyed_records.h"
#include "state/object_map.h"

/*
 * The fewest accesses that each of two uses must have for them to contend.
 * Setting up data for a thread, or collecting its result, takes fewer.
 */
enum { MIN_INTERLEAVED = 10, MIN_IN_TURN = 100 };

/* One thread's accesses to one field in one line, from one site. */
struct line_use {
	struct record_key key;
	const struct object_field *data;
	const struct mt_process *process;
	uint32_t thread, site;
	uint64_t address; /* Of the line, in that process. */
	bool is_write, is_thread_local;
	uint64_t first_serial,
	    serial; /* Of the first and last places it used. */
	uint64_t last_address;
	uint64_t newest_serial; /* Blocks with greater ones came after it. */
	bool is_freed;	/* Its last place had gone when another's use began. */
	uint64_t bytes; /* A bit for each 64th of the line, or each byte. */
	uint64_t accesses, passed;
	/* Of its first and last accesses. Equal if they were in one turn. */
	uint64_t first_time, last_time;
};

enum {
	LIST_THREADS,
	LIST_FIELDS,
	LIST_WRITERS, /* The fields whose stores take the line from others. */
	LIST_VICTIMS, /* The fields whose accesses must then fetch it again. */
	LIST_PLACES,
	LIST_OBJECTS,
	LIST_BRIEFS,	 /* The objects again, by their short names. */
	LIST_OWN_PLACES, /* The user's nearest lines, with short paths. */
	LIST_COUNT
};

/*
 * Lines that are shared in the same way by the same fields and code, such as
 * those along an array. A line may be shared both truly and falsely.
 */
struct contention {
	bool is_true;	     /* The threads use the same bytes. */
	bool is_interleaved; /* If not, they were only seen to take turns. */
	/* Those that could have had to fetch a line from another thread. */
	uint64_t accesses;
	uint64_t line_count;
	uint64_t worst_address, worst_accesses;
	GPtrArray *lists[LIST_COUNT]; /* Of interned strings, busiest first. */
	GPtrArray *sites;	      /* Of struct mt_site, busiest first. */
	GHashTable *listed[LIST_COUNT], *listed_sites;
};

struct contentions {
	const struct mt_program *program;
	GPtrArray *rows; /* Of struct contention. */
	GHashTable *by_description;
};

struct contentions *contentions_new(const struct mt_program *);
void contentions_free(struct contentions *);

/* Takes all the uses (struct line_use) of one line, and changes the array. */
void contentions_add(struct contentions *, GPtrArray *uses);

/* The first `max` items of a list, sorted and joined. The caller frees it. */
char *contention_list(const struct contention *, int list, size_t max);

#endif
