#include "analysis/heap/timeline.h"

#include <sys/param.h>

/* When the periods run out, each two become one. */
void
heap_timeline_extend(
    struct heap_timeline *line, uint64_t clock, uint64_t live_bytes)
{
	if (clock < line->count * line->length)
		return;
	if (line->count == HEAP_PERIODS) {
		line->count /= 2;
		line->length *= 2;
		for (size_t n = 0; n < line->count; n++) {
			struct heap_period *pair = &line->periods[2 * n];

			line->periods[n] = (struct heap_period){pair[0].start,
			    MAX(pair[0].peak_bytes, pair[1].peak_bytes),
			    pair[1].live_bytes};
		}
	}
	line->periods[line->count++] =
	    (struct heap_period){clock, live_bytes, live_bytes};
}

void
heap_timeline_set(struct heap_timeline *line, uint64_t live_bytes)
{
	struct heap_period *now = &line->periods[line->count - 1];

	now->live_bytes = live_bytes;
	now->peak_bytes = MAX(now->peak_bytes, live_bytes);
}
