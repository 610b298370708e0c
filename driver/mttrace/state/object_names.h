/* Makes and names objects. All processes share the object of one name. */
#ifndef STATE_OBJECT_NAMES_H
#define STATE_OBJECT_NAMES_H

#include "state/call_paths.h"

enum object_kind { OBJECT_UNKNOWN, OBJECT_GLOBAL, OBJECT_STACK, OBJECT_HEAP };

/*
 * A global, all the frames of a function, or all the allocations of a call
 * stack. One object serves every process, and lasts as its map does.
 */
struct object {
	enum object_kind kind;
	/* As in "table", "main", or "make (a.c:7) < main (a.c:20)". */
	const char *name;
	/* For people: it starts at the site, and C++ names are short. */
	const char *label;
	const char *brief; /* See object_brief(). */
	/* Of the function, or of the call that chose the size; else NULL. */
	const struct mt_position *position;
	uint64_t allocations; /* So far. */
	uint64_t bytes;	      /* So far; or a global's or a frame's size. */
	uint32_t index;	      /* Counts those of one map from 0. */
	bool is_mapping;
	bool is_shared;		 /* It was mapped with MAP_SHARED. */
	const char *mapped_file; /* Or NULL. Equal paths are one pointer. */
};

/* What a mapping is of. All zeros is private memory. */
struct mapped {
	const char *file; /* From g_intern_string(). */
	bool is_shared;
};

struct origins *origins_new(const struct mt_program *);
void origins_free(struct origins *);

/* Call once for each global of a process. */
struct object *origin_of_global(
    struct origins *, const struct mt_process *, const struct mt_variable *);

/* For a global that may have many addresses, such as a thread-local one. */
struct object *origin_of_name(struct origins *, const char *, uint64_t size);

struct object *origin_of_frame(struct origins *, const struct mt_function *);

/* `path` may be NULL. So many of its innermost calls are `wrappers`. */
struct object *origin_of_allocation(
    struct origins *, struct call_path *path, unsigned wrappers);
struct object *origin_of_mapping(struct origins *, const struct call_path *path,
    unsigned wrappers, struct mapped);

/* As the brief, with as many callers as tell it from the others seen so far. */
const char *object_distinct_brief(const struct object *);

#endif
