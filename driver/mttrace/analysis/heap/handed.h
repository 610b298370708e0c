/*
 * Marks the blocks that a call gives to untraced code. The call's pointers come
 * first, as MT_HANDED regions, and only a later event tells that it is
 * external.
 */
#ifndef ANALYSIS_HEAP_HANDED_H
#define ANALYSIS_HEAP_HANDED_H

#include "state/blocks.h"

enum { HANDED_MAX = 8 };

/* The pointers that a thread's latest call was given. It starts as zeros. */
struct handed {
	uint64_t pointers[HANDED_MAX];
	size_t count;
	const struct mt_position *call;
};

void handed_add(struct handed *, const struct mt_site *, uint64_t pointer);

/* Takes an external call. Returns false if its pointers were not logged. */
bool handed_mark(struct handed *, const struct mt_site *call, struct blocks *);

#endif
