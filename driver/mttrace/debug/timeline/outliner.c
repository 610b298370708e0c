#include "debug/timeline/outliner.h"

#include <assert.h>

#include "debug/timeline/segment.h"

#define OUTLINE_KINDS (SEGMENT_KINDS & ~MT_WANT_IDS)

#define RECENT_PATCHES 4096
#define NO_PATCH UINT64_MAX
#define PATCHED_BYTES_MAX (16 * PATCH_SIZE)

static_assert((int)USE_LOAD == MT_LOAD && (int)USE_STORE == MT_STORE,
    "an access's kind is its use");

struct open_frame {
	const struct mt_function *function;
	uint64_t address; /* 0 if it is not known. */
};

struct stream {
	GArray *first_frames; /* Those open at the start, outermost first. */
	uint32_t thread, depth, least_depth;
	bool has_events;
};

struct outliner {
	const struct replay *replay;
	struct mt_reader *cursor;
	uint64_t *counts; /* By site. */
	GArray *streams;
	struct outline *outline;
	struct patch recent[RECENT_PATCHES];
};

static void
clear_stream(void *stream)
{
	g_clear_pointer(
	    &((struct stream *)stream)->first_frames, g_array_unref);
}

struct outliner *
outliner_new(const struct replay *replay, struct mt_reader *cursor)
{
	struct outliner *outliner = g_new0(struct outliner, 1);

	outliner->replay = replay;
	outliner->cursor = cursor;
	outliner->counts = g_new0(uint64_t, replay->program->site_count);
	outliner->streams = g_array_new(false, true, sizeof(struct stream));
	g_array_set_clear_func(outliner->streams, clear_stream);
	for (size_t i = 0; i < RECENT_PATCHES; i++)
		outliner->recent[i].number = NO_PATCH;
	mt_state_count_sites(cursor, replay->is_counted, outliner->counts);
	return outliner;
}

void
outliner_free(struct outliner *outliner)
{
	mt_close(outliner->cursor);
	g_array_unref(outliner->streams);
	g_free(outliner->counts);
	g_free(outliner);
}

static void
replace_patch(struct outline *outline, struct patch *patch, uint64_t number)
{
	if (patch->number != NO_PATCH)
		g_array_append_vals(outline->patches, patch, 1);
	*patch = (struct patch){.number = number};
}

static inline void
mark_patch(struct outliner *outliner, uint64_t address, uint64_t last,
    enum memory_use use)
{
	uint64_t number = address / PATCH_SIZE;
	struct patch *patch = &outliner->recent[number % RECENT_PATCHES];

	if (G_UNLIKELY(patch->number != number))
		replace_patch(outliner->outline, patch, number);
	patch->cells[use] |= cells_between(address, last);
}

static void
mark(struct outliner *outliner, uint64_t address, uint64_t size,
    enum memory_use use)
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
mark_frame(struct outliner *outliner, const struct mt_batch *batch,
    const struct mt_event *entry)
{
	const struct replay *replay = outliner->replay;
	const struct mt_function *function =
	    replay->program->sites[entry->site]->owner;
	const struct frame_layout *layout =
	    replay_layout(replay, function, batch, entry);

	if (layout != NULL && layout->low < layout->high)
		mark(outliner, entry->address + layout->low,
		    layout->high - layout->low, USE_FRAME);
}

static void
note_other(struct outliner *outliner, struct stream *stream,
    const struct mt_batch *batch, const struct mt_event *event)
{
	switch (event->kind) {
	case MT_LOAD:
	case MT_STORE:
		mark(outliner, event->address, event->size, event->kind);
		break;
	case MT_ENTER:
	case MT_PUSH:
		mark_frame(outliner, batch, event);
		stream->depth++;
		break;
	case MT_LEAVE:
	case MT_POP:
		stream->depth -= stream->depth != 0;
		stream->least_depth = MIN(stream->least_depth, stream->depth);
		break;
	case MT_GAP:
		mark(outliner, 0, UINT64_MAX, USE_LOAD);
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
		    event->size == 0 ? USE_OBJECT_EVENT : USE_STORE);
		break;
	case MT_BINDING:
		if (outliner->replay->symbols->sites[event->site].state &
		    BINDS_ADDRESS)
			mark(outliner, event->address, event->size,
			    USE_OBJECT_EVENT);
		break;
	case MT_STATEMENT:
		outliner->counts[event->site]++;
		break;
	default:
		break;
	}
}

static void
note_events(struct outliner *outliner, struct stream *stream,
    const struct mt_batch *batch)
{
	const struct mt_event *end = batch->events + batch->count;

	stream->has_events = true;
	for (const struct mt_event *event = batch->events; event < end;
	    event++) {
		if (event->kind <= MT_STORE &&
		    event->size - 1 < PATCH_SIZE - event->address % PATCH_SIZE)
			mark_patch(outliner, event->address,
			    event->address + event->size - 1, event->kind);
		else
			note_other(outliner, stream, batch, event);
	}
}

