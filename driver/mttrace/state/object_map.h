/* The object map: what lives at an address, as a trace is read. */
#ifndef STATE_OBJECT_MAP_H
#define STATE_OBJECT_MAP_H

#include "mttrace.h"
#include "state/blocks.h"
#include "state/calls/call_stack.h"
#include "state/object_names.h"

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
	struct range *range; /* The map's own, or NULL if unknown. */
};

struct traffic_count {
	uint64_t accesses, bytes;
};

/* An object and a field of it. A map has just one of these for each pair. */
struct object_field {
	const struct object *object; /* Never NULL. */
	const char *field;	     /* As from object_map_field(). */
	uint32_t index;		     /* Counts those of one map from 0. */
	uint64_t uses; /* The accesses resolved to it, but for these: */
	/* those that object_map_count() counted, by MT_LOAD and MT_STORE. */
	struct traffic_count counted[2];
};

/* What the map must be given besides the events that move the stack. */
#define OBJECT_OPENING \
	(MT_WANT(MT_ALLOC) | MT_WANT(MT_BLOCK) | MT_WANT(MT_REGION))
#define OBJECT_CLOSING MT_WANT(MT_FREE)

/* These four are for state/state.h, which keeps the stacks in step. */
struct object_map *object_map_new(const struct mt_program *, struct stacks *);
void object_map_free(struct object_map *);
void object_map_begin(
    struct object_map *, const struct mt_batch *, struct stack *);
/* A frame is on the stack while its entry and its exit are applied. */
void object_map_apply(struct object_map *, const struct mt_event *);

/*
 * What an access touches. This is the quick way to ask about every access, and
 * each call counts towards object_map_coverage().
 */
const struct object_field *object_map_resolve(
    struct object_map *, const struct mt_event *access);

/*
 * Resolves each access of a span, and counts those that pass its filters. It
 * takes the state through the span's other events: see `moves_state`.
 */
struct span;
struct state;
void object_map_count(struct state *, const struct span *);

/* Brings each `counted` up to date. */
void object_map_end_count(struct object_map *);

/* What accesses have been resolved to, by `index`. NULL past the last. */
const struct object_field *object_map_nth_field(
    const struct object_map *, size_t n);

/* The place lasts until the next object_map_begin() or object_map_apply(). */
void object_map_find(struct object_map *, uint64_t address, struct place *);

/* The same, but its site can tell apart locals that share a slot. */
void object_map_find_access(
    struct object_map *, const struct mt_event *, struct place *);

/* The block or mapping that an MT_FREE event frees. False if there is none. */
bool object_map_find_freed(
    struct object_map *, const struct mt_event *, struct place *);

/* The block that the last MT_ALLOC made, or NULL if it has no place. */
struct range *object_map_newest(const struct object_map *);

struct blocks *object_map_blocks(const struct object_map *);

/* How well the map could answer object_map_resolve(). */
struct coverage {
	uint64_t total, unknown;
	/* The most used object that looks like a pool, if any, and its uses. */
	const struct object *pool;
	uint64_t in_pool;
};

struct coverage object_map_coverage(const struct object_map *);

/*
 * Names the `size` bytes at a place: "node.next", "node.child[]", "node.a..c"
 * for several fields, a variable's own name, or NULL. Equal names are one
 * pointer, which lasts until exit. `site` is that of the access, or 0.
 */
const char *object_map_field(
    struct object_map *, const struct place *, uint64_t size, uint32_t site);

/* "unknown", "global", "stack" or "heap". */
const char *object_kind_name(enum object_kind);

/* For where no field is known: "table", "stack of main", "heap at a.c:7". */
const char *object_brief(const struct object *);

static inline const char *
object_field_name(const struct object_field *data)
{
	return data->field != NULL ? data->field : object_brief(data->object);
}

#endif
