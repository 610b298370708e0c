#include "analysis/history/watch_scan.h"

#include "analysis/event_bits.h"

/* A store into a range is named after its start, up to this far below. */
#define BLOCK_REACH 4096

#define UNPICKED_BLOCKS 1024

#define BLOCK_KINDS (MT_WANT(MT_ALLOC) | MT_WANT(MT_FREE) | MT_WANT(MT_REGION))

struct watch_part {
	const struct watch_analysis *owner;
	GArray *ranges; /* Those that are watched in the span's process. */
	/* The state was not given these blocks, so it needs no free of them. */
	uint64_t unpicked[UNPICKED_BLOCKS];
};

void *
watch_new_part(const struct analysis *analysis)
{
	struct watch_part *part = g_new0(struct watch_part, 1);

	part->owner = (const struct watch_analysis *)analysis;
	part->ranges = g_array_new(false, false, sizeof(struct address_range));
	return part;
}

void
watch_merge(struct analysis *analysis, void *data)
{
	struct watch_part *part = data;

	(void)analysis;
	memset(part->unpicked, 0, sizeof(part->unpicked));
}

void
watch_end_part(struct analysis *analysis, void *part)
{
	(void)analysis;
	g_array_unref(((struct watch_part *)part)->ranges);
	g_free(part);
}

static inline bool
is_watched(const struct watch_part *part, struct address_range range)
{
	const struct address_range *all = (const void *)part->ranges->data;
	bool is_found = false;

	for (unsigned n = 0; n < part->ranges->len; n++)
		is_found |=
		    (range.first <= all[n].last) & (all[n].first <= range.last);
	return is_found;
}

static bool
is_near_watched(const struct watch_part *part, const struct mt_event *block)
{
	struct address_range range = range_of(block);

	range.last += MIN(BLOCK_REACH, UINT64_MAX - range.last);
	return is_watched(part, range);
}

static bool
needs_block(struct watch_part *part, const struct mt_event *event)
{
	uint64_t *unpicked =
	    &part->unpicked[event->address / 16 % UNPICKED_BLOCKS];
	enum mt_family family =
	    part->owner->program->sites[event->site]->family;

	if (event->kind == MT_REGION)
		return family != MT_THREAD_LOCAL ||
		    is_near_watched(part, event);
	if (family == MT_MAPPING)
		return true;
	/* A free has no size, so any that is low enough may cover a range. */
	if (event->kind == MT_FREE)
		return *unpicked != event->address &&
		    is_watched(part,
			(struct address_range){event->address, UINT64_MAX});
	*unpicked = is_near_watched(part, event) ? 0 : event->address;
	return *unpicked == 0;
}

static void
pick_end(const struct watch *watch, const struct span *span, uint64_t *picks)
{
	size_t first = 0;

	if (span->count == 0 ||
	    !watch_is_ended_by(
		watch, span->batch, &span->events[span->count - 1]))
		return;
	while (!watch_is_ended_by(watch, span->batch, &span->events[first]))
		first++;
	pick_event(picks, first);
}

/* Returns the bits of the events to pick, of a word of them from `first`. */
static uint64_t
scan_word(struct watch_part *part, const struct span *span, size_t first)
{
	const struct mt_event *events = &span->events[first];
	uint64_t picked = event_bits(span, first, MT_WANT(MT_GAP));

	for (uint64_t bits = event_bits(span, first, MT_WANT_ACCESSES);
	    bits != 0; bits &= bits - 1)
		if (G_UNLIKELY(is_watched(
			part, range_of(&events[__builtin_ctzll(bits)]))))
			picked |= bits & -bits;
	for (uint64_t bits = event_bits(span, first, BLOCK_KINDS); bits != 0;
	    bits &= bits - 1)
		if (needs_block(part, &events[__builtin_ctzll(bits)]))
			picked |= bits & -bits;
	return picked;
}

void
watch_scan(void *data, const struct span *span, uint64_t *picks)
{
	struct watch_part *part = data;
	const GPtrArray *watches = part->owner->watches;

	g_array_set_size(part->ranges, 0);
	for (unsigned n = 0; n < watches->len; n++) {
		const struct address_range *range =
		    watch_range_in(watches->pdata[n], span->batch->process);

		if (range != NULL)
			g_array_append_vals(part->ranges, range, 1);
		pick_end(watches->pdata[n], span, picks);
	}
	for (size_t first = 0; part->ranges->len != 0 && first < span->count;
	    first += WORD_EVENTS)
		picks[first / WORD_EVENTS] |= scan_word(part, span, first);
}
