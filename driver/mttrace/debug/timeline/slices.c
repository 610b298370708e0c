#include "debug/timeline/slices.h"

#include <stdatomic.h>

#include "base/message.h"
#include "debug/timeline/outliner.h"
#include "debug/timeline/summary_store.h"

/* So many events take a few milliseconds to read. */
#define SEGMENT_EVENTS (1 << 17)
#define SEGMENT_DATA_BYTES (1 << 20)

/* To start a slice, each other thread must read up to a megabyte in vain. */
#define SLICE_BYTES (1 << 19)
#define SLICE_BYTES_WITH_THREADS (4 << 20)
#define SLICES_MAX ((1 << 22) - 2)

/* Seeking to a slice costs as much as outlining it, so outlines are longer. */
#define STRETCH_BYTES (16 << 20)

/* Past this, slices are summarised without being outlined first. */
#define OUTLINE_MEMORY_MAX ((size_t)192 << 20)

/* The first is done for a whole stretch, and noted in its first slice. */
enum task { TASK_OUTLINE, TASK_SUMMARISE, TASK_COUNT };

struct slice {
	struct mt_moment from;
	GArray *_Atomic segments; /* NULL until it has been read. */
	struct outline *outline;  /* Only the user's thread makes this. */
	struct outline *_Atomic stretch_outline;
	bool is_taken[TASK_COUNT];
};

struct slices {
	const struct replay *replay;
	struct mt_reader *reader;
	/* These two serve the user's thread. */
	struct mt_reader *cursor;
	struct outliner *outliner;
	GArray *all; /* The last marks the end. */
	size_t per_stretch;
	struct summary_store *store;
	GPtrArray *threads;
	atomic_bool is_stopping;
	atomic_size_t outline_memory;

	GMutex lock; /* Guards `is_taken` and all that follows. */
	GCond has_read;
	/* The slice that was last needed. The threads go on from there. */
	size_t needed;
	bool is_backwards;
};

static struct slice *
slice_at(const struct slices *slices, size_t n)
{
	return &g_array_index(slices->all, struct slice, n);
}

static struct mt_reader *
open_cursor(const struct slices *slices)
{
	struct mt_reader *cursor = mt_cursor(slices->reader);

	if (cursor == NULL)
		out_of_memory();
	return cursor;
}

struct slices *
slices_new(const struct replay *replay, struct mt_reader *reader)
{
	struct slices *slices = g_new0(struct slices, 1);
	struct slice slice = {.from.process = replay->process->index};
	int64_t bytes = replay->process->threads > 1 ?
	    SLICE_BYTES_WITH_THREADS :
	    SLICE_BYTES;

	slices->replay = replay;
	slices->reader = reader;
	slices->cursor = open_cursor(slices);
	slices->outliner = outliner_new(replay, open_cursor(slices));
	slices->per_stretch = STRETCH_BYTES / bytes;
	slices->all = g_array_new(false, false, sizeof(struct slice));
	slices->threads = g_ptr_array_new();
	slices->store = summary_store_new();
	do {
		struct mt_moment from = slice.from;

		g_array_append_val(slices->all, slice);
		if (!mt_find_cut(slices->cursor, &from, bytes, &slice.from))
			fail("%s", mt_error(slices->cursor));
	} while (slice.from.process == replay->process->index &&
	    slices->all->len < SLICES_MAX);
	slice.from = (struct mt_moment){.process = replay->process->index + 1};
	g_array_append_val(slices->all, slice);
	return slices;
}

void
slices_free(struct slices *slices)
{
	slices->is_stopping = true;
	for (unsigned i = 0; i < slices->threads->len; i++)
		g_thread_join(slices->threads->pdata[i]);
	for (size_t i = 0; i < slices_count(slices); i++) {
		struct slice *slice = slice_at(slices, i);

		if (slice->segments != NULL)
			g_array_unref(slice->segments);
		if (slice->stretch_outline != NULL)
			outline_free(slice->stretch_outline);
		g_clear_pointer(&slice->outline, outline_free);
	}
	mt_close(slices->cursor);
	outliner_free(slices->outliner);
	summary_store_free(slices->store);
	g_ptr_array_unref(slices->threads);
	g_array_unref(slices->all);
	g_free(slices);
}

