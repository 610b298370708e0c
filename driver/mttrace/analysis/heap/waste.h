/*
 * Counts the wasted bytes of blocks. The accesses of a slice are known only
 * when it is merged, so what happens to its blocks is queued until then.
 */
#ifndef ANALYSIS_HEAP_WASTE_H
#define ANALYSIS_HEAP_WASTE_H

#include "analysis/heap/heap_scan.h"
#include "analysis/heap/usage.h"

typedef void waste_listener(
    void *data, const struct object *, bool is_carved, struct waste);

/* One serves one process. */
struct waste_queue *waste_new(waste_listener *, void *data);
void waste_free(struct waste_queue *);

/* Call it at each allocation and free that the scan picked. */
void waste_advance(struct waste_queue *);

/* The latest event allocated a block, and copied so many bytes into it. */
void waste_begin_block(
    struct waste_queue *, const struct range *, uint64_t copied);

enum ending {
	ENDS_FREED,   /* By the latest event. */
	ENDS_RESIZED, /* Likewise, so none of its bytes is unread. */
	ENDS_LATER    /* At some time before the next. */
};

void waste_end_block(struct waste_queue *, const struct range *, enum ending);

/*
 * Tells the listener of the blocks that ended during a scan. At the end of a
 * process, call it once more with NULL.
 */
void waste_settle(struct waste_queue *, struct heap_scan *scan);

#endif
