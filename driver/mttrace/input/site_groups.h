/*
 * Sites grouped by source position. Keying on a group is what combines runs,
 * processes, binaries, and the copies that inlining makes.
 */
#ifndef INPUT_SITE_GROUPS_H
#define INPUT_SITE_GROUPS_H

#include <glib.h>

#include "input/source_paths.h"
#include "mttrace.h"

enum grouping {
	GROUP_BY_FILE,
	GROUP_BY_FUNCTION, /* The one that the code was written in. */
	GROUP_BY_LINE	   /* Of one function. */
};

struct groups {
	uint32_t *of_site;		      /* Indexes, below `count`. */
	const struct mt_position **positions; /* One from each group. */
	size_t count;

	const struct mt_program *program;
	enum grouping grouping;
	size_t known_sites;
	GHashTable *by_key, *by_position;
};

struct groups *groups_new(const struct mt_program *, enum grouping);
/* Takes in the sites that a running program has added. */
void groups_update(struct groups *);

void groups_free(struct groups *);

/*
 * Equal positions get the same pointer, even from different readers. The
 * string lasts until exit.
 */
const char *position_key(const struct mt_position *, enum grouping);

/*
 * Whether the compiler split this function off from the one that it is named
 * after: it resumes a coroutine, or is the body of an OpenMP construct. An
 * entry to it is not a call of that function.
 */
bool function_is_continuation(const struct mt_function *);

/* The function that an MT_CALL site calls, or "" if it goes through a pointer.
 */
static inline const char *
site_callee(const struct mt_site *call)
{
	return *call->text != '\0' ? call->text : call->name;
}

#endif