size_t
slices_count(const struct slices *slices)
{
	return slices->all->len - 1;
}

size_t
slices_find(const struct slices *slices, const struct mt_moment *moment)
{
	size_t low = 0, high = slices_count(slices);

	while (high - low > 1) {
		if (mt_compare(
			&slice_at(slices, (low + high) / 2)->from, moment) <= 0)
			low = (low + high) / 2;
		else
			high = (low + high) / 2;
	}
	return low;
}

static void
end_segment(struct slices *slices, struct segment *segment, GArray *entries,
    struct mt_moment *from, struct mt_moment to)
{
	if (segment->count != 0) {
		struct segment_entry entry = {*from, to, summary_make(segment)};

		summary_store_add(slices->store, &entry.summary);
		g_array_append_val(entries, entry);
	}
	*from = to;
	segment_continue(segment);
}

static void
read_slice(struct slices *slices, size_t n, struct mt_reader *cursor,
    struct segment *segment)
{
	GArray *entries =
	    g_array_new(false, false, sizeof(struct segment_entry));
	struct slice *slice = slice_at(slices, n);
	struct mt_moment from = slice->from;
	const struct mt_batch *batch;

	g_array_set_size(segment->tops, 0);
	mt_seek(cursor, SEGMENT_KINDS, &slice->from, &slice[1].from);
	while (!slices->is_stopping && next_batch(cursor, &batch)) {
		if (segment->count >= SEGMENT_EVENTS ||
		    segment->data->len >= SEGMENT_DATA_BYTES)
			end_segment(slices, segment, entries, &from,
			    mt_moment_of(batch, batch->events));
		segment_add(segment, batch);
	}
	end_segment(slices, segment, entries, &from, slice[1].from);
	g_mutex_lock(&slices->lock);
	slice->segments = entries;
	g_cond_broadcast(&slices->has_read);
	g_mutex_unlock(&slices->lock);
}

static struct outline *
make_outline(struct slices *slices, struct outliner *outliner, size_t first,
    size_t count)
{
	struct outline *outline = outliner_read(outliner,
	    &slice_at(slices, first)->from,
	    &slice_at(slices, MIN(first + count, slices_count(slices)))->from);

	slices->outline_memory += outline_size(outline);
	return outline;
}

static void
outline_stretch(struct slices *slices, struct outliner *outliner, size_t first)
{
	struct outline *outline =
	    make_outline(slices, outliner, first, slices->per_stretch);

	g_mutex_lock(&slices->lock);
	slice_at(slices, first)->stretch_outline = outline;
	g_cond_broadcast(&slices->has_read);
	g_mutex_unlock(&slices->lock);
}

/* The slice that stands for the task's work at slice `n`. */
static size_t
first_of_task(const struct slices *slices, enum task task, size_t n)
{
	return task == TASK_OUTLINE ? n - n % slices->per_stretch : n;
}

/* Returns false if it is taken or not worth doing. The caller has the lock. */
static bool
take(struct slices *slices, size_t n, enum task task)
{
	bool *is_taken = slice_at(slices, n)->is_taken;

	if (is_taken[task] ||
	    (task == TASK_OUTLINE &&
		slices->outline_memory > OUTLINE_MEMORY_MAX))
		return false;
	is_taken[task] = true;
	return true;
}

static bool
take_nearest(struct slices *slices, enum task task, size_t *n)
{
	size_t count = slices_count(slices);

	for (size_t i = 0; i < count; i++) {
		size_t distance = slices->is_backwards ? count - i : i;

		*n = first_of_task(
		    slices, task, (slices->needed + distance) % count);
		if (take(slices, *n, task))
			return true;
	}
	return false;
}

/* Returns TASK_COUNT when there is no more to do. */
static enum task
take_next(struct slices *slices, size_t *n)
{
	enum task task = TASK_OUTLINE;

	g_mutex_lock(&slices->lock);
	while (task < TASK_COUNT && !take_nearest(slices, task, n))
		task++;
	g_mutex_unlock(&slices->lock);
	return task;
}

