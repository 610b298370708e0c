/* A call that is in progress, on a stream's stack or in a parked coroutine. */
#ifndef READ_FRAME_H
#define READ_FRAME_H

#include "exec/code_cache.h"

struct frame {
	struct image *image;
	struct route *route;	 /* The group that it runs next, if known. */
	const struct site *call; /* The one in progress, or NULL. */
	const struct site *exit; /* Not NULL once it has made a tail call. */
	uint64_t token, address;
	uint32_t first_slot;
	uint32_t escape; /* How its callees may have been left: site flags. */
	uint8_t tail_calls; /* That led to it, one after another. */
	bool is_inherited;  /* Entered before a gap: its token is a depth. */
};

#endif
