#include "debug/timeline/outline.h"

#include "debug/timeline/segment.h"

#define OUTLINE_KINDS                                        \
	(SEGMENT_KINDS &                                     \
	    ~(MT_WANT(MT_STATEMENT) | MT_WANT(MT_EXTERNAL) | \
		MT_WANT(MT_SIGNAL) | MT_WANT_IDS))

/* A patch of memory has a bit for each of its 64 cells. */
#define CELL_SIZE 4
#define PATCH_SIZE (UINT64_C(64) * CELL_SIZE)
#define RECENT_PATCHES 1024
#define PATCHED_BYTES_MAX (16 * PATCH_SIZE)

#define EVENTS_AT_ONCE 512

/* Every use of memory also counts as USE_ANY. */
enum use { USE_ANY, USE_WRITE, USE_OBJECT_EVENT, USE_COUNT };

struct patch {
	uint64_t number, cells[USE_COUNT];
};

/* A range that is too large for patches. */
struct area {
	uint64_t address, size;
	enum use use;
};

struct stream_depth {
	uint32_t now, least;
};

struct outline {
	GArray *patches; /* Sorted by number. */
	GArray *areas;
	GArray *depths; /* By stream. */
};

struct outliner {
	const struct replay *replay;
	struct outline *outline;
	struct patch recent[RECENT_PATCHES];
};

/* The cells of an address's patch, from its own to that of `last`. */
static inline uint64_t
cells_between(uint64_t address, uint64_t last)
{
	return (UINT64_MAX << address / CELL_SIZE % 64) &
	    (UINT64_MAX >> (63 - last / CELL_SIZE % 64));
}

static void
keep_patch(struct outline *outline, const struct patch *patch)
{
	if (patch->cells[USE_ANY] != 0)
		g_array_append_vals(outline->patches, patch, 1);
}

static inline void
mark_patch(
    struct outliner *outliner, uint64_t address, uint64_t last, enum use use)
{
	uint64_t number = address / PATCH_SIZE;
	uint64_t cells = cells_between(address, last);
	struct patch *patch = &outliner->recent[number % RECENT_PATCHES];

	if (G_UNLIKELY(patch->number != number)) {
		keep_patch(outliner->outline, patch);
		*patch = (struct patch){.number = number};
	}
	patch->cells[USE_ANY] |= cells;
	patch->cells[use] |= cells;
}

static void
mark(struct outliner *outliner, uint64_t address, uint64_t size, enum use use)
{
	struct area area = {address, MAX(size, 1), use};
	uint64_t last = address + area.size - 1;

	if (size > PATCHED_BYTES_MAX || last < address) {
		g_array_append_val(outliner->outline->areas, area);
		return;
	}
	for (; address / PATCH_SIZE != last / PATCH_SIZE;
	    address = (address | (PATCH_SIZE - 1)) + 1)
		mark_patch(outliner, address, PATCH_SIZE - 1, use);
	mark_patch(outliner, address, last, use);
}

static void
mark_locals(struct outliner *outliner, const struct mt_batch *batch,
    const struct mt_event *entry)
{
	const struct replay *replay = outliner->replay;
	const struct frame_layout *layout = replay_layout(
	    replay, replay->program->sites[entry->site]->owner, batch, entry);

	if (layout != NULL && layout->low < layout->high)
		mark(outliner, entry->address + layout->low,
		    layout->high - layout->low, USE_OBJECT_EVENT);
}

static void
note_other(struct outliner *outliner, struct stream_depth *depth,
    const struct mt_batch *batch, const struct mt_event *event)
{
	switch (event->kind) {
	case MT_ENTER:
		mark_locals(outliner, batch, event);
		depth->now++;
		break;
	case MT_PUSH:
		depth->now++;
		break;
	case MT_LEAVE:
	case MT_POP:
		depth->now -= depth->now != 0;
		if (!batch->is_open_frames)
			depth->least = MIN(depth->least, depth->now);
		break;
	case MT_GAP:
		mark(outliner, 0, UINT64_MAX, USE_ANY);
		break;
	case MT_ALLOC:
		mark(outliner, event->address, event->size, USE_OBJECT_EVENT);
		break;
	case MT_FREE:
		mark(outliner, event->address, 1, USE_OBJECT_EVENT);
		break;
	case MT_CONTENTS:
		/* With no size, it hands an object to untraced code. */
		mark(outliner, event->address, event->size,
		    event->size == 0 ? USE_OBJECT_EVENT : USE_WRITE);
		break;
	case MT_BINDING:
		if (outliner->replay->symbols->sites[event->site].state &
		    BINDS_ADDRESS)
			mark(outliner, event->address, event->size,
			    USE_OBJECT_EVENT);
		break;
	default:
		mark(outliner, event->address, event->size,
		    event->kind == MT_STORE ? USE_WRITE : USE_ANY);
	}
}

/* Most loads are redundant. They are sifted out with no branch to mispredict.
 */
