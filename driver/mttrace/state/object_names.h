/* Makes and names objects. Those of one name are one, whatever the process. */
#ifndef STATE_OBJECT_NAMES_H
#define STATE_OBJECT_NAMES_H

#include "state/call_stack.h"
#include "state/field_names.h"
#include "state/object_map.h"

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
