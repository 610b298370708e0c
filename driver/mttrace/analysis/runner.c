/*
 * Schedules a pass on several threads. Each of them does, in turn, the most
 * urgent task that no other is doing: it takes the oldest piece, or reads and
 * scans the next piece of a slice, or begins another slice. So the threads
 * share out the slices when taking is quick, and form a pipeline when it is
 * slow or when a trace cannot be cut. Reading stops when it is too far ahead.
 */
#include "analysis/analysis.h"

#include "analysis/pass.h"
#include "base/message.h"
#include "base/workers.h"

/* Starting a slice costs about as much as reading a megabyte of log. */
#define SLICE_BYTES (6 << 20)

/* A part is merged after so many events, which bounds its memory. */
#define PART_EVENTS (1 << 18)

/*
 * These limit how far reading gets ahead, in pieces that wait to be taken. A
 * thread that scans needs room for a whole slice, or it would soon be idle.
 * If all accesses are kept, no slice fits, and a short queue stays in cache.
 */
enum {
	AHEAD_IN_OLDEST_SLICE = 12,
	AHEAD_FOR_EACH_THREAD = 128,
	PIECES_FOR_A_PART = 6
};

/* Waking a thread is slow, so one that waits for room is left until this. */
enum { ROOM_WORTH_WAKING = AHEAD_IN_OLDEST_SLICE / 2 };

/* A piece, and what is to be done after it has been taken. */
struct queued_piece {
	struct piece *piece;
	struct scanner *scanner; /* To be merged, or NULL. */
	double progress;
};

struct slice {
	struct interval interval;
	struct reader *reader;
	const struct mt_batch *batch; /* Read, but not yet in a piece. */
	struct scanner *scanner;
	uint64_t position; /* Of its next span. */
	GQueue queue;
	unsigned weight; /* Of those, in pieces. */
	bool is_busy, is_started, is_read;
	char *error; /* Why reading stopped early. */
};

struct runner {
	struct pass pass;
	size_t part_events;
	/* If the filter has memory, the scans follow it in the take. */
	struct scanner *late_scanner;
	struct piece *late_piece;
	uint64_t late_position; /* To them, the whole pass is one slice. */

	GMutex lock; /* For the rest, and each slice's queue and flags. */
	GCond changed;
	struct slicer slicer;
	GQueue slices; /* Begun and not yet all taken; oldest first. */
	unsigned weight, most_ahead;
	bool is_taking, is_over;
	char *error;
	GPtrArray *spare_readers, *spare_scanners, *spare_pieces;
};

static void *
take_spare(GPtrArray *spares)
{
	return spares->len != 0 ?
	    g_ptr_array_steal_index(spares, spares->len - 1) :
	    NULL;
}

static unsigned
weight_of(const struct queued_piece *queued)
{
	return 1 + (queued->scanner != NULL ? PIECES_FOR_A_PART : 0);
}

/* Returns false at the end of the slice. */
static bool
fill_piece(
    const struct runner *runner, struct slice *slice, struct piece *piece)
{
	const struct interval *interval = &slice->interval;

	if (!slice->is_started)
		reader_seek(slice->reader, &runner->pass, interval);
	slice->is_started = true;
	while (slice->scanner == NULL ||
	    slice->scanner->events < runner->part_events) {
		int result = slice->batch != NULL ?
		    1 :
		    mt_next(slice->reader->cursor, &slice->batch);
		struct span span;

		if (result == -1)
			slice->error =
			    g_strdup(mt_error(slice->reader->cursor));
		if (result != 1)
			return false;
		span = filter_whole(runner->pass.session->filter, slice->batch,
		    interval->is_selected);
		if (!piece_has_room(piece, &span))
			break;
		span.position = slice->position;
		slice->position += span.count;
		piece_add(piece, &runner->pass, slice->scanner, &span);
		slice->batch = NULL;
	}
	return true;
}