static void
note_events(struct outliner *outliner, struct stream_depth *depth,
    const struct mt_batch *batch, size_t first, size_t end)
{
	const bool *is_redundant = outliner->replay->is_redundant;
	const struct mt_event *kept[EVENTS_AT_ONCE], *events = batch->events;
	size_t count = 0;

	for (size_t i = first; i < end; i++) {
		kept[count] = &events[i];
		count += !(
		    is_redundant[events[i].site] & (events[i].kind == MT_LOAD));
	}
	for (size_t i = 0; i < count; i++) {
		const struct mt_event *event = kept[i];

		if (event->kind <= MT_STORE &&
		    event->size - 1 < PATCH_SIZE - event->address % PATCH_SIZE)
			mark_patch(outliner, event->address,
			    event->address + event->size - 1,
			    event->kind == MT_STORE ? USE_WRITE : USE_ANY);
		else
			note_other(outliner, depth, batch, event);
	}
}

static void
note_batch(struct outliner *outliner, const struct mt_batch *batch)
{
	static const struct stream_depth idle = {0, NO_INDEX};
	GArray *depths = outliner->outline->depths;

	while (depths->len <= batch->stream)
		g_array_append_val(depths, idle);
	struct stream_depth *depth =
	    &g_array_index(depths, struct stream_depth, batch->stream);

	if (!batch->is_open_frames)
		depth->least = MIN(depth->least, depth->now);
	for (size_t i = 0; i < batch->count; i += EVENTS_AT_ONCE)
		note_events(outliner, depth, batch, i,
		    MIN(i + EVENTS_AT_ONCE, batch->count));
}

static int
compare_patches(const void *a, const void *b)
{
	uint64_t x = ((const struct patch *)a)->number;
	uint64_t y = ((const struct patch *)b)->number;

	return (x > y) - (x < y);
}

static void
merge_patches(struct outline *outline)
{
	g_autoptr(GArray) found = outline->patches;
	struct patch *all = (struct patch *)found->data;
	unsigned kept = 0;

	g_array_sort(found, compare_patches);
	for (unsigned i = 0; i < found->len; i++) {
		if (kept == 0 || all[kept - 1].number != all[i].number)
			all[kept++] = all[i];
		for (enum use use = 0; use < USE_COUNT; use++)
			all[kept - 1].cells[use] |= all[i].cells[use];
	}
	outline->patches = g_array_append_vals(
	    g_array_sized_new(false, false, sizeof(*all), kept), all, kept);
}

struct outline *
outline_make(const struct replay *replay, struct mt_reader *cursor,
    const struct mt_moment *from, const struct mt_moment *to)
{
	struct outline *outline = g_new(struct outline, 1);
	struct outliner outliner = {.replay = replay, .outline = outline};
	const struct mt_batch *batch;
	int result;

	*outline =
	    (struct outline){g_array_new(false, false, sizeof(struct patch)),
		g_array_new(false, false, sizeof(struct area)),
		g_array_new(false, false, sizeof(struct stream_depth))};
	mt_seek(cursor, OUTLINE_KINDS, from, to);
	while ((result = mt_next(cursor, &batch)) == 1)
		note_batch(&outliner, batch);
	for (size_t i = 0; i < RECENT_PATCHES; i++)
		keep_patch(outline, &outliner.recent[i]);
	merge_patches(outline);
	if (result == -1)
		g_clear_pointer(&outline, outline_free);
	return outline;
}

void
outline_free(struct outline *outline)
{
	g_array_unref(outline->patches);
	g_array_unref(outline->areas);
	g_array_unref(outline->depths);
	g_free(outline);
}

size_t
outline_size(const struct outline *outline)
{
	return outline->patches->len * sizeof(struct patch) +
	    outline->areas->len * sizeof(struct area) +
	    outline->depths->len * sizeof(struct stream_depth);
}

static bool
has_cells(const GArray *patches, uint64_t address, uint64_t last, enum use use)
{
	const struct patch *all = (const struct patch *)patches->data;
	size_t low = 0, high = patches->len;

	while (low < high) {
		if (all[(low + high) / 2].number < address / PATCH_SIZE)
			low = (low + high) / 2 + 1;
		else
			high = (low + high) / 2;
	}
	for (; low < patches->len && all[low].number <= last / PATCH_SIZE;
	    low++) {
		uint64_t start = all[low].number * PATCH_SIZE;

		if (all[low].cells[use] &
		    cells_between(
			MAX(address, start), MIN(last, start + PATCH_SIZE - 1)))
			return true;
	}
	return false;
}

/* Bound variables are not outlined, so any slice may have them. */
static bool
uses(const struct outline *outline, uint64_t address, uint64_t size,
    enum use use)
{
	if (!is_real_memory(address) || !is_real_memory(size))
		return true;
	for (unsigned i = 0; i < outline->areas->len; i++) {
		struct area area =
		    g_array_index(outline->areas, struct area, i);

		if ((area.use == use || use == USE_ANY) &&
		    ranges_overlap(area.address, area.size, address, size))
			return true;
	}
	return has_cells(
	    outline->patches, address, address + MAX(size, 1) - 1, use);
}

bool
outline_touches(const struct outline *outline, uint64_t address, uint64_t size)
{
	return uses(outline, address, size, USE_ANY);
}

bool
outline_writes(const struct outline *outline, uint64_t address, uint64_t size)
{
	return uses(outline, address, size, USE_WRITE);
}

bool
outline_has_object_event(
    const struct outline *outline, uint64_t address, uint64_t size)
{
	return uses(outline, address, size, USE_OBJECT_EVENT);
}

bool
outline_unwinds(const struct outline *outline, uint32_t stream, uint32_t depth)
{
	return stream < outline->depths->len &&
	    g_array_index(outline->depths, struct stream_depth, stream).least <
	    MAX(depth, 1);
}