static void *
read_in_background(void *argument)
{
	struct slices *slices = argument;
	struct mt_reader *cursor = open_cursor(slices);
	struct outliner *outliner =
	    outliner_new(slices->replay, open_cursor(slices));
	g_autoptr(held_segment) segment = segment_new(slices->replay, true);
	enum task task;
	size_t n;

	while (!slices->is_stopping &&
	    (task = take_next(slices, &n)) != TASK_COUNT) {
		if (task == TASK_OUTLINE)
			outline_stretch(slices, outliner, n);
		else
			read_slice(slices, n, cursor, segment);
	}
	mt_close(cursor);
	outliner_free(outliner);
	return NULL;
}

void
slices_read_ahead(struct slices *slices, unsigned jobs, bool is_backwards)
{
	slices->is_backwards = is_backwards;
	slices->needed = is_backwards ? slices_count(slices) - 1 : 0;
	for (size_t i = 0; i < MIN(jobs, slices_count(slices) - 1); i++) {
		GThread *thread =
		    g_thread_try_new("index", read_in_background, slices, NULL);

		if (thread != NULL)
			g_ptr_array_add(slices->threads, thread);
	}
}

static void
note_need(struct slices *slices, size_t n)
{
	slices->is_backwards =
	    n < slices->needed || (n == slices->needed && slices->is_backwards);
	slices->needed = n;
}

const struct outline *
slices_stretch_outline(struct slices *slices, size_t n, bool is_backwards)
{
	size_t first = first_of_task(slices, TASK_OUTLINE, n);
	size_t edge = is_backwards ? first + slices->per_stretch - 1 : first;
	struct slice *slice = slice_at(slices, first);

	if (slice->stretch_outline != NULL || n != edge)
		return slice->stretch_outline;
	g_mutex_lock(&slices->lock);
	bool is_mine = take(slices, first, TASK_OUTLINE);

	note_need(slices, n);
	while (!is_mine && slice->is_taken[TASK_OUTLINE] &&
	    slice->stretch_outline == NULL)
		g_cond_wait(&slices->has_read, &slices->lock);
	g_mutex_unlock(&slices->lock);
	if (is_mine)
		outline_stretch(slices, slices->outliner, first);
	return slice->stretch_outline;
}

const struct outline *
slices_outline(struct slices *slices, size_t n)
{
	struct slice *slice = slice_at(slices, n);

	if (slice->outline == NULL && slice->segments == NULL &&
	    slices->outline_memory <= OUTLINE_MEMORY_MAX)
		slice->outline = make_outline(slices, slices->outliner, n, 1);
	return slice->outline;
}

const GArray *
slices_segments(struct slices *slices, size_t n)
{
	struct slice *slice = slice_at(slices, n);

	if (slice->segments != NULL)
		return slice->segments;
	g_mutex_lock(&slices->lock);
	bool is_mine = take(slices, n, TASK_SUMMARISE);

	note_need(slices, n);
	while (!is_mine && slice->segments == NULL)
		g_cond_wait(&slices->has_read, &slices->lock);
	g_mutex_unlock(&slices->lock);
	if (is_mine) {
		g_autoptr(held_segment) segment =
		    segment_new(slices->replay, true);

		read_slice(slices, n, slices->cursor, segment);
	}
	return slice->segments;
}

struct segment *
slices_load(struct slices *slices, const struct segment_entry *entry)
{
	struct segment *segment = segment_new(slices->replay, false);
	const struct mt_batch *batch;

	segment->capacity = SEGMENT_EVENTS + SEGMENT_EVENTS / 16;
	segment->steps = g_new(struct step, segment->capacity);
	mt_seek(slices->cursor, SEGMENT_KINDS, &entry->from, &entry->to);
	while (next_batch(slices->cursor, &batch))
		segment_add(segment, batch);
	if (segment->count == 0)
		fail("%s: it has changed since it was opened; open it again",
		    slices->replay->process->path);
	return segment;
}
