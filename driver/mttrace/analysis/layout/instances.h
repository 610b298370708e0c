/*
 * Finds the instance of a structure that an access is in. A variable's type or
 * the access's own type may tell. Typed accesses also show where the blocks of
 * each heap object keep their instances, and that places the untyped accesses,
 * such as those of memcpy(). What is learnt lasts from one pass to the next.
 */
#ifndef ANALYSIS_LAYOUT_INSTANCES_H
#define ANALYSIS_LAYOUT_INSTANCES_H

#include "analysis/layout/structure.h"
#include "state/object_map.h"

struct instance {
	uint64_t base;
	enum {
		IN_ARRAY,     /* Or a variable, which is an array of one. */
		IN_OWN_BLOCK, /* An allocation that is little more than it. */
		IN_OTHER /* Another structure, a pool, or unknown memory. */
	} home;
	uint64_t home_base; /* Of the array or the block. */
};

/* Signs that a layout is not the program's alone to choose. */
struct outside_uses {
	const struct mt_site *transfer; /* A call that does input or output. */
	const struct mt_site *cast;	/* An access as an unrelated type. */
	/* An untyped access to several members, but not to all. */
	const struct mt_site *partial_copy;
	bool is_mapped; /* It lies in shared memory. */
	/* Its first member is a structure that is used by its own type. */
	bool extends_first_member;
};

struct instances *instances_new(
    const struct mt_program *, const struct structure *);
void instances_free(struct instances *);

/* `place` is that of the access. Returns false if it is in no instance. */
bool instances_find(struct instances *, const struct mt_event *access,
    const struct place *, struct instance *);

const struct outside_uses *instances_outside_uses(const struct instances *);

#endif
