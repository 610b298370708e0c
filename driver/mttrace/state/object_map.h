/* The object map: what lives at an address, as a trace is read. */
#ifndef STATE_OBJECT_MAP_H
#define STATE_OBJECT_MAP_H

#include "mttrace.h"

enum object_kind { OBJECT_UNKNOWN, OBJECT_GLOBAL, OBJECT_STACK, OBJECT_HEAP };

/*
 * A global, all the frames of a function, or all the allocations of a call
 * stack. One object serves every process, and lasts as its map does.
 */
struct object {
	enum object_kind kind;
	/* "table", "main", or "make (a.c:7) < main (a.c:20)". */
	const char *name;
	const char *label; /* The same for people, with C++ names shortened. */
	/* Of the function, or of the allocating call; else NULL. */
	const struct mt_position *position;
	uint64_t allocations,
	    bytes; /* So far; or a global's or a frame's size. */
};

/* One global, local variable or allocation, and an address within it. */
struct place {
	const struct object *object;	    /* Never NULL. */
	const struct mt_variable *variable; /* Of a global or a local. */
	uint64_t base, size, offset;	    /* If unknown: 0, 0, the address. */
	/*
	 * Tells apart those that held the same address in turn. 0 for a
	 * global, and if unknown.
	 */
	uint64_t serial;
	struct range *range; /* The map's own. */
};

/* The events that the map must be given. */
#define OBJECT_MAP_WANTS (MT_WANT_STACK | MT_WANT(MT_ALLOC) | MT_WANT(MT_FREE))

struct object_map *object_map_new(const struct mt_program *);
void object_map_free(struct object_map *);

/* Call before the events of each batch or span. One pass for each map. */
void object_map_begin(struct object_map *, const struct mt_batch *);

/* Ignores events that are not in OBJECT_MAP_WANTS. */
void object_map_apply(struct object_map *, const struct mt_event *);

/* The place lasts until the next object_map_begin() or object_map_apply(). */
void object_map_find(struct object_map *, uint64_t address, struct place *);

/* The same, but its site can tell apart locals that share a slot. */
void object_map_find_access(
    struct object_map *, const struct mt_event *, struct place *);

/*
 * Names the `size` bytes at a place: "node.next", "node.child[]", "node.a..c"
 * for several fields, a variable's own name, or NULL. Equal names are one
 * pointer, which lasts until exit. `site` is that of the access, or 0. An
 * allocation learns its type from the sites that are given here.
 */
const char *object_map_field(
    struct object_map *, const struct place *, uint64_t size, uint32_t site);

/* Learns as much from an access that need not be named. */
void object_map_learn(struct object_map *, const struct mt_event *);

/* "unknown", "global", "stack" or "heap". */
const char *object_kind_name(enum object_kind);

/* For where no field is known: "table", "stack of main", "heap at a.c:7". */
const char *object_brief(const struct object *);

#endif
