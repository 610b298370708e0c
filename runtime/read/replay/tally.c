#include "replay/tally.h"

#include "base/failure.h"
#include "file/counters.h"

static void
count_certain_events(struct codebook *book, uint64_t *counts)
{
	for (const struct path *path = book->newest; path != NULL;
	    path = path->older) {
		const struct image *image = path->route->image;

		codebook_list_steps(book, path, true);
		for (size_t i = 0; i < book->steps.count; i++) {
			const struct plan_step *step = book->steps.items[i];

			/* Entries are counted as their frames are pushed. */
			if (step_is_certain(image, step) && step->target != 0 &&
			    (book->wanted &
				MT_WANT(image->function->sites[step->target]
					.about.event_kind)) != 0)
				counts[image->function->about.site +
				    step->target] += path->hits;
		}
	}
}

void
tally_trace(struct merge *merge, struct trace *trace, struct parcel *parcel,
    uint32_t thread)
{
	if (thread != 0 && trace->counters.count != 0)
		fail("%s: `counts` adds all threads together; to tell them "
		     "apart, rebuild with --mt-trace=branch,call",
		    trace->about.path);
	merge_open(merge, trace, parcel, thread);
	while (merge_next(merge))
		for (size_t i = 0; i < parcel->events.count; i++)
			parcel->tally[parcel->events.items[i].site]++;
	count_certain_events(&merge->decoder.book, parcel->tally);
	trace_add_counters(trace, &merge->decoder.book.scratch, parcel->tally);
	merge_close(merge);
}
