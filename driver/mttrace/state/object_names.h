/* Makes and names objects. Those of one name are one, whatever the process. */
#ifndef STATE_OBJECT_NAMES_H
#define STATE_OBJECT_NAMES_H

#include "state/call_stack.h"
#include "state/field_names.h"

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

/* An object is the start of one of these. */
struct origin {
	struct object object;
	const char *brief;
	/* The last allocation to learn a type, which the next may well have. */
	struct layout layout;
	uint64_t layout_size;
	/* Of a global: the last process, from 1, and how many it had so named.
	 */
	uint32_t last_process, namesakes;
};

struct origins *origins_new(const struct mt_program *);
void origins_free(struct origins *);

/* Call once for each global of a process. */
struct object *origin_of_global(
    struct origins *, const struct mt_process *, const struct mt_variable *);

struct object *origin_of_frame(struct origins *, const struct mt_function *);

struct object *origin_of_allocation(
    struct origins *, const struct stack *, uint32_t site);

#endif
