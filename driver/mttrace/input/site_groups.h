/*
 * Sites grouped by source position. Keying on a group is what combines runs,
 * processes, binaries, and the copies that inlining makes.
 */
#ifndef INPUT_SITE_GROUPS_H
#define INPUT_SITE_GROUPS_H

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
};

struct groups *groups_new(const struct mt_program *, enum grouping);
void groups_free(struct groups *);

/*
 * Equal positions get the same pointer, even from different readers. Both
 * strings last until exit.
 */
const char *position_key(const struct mt_position *, enum grouping);

/* The file's absolute path, with no `.` or `..`; "" if it is unknown. */
const char *position_path(const struct mt_position *);

/* Whether it is in the C++ library's headers. */
bool position_is_library(const struct mt_position *);

#endif