static void
note_open_frames(const struct replay *replay, struct stream *stream,
    const struct mt_batch *batch)
{
	GArray *frames = stream->first_frames;

	for (size_t i = 0; i < batch->count; i++) {
		const struct mt_event *event = &batch->events[i];
		struct open_frame frame = {
		    replay->program->sites[event->site]->owner, event->address};

		if (event->kind == MT_PUSH) {
			replay_layout(replay, frame.function, batch, event);
			g_array_append_val(frames, frame);
		} else if (frames->len != 0) {
			g_array_set_size(frames, frames->len - 1);
		}
	}
	stream->depth = stream->least_depth = frames->len;
}

static struct stream *
stream_of(struct outliner *outliner, const struct mt_batch *batch)
{
	GArray *streams = outliner->streams;

	g_array_set_size(streams, MAX(streams->len, batch->stream + 1));
	struct stream *stream =
	    &g_array_index(streams, struct stream, batch->stream);

	if (stream->first_frames == NULL)
		stream->first_frames =
		    g_array_new(false, false, sizeof(struct open_frame));
	stream->thread = batch->thread;
	return stream;
}

static void
mark_local(struct outliner *outliner, struct open_frame frame, uint32_t number)
{
	const struct replay *replay = outliner->replay;
	const struct mt_site *site = replay->program->sites[number];
	const struct frame_layout *layout =
	    replay->layouts[frame.function->index];
	enum memory_use use = replay->is_redundant[number] ?
	    USE_REDUNDANT_LOAD :
	    (enum memory_use)site->event_kind;

	if (frame.address == 0)
		mark(outliner, 0, UINT64_MAX, use);
	else
		mark(outliner,
		    frame.address +
			layout->offsets[site->local - frame.function->locals],
		    site->local->size, use);
}

/*
 * Marks the locals that an open frame may have used at the sites that are only
 * counted. Returns whether any of its function's sites ran, in whatever frame.
 */
static bool
mark_counted_locals(struct outliner *outliner, struct open_frame frame)
{
	const struct replay *replay = outliner->replay;
	const struct mt_site *const *sites = replay->program->sites;
	bool has_run = false;

	for (uint32_t i = frame.function->site;
	    i < replay->program->site_count &&
	    sites[i]->owner == frame.function;
	    i++) {
		if (outliner->counts[i] == 0 || !replay->is_counted[i])
			continue;
		has_run = true;
		if (sites[i]->event_kind != MT_STATEMENT)
			mark_local(outliner, frame, i);
	}
	return has_run;
}

static void
finish_stream(struct outliner *outliner, uint32_t number)
{
	const struct stream *stream =
	    &g_array_index(outliner->streams, struct stream, number);
	struct stream_use use = {number, stream->thread, stream->least_depth};
	const GArray *frames = stream->first_frames;
	bool has_run = stream->has_events;

	for (unsigned depth = MAX(stream->least_depth, 1);
	    frames != NULL && depth <= frames->len; depth++)
		has_run |= mark_counted_locals(outliner,
		    g_array_index(frames, struct open_frame, depth - 1));
	if (has_run)
		g_array_append_val(outliner->outline->streams, use);
}

/* Lists the statements that ran, and clears all the counts. */
static void
list_statements(struct outliner *outliner)
{
	const struct mt_program *program = outliner->replay->program;

	for (uint32_t site = 0; site < program->site_count; site++) {
		if (outliner->counts[site] == 0)
			continue;
		outliner->counts[site] = 0;
		if (program->sites[site]->event_kind == MT_STATEMENT)
			g_array_append_val(outliner->outline->statements, site);
	}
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
		for (enum memory_use use = 0; use < USE_COUNT; use++)
			all[kept - 1].cells[use] |= all[i].cells[use];
	}
	outline->patches = g_array_append_vals(
	    g_array_sized_new(false, false, sizeof(*all), kept), all, kept);
}

struct outline *
outliner_read(struct outliner *outliner, const struct mt_moment *from,
    const struct mt_moment *to)
{
	struct outline *outline = outliner->outline = g_new(struct outline, 1);
	const struct mt_batch *batch;

	*outline =
	    (struct outline){g_array_new(false, false, sizeof(struct patch)),
		g_array_new(false, false, sizeof(struct area)),
		g_array_new(false, false, sizeof(struct stream_use)),
		g_array_new(false, false, sizeof(uint32_t))};
	mt_seek(outliner->cursor, OUTLINE_KINDS, from, to);
	while (next_batch(outliner->cursor, &batch)) {
		struct stream *stream = stream_of(outliner, batch);

		if (batch->is_open_frames)
			note_open_frames(outliner->replay, stream, batch);
		else
			note_events(outliner, stream, batch);
	}
	for (uint32_t i = 0; i < outliner->streams->len; i++)
		finish_stream(outliner, i);
	g_array_set_size(outliner->streams, 0);
	list_statements(outliner);
	for (size_t i = 0; i < RECENT_PATCHES; i++)
		replace_patch(outline, &outliner->recent[i], NO_PATCH);
	merge_patches(outline);
	return outline;
}
