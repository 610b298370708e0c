#include "debug/timeline/slices.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/message.h"

/* So many events take a few milliseconds to read. */
#define SEGMENT_EVENTS (1 << 17)
#define SEGMENT_DATA_BYTES (1 << 20)

/* To start a slice, each other thread must read up to a megabyte in vain. */
#define SLICE_BYTES (1 << 19)
#define SLICE_BYTES_WITH_THREADS (4 << 20)
#define SLICES_MAX ((1 << 22) - 2)

/* Summaries beyond this go to a temporary file, which is mapped in parts. */
#define SUMMARY_MEMORY_MAX ((size_t)192 << 20)
#define SPILL_PART_SIZE ((size_t)256 << 20)

/* Past this, slices are summarised without being outlined first. */
#define OUTLINE_MEMORY_MAX ((size_t)192 << 20)

enum task { TASK_OUTLINE, TASK_SUMMARISE, TASK_COUNT };

struct slice {
	struct mt_moment from;
	GArray *_Atomic segments; /* NULL until it has been read. */
	struct outline *_Atomic outline;
	bool is_taken[TASK_COUNT];
};

struct spill {
	int fd; /* -1 until it is needed. */
	size_t used;
	GPtrArray *parts; /* Each is SPILL_PART_SIZE bytes of the file. */
};

struct slices {
	const struct replay *replay;
	/* A cursor keeps its compiled code for one set of kinds at a time. */
	struct mt_reader *reader, *cursor, *outline_cursor;
	GArray *all; /* The last marks the end. */
	GPtrArray *threads;
	atomic_bool is_stopping;

	GMutex lock; /* Guards `is_taken` and all that follows. */
	GCond has_read;
	/* The threads go on from the slice that was last needed, in its
	 * direction. */
	size_t needed;
	bool is_backwards;
	/* So many slices are to be summarised before any more are outlined. */
	size_t urgent;
	size_t memory, outline_memory;
	GPtrArray *blocks; /* Of the summaries that are in memory. */
	struct spill spill;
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
	slices->outline_cursor = open_cursor(slices);
	slices->all = g_array_new(false, false, sizeof(struct slice));
	slices->threads = g_ptr_array_new();
	slices->blocks = g_ptr_array_new_with_free_func(g_free);
	slices->spill = (struct spill){-1, 0, g_ptr_array_new()};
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
		if (slice_at(slices, i)->segments != NULL)
			g_array_unref(slice_at(slices, i)->segments);
		if (slice_at(slices, i)->outline != NULL)
			outline_free(slice_at(slices, i)->outline);
	}
	for (unsigned i = 0; i < slices->spill.parts->len; i++)
		munmap(slices->spill.parts->pdata[i], SPILL_PART_SIZE);
	if (slices->spill.fd != -1)
		close(slices->spill.fd);
	mt_close(slices->cursor);
	mt_close(slices->outline_cursor);
	g_ptr_array_unref(slices->spill.parts);
	g_ptr_array_unref(slices->blocks);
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

/* Returns the copy in the file, or NULL if that cannot be written. */
static const void *
spill_block(struct spill *spill, const void *block, size_t size)
{
	g_autofree char *path = NULL;

	if (spill->fd == -1 &&
	    (spill->fd = g_file_open_tmp("mttrace-XXXXXX", &path, NULL)) != -1)
		unlink(path);
	if (spill->fd == -1 || size > SPILL_PART_SIZE)
		return NULL;
	if (spill->parts->len == 0 || spill->used + size > SPILL_PART_SIZE) {
		void *part = mmap(NULL, SPILL_PART_SIZE, PROT_READ, MAP_SHARED,
		    spill->fd, (off_t)(spill->parts->len * SPILL_PART_SIZE));

		if (part == MAP_FAILED)
			return NULL;
		madvise(part, SPILL_PART_SIZE, MADV_RANDOM);
		g_ptr_array_add(spill->parts, part);
		spill->used = 0;
	}
	size_t last = spill->parts->len - 1, start = spill->used;

	if (pwrite(spill->fd, block, size,
		(off_t)(last * SPILL_PART_SIZE + start)) != (ssize_t)size)
		return NULL;
	spill->used += (size + 7) / 8 * 8;
	return (char *)spill->parts->pdata[last] + start;
}