/* This and take_piece() are called with the lock, and release it to work. */
static void
read_piece(struct runner *runner, struct slice *slice)
{
	struct queued_piece *queued = g_new0(struct queued_piece, 1);
	bool has_more;

	if ((queued->piece = take_spare(runner->spare_pieces)) == NULL)
		queued->piece = piece_new();
	if (slice->scanner == NULL && runner->late_scanner == NULL &&
	    (slice->scanner = take_spare(runner->spare_scanners)) == NULL)
		slice->scanner = scanner_new(&runner->pass);
	slice->is_busy = true;
	g_mutex_unlock(&runner->lock);
	has_more = fill_piece(runner, slice, queued->piece);
	queued->progress = mt_progress(slice->reader->cursor);
	g_mutex_lock(&runner->lock);
	slice->is_busy = false;
	slice->is_read = !has_more;
	if (slice->scanner != NULL &&
	    (!has_more || slice->scanner->events >= runner->part_events))
		queued->scanner = g_steal_pointer(&slice->scanner);
	if (!has_more)
		g_ptr_array_add(
		    runner->spare_readers, g_steal_pointer(&slice->reader));
	g_queue_push_tail(&slice->queue, queued);
	slice->weight += weight_of(queued);
	runner->weight += weight_of(queued);
}

static void
filter_and_take(struct runner *runner, const struct piece *piece,
    bool is_selected, bool is_last)
{
	struct pass *pass = &runner->pass;
	struct span span;

	for (unsigned n = 0; n < piece->spans->len; n++) {
		filter_feed(pass->session->filter,
		    g_array_index(piece->spans, struct kept_span, n).span.batch,
		    is_selected);
		while (filter_next(pass->session->filter, &span)) {
			span.position = runner->late_position;
			runner->late_position += span.count;
			piece_add(runner->late_piece, pass,
			    runner->late_scanner, &span);
			piece_take(pass, runner->late_piece);
			piece_empty(runner->late_piece);
		}
	}
	if (is_last || runner->late_scanner->events >= runner->part_events)
		scanner_merge(pass, runner->late_scanner);
}

static void
recycle(struct runner *runner, struct queued_piece *queued)
{
	piece_empty(queued->piece);
	g_ptr_array_add(runner->spare_pieces, queued->piece);
	if (queued->scanner != NULL)
		g_ptr_array_add(runner->spare_scanners, queued->scanner);
	g_free(queued);
}

static void
drop_oldest_slice(struct runner *runner)
{
	struct slice *slice = g_queue_pop_head(&runner->slices);

	while (!g_queue_is_empty(&slice->queue))
		recycle(runner, g_queue_pop_head(&slice->queue));
	if (slice->scanner != NULL)
		g_ptr_array_add(runner->spare_scanners, slice->scanner);
	if (slice->reader != NULL)
		g_ptr_array_add(runner->spare_readers, slice->reader);
	g_free(slice->error);
	g_free(slice);
}

static void
take_piece(struct runner *runner, struct slice *slice)
{
	struct queued_piece *queued = g_queue_pop_head(&slice->queue);
	bool is_last = slice->is_read && g_queue_is_empty(&slice->queue);

	runner->is_taking = true;
	g_mutex_unlock(&runner->lock);
	if (runner->late_scanner != NULL)
		filter_and_take(runner, queued->piece,
		    slice->interval.is_selected, is_last);
	else
		piece_take(&runner->pass, queued->piece);
	if (queued->scanner != NULL)
		scanner_merge(&runner->pass, queued->scanner);
	progress_show(queued->progress);
	g_mutex_lock(&runner->lock);
	runner->is_taking = false;
	slice->weight -= weight_of(queued);
	runner->weight -= weight_of(queued);
	recycle(runner, queued);
	if (is_last) {
		runner->error = g_steal_pointer(&slice->error);
		drop_oldest_slice(runner);
	}
	runner->is_over = runner->error != NULL || pass_is_done(&runner->pass);
}

/* Whether a slice other than the oldest could be read for so many pieces. */
static bool
has_room_ahead(const struct runner *runner, unsigned pieces)
{
	return runner->weight + pieces <= runner->most_ahead;
}

static bool
is_worth_waking(const struct runner *runner)
{
	const GList *oldest = runner->slices.head;

	return oldest == NULL || has_room_ahead(runner, ROOM_WORTH_WAKING) ||
	    ((struct slice *)oldest->data)->weight + ROOM_WORTH_WAKING <=
	    AHEAD_IN_OLDEST_SLICE;
}

static struct slice *
begin_slice(struct runner *runner)
{
	struct interval interval;
	struct slice *slice;

	if (!slicer_next(&runner->slicer, &interval))
		return NULL;
	slice = g_new0(struct slice, 1);
	slice->interval = interval;
	if ((slice->reader = take_spare(runner->spare_readers)) == NULL)
		slice->reader = reader_new(&runner->pass);
	g_queue_push_tail(&runner->slices, slice);
	return slice;
}

