/* The frames of suspended coroutines, which any thread may resume. */
#ifndef READ_PARKING_H
#define READ_PARKING_H

#include "stack/frame.h"

struct parked {
	uint64_t token; /* That the restart which resumes it will have. */
	size_t count;
	struct frame frames[];
};

/* All zeros is an empty one. */
struct parking {
	void *tree;
	size_t frame_count;
};

/* Returns a coroutine whose frames are to be filled in. */
struct parked *parking_add(struct parking *, uint64_t token, size_t count);

/* Removes one, which the caller frees. Returns NULL if there is none. */
struct parked *parking_take(struct parking *, uint64_t token);

void parking_visit(const struct parking *,
    void (*visit)(const struct parked *, void *), void *argument);
void parking_clear(struct parking *);

#endif