static void
keep_summary(struct slices *slices, struct summary *summary)
{
	void *block = (void *)summary->runs;
	const void *copy = NULL;

	g_mutex_lock(&slices->lock);
	if (slices->memory > SUMMARY_MEMORY_MAX)
		copy = spill_block(&slices->spill, block, summary->size);
	if (copy != NULL) {
		summary_move(summary, copy);
		g_free(block);
	} else {
		slices->memory += summary->size;
		g_ptr_array_add(slices->blocks, block);
	}
	g_mutex_unlock(&slices->lock);
}

static bool
next_batch(struct mt_reader *cursor, const struct mt_batch **batch)
{
	int result = mt_next(cursor, batch);

	if (result == -1)
		fail("%s", mt_error(cursor));
	return result == 1;
}

static void
end_segment(struct slices *slices, struct segment *segment, GArray *entries,
    struct mt_moment *from, struct mt_moment to)
{
	if (segment->count != 0) {
		struct segment_entry entry = {*from, to, summary_make(segment)};

		keep_summary(slices, &entry.summary);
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

static void
outline_slice(struct slices *slices, size_t n, struct mt_reader *cursor)
{
	struct slice *slice = slice_at(slices, n);
	struct outline *outline =
	    outline_make(slices->replay, cursor, &slice->from, &slice[1].from);

	if (outline == NULL)
		fail("%s", mt_error(cursor));
	g_mutex_lock(&slices->lock);
	slice->outline = outline;
	slices->outline_memory += outline_size(outline);
	g_cond_broadcast(&slices->has_read);
	g_mutex_unlock(&slices->lock);
}

/* Returns false if it is taken or not worth doing. The caller has the lock. */
static bool
take(struct slices *slices, size_t n, enum task task)
{
	bool *is_taken = slice_at(slices, n)->is_taken;

	if (is_taken[task] || is_taken[TASK_SUMMARISE] ||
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
		*n = (slices->needed + (slices->is_backwards ? count - i : i)) %
		    count;
		if (take(slices, *n, task))
			return true;
	}
	return false;
}

/* Returns TASK_COUNT when there is no more to do. */
static enum task
take_next(struct slices *slices, size_t *n)
{
	g_mutex_lock(&slices->lock);
	enum task task = slices->urgent != 0 ? TASK_SUMMARISE : TASK_OUTLINE;

	slices->urgent -= slices->urgent != 0;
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
	struct mt_reader *outline_cursor = open_cursor(slices);
	g_autoptr(held_segment) segment = segment_new(slices->replay, true);
	enum task task;
	size_t n;

	while (!slices->is_stopping &&
	    (task = take_next(slices, &n)) != TASK_COUNT) {
		if (task == TASK_OUTLINE)
			outline_slice(slices, n, outline_cursor);
		else
			read_slice(slices, n, cursor, segment);
	}
	mt_close(cursor);
	mt_close(outline_cursor);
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
slices_outline(struct slices *slices, size_t n)
{
	struct slice *slice = slice_at(slices, n);

	if (slice->segments != NULL)
		return NULL;
	g_mutex_lock(&slices->lock);
	bool is_mine = take(slices, n, TASK_OUTLINE);

	note_need(slices, n);
	slices->urgent = 0;
	while (
	    !is_mine && slice->is_taken[TASK_OUTLINE] && slice->outline == NULL)
		g_cond_wait(&slices->has_read, &slices->lock);
	g_mutex_unlock(&slices->lock);
	if (is_mine)
		outline_slice(slices, n, slices->outline_cursor);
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

	/* A search that did not ask for the outline needs each summary in turn.
	 */
	if (n != slices->needed)
		slices->urgent = 2 * (size_t)slices->threads->len;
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
