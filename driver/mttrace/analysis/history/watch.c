#include "analysis/history/watch.h"

#include "analysis/history/known_bytes.h"

/* After a thread's last timestamp, any later event might have come first. */
#define MAX_UNORDERED 3

/* In place of a stream's number. */
enum { NO_WRITER = -1, MANY_WRITERS = -2 };

struct watcher {
	const struct watch *watch;
	struct cursor *cursor;
	struct outcome *outcome;
	int64_t *writers; /* By process; NULL without values. */

	const struct mt_process *process;
	const struct address_range *range; /* In that process, or NULL. */
	struct shadow shadow;
};

static const struct address_range *
range_in(const struct watch *watch, const struct mt_process *process)
{
	if (watch->end == NULL)
		return watch->ranges[process->index];
	return process == watch->end->process ? &watch->range : NULL;
}

static bool
span_writes(const struct span *span, const struct address_range *range)
{
	for (size_t i = 0; range != NULL && i < span->count; i++)
		if (span->events[i].kind == MT_STORE &&
		    ranges_overlap(range_of(&span->events[i]), *range))
			return true;
	return false;
}

/*
 * Only within a stream is the order exact, so a surprising value proves
 * nothing if another stream ever writes there.
 */
static int64_t *
find_writers(const struct watch *watch, struct session *session)
{
	int64_t *writers = g_new(int64_t, session->program->process_count);
	struct span span;

	for (size_t i = 0; i < session->program->process_count; i++)
		writers[i] = NO_WRITER;
	session_start(session, MT_WANT(MT_STORE));
	while (session_next(session, &span)) {
		const struct mt_batch *batch = span.batch;
		int64_t *writer = &writers[batch->process->index];

		if (*writer != batch->stream &&
		    span_writes(&span, range_in(watch, batch->process)))
			*writer = *writer == NO_WRITER ?
			    (int64_t)batch->stream :
			    MANY_WRITERS;
	}
	return writers;
}

static bool
passes(const struct watcher *watcher)
{
	const struct cursor *cursor = watcher->cursor;

	if (cursor->event->kind == MT_GAP)
		return true;
	/* --thread and --between have served to choose the end. */
	if (watcher->watch->end != NULL)
		return cursor->session->site_passes[cursor->event->site];
	return cursor_passes(cursor);
}

/* What earlier frames kept in a variable's place is no part of its history. */
static bool
is_other_frame(const struct watcher *watcher)
{
	const struct snapshot *end = watcher->watch->end;

	return end != NULL && end->local != 0 &&
	    watcher->cursor->event->kind != MT_GAP &&
	    local_serial(watcher->cursor->state, end->event.address) !=
	    end->local;
}

/* `latest` may be NULL. */
static void
tell(struct watcher *watcher, enum entry_role role, struct snapshot *latest)
{
	const struct watch *watch = watcher->watch;
	struct entry entry = {.role = role};

	if (is_other_frame(watcher))
		return;
	cursor_snapshot_object(watcher->cursor, &entry.at);
	if (latest != NULL)
		*latest = entry.at;
	if (role == ENTRY_READ || passes(watcher))
		watch->tell(watch->listener, &entry);
}

/* The size of a free is that of its block, if the block is still live. */
static bool
touches(const struct watcher *watcher)
{
	struct mt_event event = *watcher->cursor->event;
	struct place place;

	if (event.kind == MT_FREE) {
		object_map_find(
		    watcher->cursor->objects, event.address, &place);
		event.size = place.size - MIN(place.offset, place.size);
	} else if ((event.kind > MT_STORE && event.kind != MT_ALLOC) ||
	    event.size == 0 || (event.flags & MT_FAULTED) != 0) {
		return false;
	}
	return ranges_overlap(range_of(&event), *watcher->range);
}

/* Updates the shadow. Returns true for a load that contradicts it. */
static bool
is_surprise(struct watcher *watcher)
{
	const struct cursor *cursor = watcher->cursor;
	const struct mt_batch *batch = cursor->span.batch;
	int64_t writer;

	if (watcher->writers == NULL)
		return false;
	writer = watcher->writers[batch->process->index];
	if (cursor->event->kind == MT_LOAD && writer != NO_WRITER &&
	    writer != batch->stream)
		return false;
	return shadow_apply(&watcher->shadow, batch, cursor->event);
}

static void
forget_values(struct watcher *watcher)
{
	if (watcher->writers != NULL && watcher->range != NULL)
		shadow_reset(&watcher->shadow, *watcher->range);
}

static void
observe(struct watcher *watcher)
{
	struct outcome *outcome = watcher->outcome;
	enum mt_kind kind = watcher->cursor->event->kind;

	if (kind == MT_GAP) {
		forget_values(watcher);
		tell(watcher, ENTRY_PLAIN, &outcome->gap);
	} else if (!touches(watcher)) {
		return;
	} else if (kind == MT_FREE) {
		tell(watcher, ENTRY_PLAIN, &outcome->release);
	} else if (is_surprise(watcher)) {
		tell(watcher, ENTRY_UNTRACED, &outcome->untraced);
	} else if (kind != MT_LOAD) {
		tell(watcher, ENTRY_PLAIN,
		    kind == MT_STORE ? &outcome->write : &outcome->allocation);
	}
}

/* Until the reader's next timestamp, other threads may have been first. */
static void
tell_unordered(struct watcher *watcher)
{
	struct cursor *cursor = watcher->cursor;
	const struct snapshot *end = watcher->watch->end;
	uint64_t time = cursor->span.batch->time;
	size_t told = 0;

	while (told < MAX_UNORDERED && cursor_next(cursor)) {
		const struct mt_batch *batch = cursor->span.batch;

		if (batch->process != end->process ||
		    (batch->stream == end->stream && batch->time > time))
			break;
		if (batch->stream != end->stream &&
		    cursor->event->kind != MT_LOAD && touches(watcher)) {
			tell(watcher, ENTRY_UNORDERED, NULL);
			told++;
		}
	}
}

static void
follow(struct watcher *watcher)
{
	struct cursor *cursor = watcher->cursor;
	const struct snapshot *end = watcher->watch->end;

	cursor_rewind(cursor);
	while (cursor_next(cursor)) {
		bool is_end = end != NULL && cursor->ordinal == end->ordinal;

		if (cursor->span.batch->process != watcher->process) {
			watcher->process = cursor->span.batch->process;
			watcher->range =
			    range_in(watcher->watch, watcher->process);
			forget_values(watcher);
		}
		if (watcher->range != NULL)
			observe(watcher);
		if (is_end) {
			if (cursor->event->kind == MT_LOAD)
				tell(watcher, ENTRY_READ, NULL);
			tell_unordered(watcher);
			return;
		}
	}
}

void
watch_run(
    const struct watch *watch, struct cursor *cursor, struct outcome *outcome)
{
	struct watcher watcher = {
	    .watch = watch, .cursor = cursor, .outcome = outcome};

	if (cursor->session->program->kinds & MT_TRACE_VALUE)
		watcher.writers = find_writers(watch, cursor->session);
	*outcome = (struct outcome){0};
	follow(&watcher);
	shadow_clear(&watcher.shadow);
	g_free(watcher.writers);
}