/* Returns NULL if none may be read now. */
static struct slice *
slice_to_read(struct runner *runner)
{
	for (GList *link = runner->slices.head; link != NULL;
	    link = link->next) {
		struct slice *slice = link->data;
		bool is_urgent =
		    link->prev == NULL && slice->weight < AHEAD_IN_OLDEST_SLICE;

		if (!slice->is_busy && !slice->is_read &&
		    (is_urgent || has_room_ahead(runner, 1)))
			return slice;
	}
	return g_queue_is_empty(&runner->slices) || has_room_ahead(runner, 1) ?
	    begin_slice(runner) :
	    NULL;
}

static void *
work(void *argument)
{
	struct runner *runner = argument;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->lock);

	while (!runner->is_over) {
		struct slice *slice = g_queue_peek_head(&runner->slices);

		if (slice != NULL && !runner->is_taking &&
		    !g_queue_is_empty(&slice->queue)) {
			take_piece(runner, slice);
			if (!is_worth_waking(runner))
				continue;
		} else if ((slice = slice_to_read(runner)) != NULL) {
			read_piece(runner, slice);
		} else if (!g_queue_is_empty(&runner->slices)) {
			g_cond_wait(&runner->changed, &runner->lock);
			continue;
		} else {
			break;
		}
		g_cond_signal(&runner->changed);
	}
	g_cond_broadcast(&runner->changed);
	return NULL;
}

static bool
keeps_accesses(const struct runner *runner)
{
	return runner->late_scanner != NULL ||
	    runner->pass.unscanned_kinds & MT_WANT_ACCESSES;
}

/* Reads intervals, until they end or the analyses need no more. */
static void
run_intervals(struct runner *runner, const GArray *intervals)
{
	struct session *session = runner->pass.session;
	unsigned jobs = session_jobs(session);

	runner->slicer = (struct slicer){.reader = session->reader,
	    .intervals = intervals,
	    .bytes = SLICE_BYTES};
	runner->most_ahead = (jobs - 1) *
	    (keeps_accesses(runner) ? AHEAD_IN_OLDEST_SLICE :
				      AHEAD_FOR_EACH_THREAD);
	runner->is_over = pass_is_done(&runner->pass);
	pass_add_sites(&runner->pass);
	workers_run(jobs, work, runner);
	while (!g_queue_is_empty(&runner->slices))
		drop_oldest_slice(runner);
	if (runner->error != NULL)
		fail("%s", runner->error);
}

static void
runner_begin(struct runner *runner, struct session *session,
    struct analysis *const *analyses)
{
	*runner = (struct runner){.spare_readers = g_ptr_array_new(),
	    .spare_scanners = g_ptr_array_new(),
	    .spare_pieces =
		g_ptr_array_new_with_free_func((GDestroyNotify)piece_free)};
	g_mutex_init(&runner->lock);
	g_cond_init(&runner->changed);
	pass_begin(&runner->pass, session, analyses);
	runner->part_events = PART_EVENTS;
	for (size_t n = 0; analyses[n] != NULL; n++)
		if (analyses[n]->part_events != 0)
			runner->part_events =
			    MIN(runner->part_events, analyses[n]->part_events);
	if (filter_has_memory(session->filter)) {
		runner->late_scanner = scanner_new(&runner->pass);
		runner->late_piece = piece_new();
	}
}

static void
runner_end(struct runner *runner)
{
	struct scanner *scanner;
	struct reader *reader;

	progress_clear();
	while ((reader = take_spare(runner->spare_readers)) != NULL)
		reader_end(reader, &runner->pass);
	pass_end(&runner->pass);
	if (runner->late_scanner != NULL) {
		scanner_end(&runner->pass, runner->late_scanner);
		piece_free(runner->late_piece);
	}
	while ((scanner = take_spare(runner->spare_scanners)) != NULL)
		scanner_end(&runner->pass, scanner);
	g_free(runner->pass.members);
	g_ptr_array_unref(runner->spare_readers);
	g_ptr_array_unref(runner->spare_scanners);
	g_ptr_array_unref(runner->spare_pieces);
	g_cond_clear(&runner->changed);
	g_mutex_clear(&runner->lock);
}

void
analyses_run(struct session *session, struct analysis *const *analyses)
{
	g_autoptr(GArray) intervals = NULL;
	struct runner runner;

	runner_begin(&runner, session, analyses);
	intervals = session_plan(session, runner.pass.wanted);
	run_intervals(&runner, intervals);
	while (session_next_round(session)) {
		g_autoptr(GArray) round = session_plan_round(session);

		run_intervals(&runner, round);
	}
	runner_end(&runner);
}
