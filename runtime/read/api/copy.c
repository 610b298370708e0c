/* Copies some events of a batch, with all that they refer to. */

#include <string.h>
#include <sys/param.h>

#include "batch_ids.h"
#include "exec/batch.h"

#define AHEAD_BYTES 2048

const uint64_t *
mt_batch_ids(const struct mt_batch *about)
{
	const struct batch *batch = (const struct batch *)about;

	return batch->ids.items + (about->events - batch->events.items);
}

static size_t
ids_size(const struct batch *batch, size_t count)
{
	return batch->wanted & MT_WANT_IDS ? count * sizeof(uint64_t) : 0;
}

size_t
mt_copy_size(const struct mt_batch *about, size_t count)
{
	const struct batch *batch = (const struct batch *)about;

	return sizeof(*batch) + count * sizeof(struct mt_event) +
	    ids_size(batch, count) +
	    roundup(batch->details.count, sizeof(uint64_t));
}

/*
 * Another core mostly has the destination in its cache. Asking for it early
 * makes this much quicker than memcpy().
 */
static void
copy_events(struct mt_event *to, const struct mt_event *from, size_t count)
{
	for (size_t n = 0; n < count; n++) {
		__builtin_prefetch((char *)&to[n] + AHEAD_BYTES, true);
		to[n] = from[n];
	}
}

const struct mt_batch *
mt_copy_batch(void *memory, const struct mt_batch *about,
    const uint32_t *indexes, size_t count)
{
	const struct batch *batch = (const struct batch *)about;
	const uint64_t *old_ids = mt_batch_ids(about);
	struct batch *copy = memory;
	struct mt_event *events = (struct mt_event *)(copy + 1);
	uint64_t *ids = (uint64_t *)(events + count);

	*copy = *batch;
	copy->about.events = copy->events.items = events;
	copy->about.count = copy->events.count = count;
	copy->ids.items = ids;
	copy->details.items = (uint8_t *)ids + ids_size(batch, count);
	if (batch->details.count != 0)
		memcpy(copy->details.items, batch->details.items,
		    batch->details.count);
	if (indexes == NULL)
		copy_events(events, about->events, count);
	for (size_t n = 0; indexes != NULL && n < count; n++)
		events[n] = about->events[indexes[n]];
	for (size_t n = 0; batch->wanted & MT_WANT_IDS && n < count; n++)
		ids[n] = old_ids[indexes != NULL ? indexes[n] : n];
	return &copy->about;
}
