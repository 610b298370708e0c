#include "analysis/history/watch_pass.h"

#include <string.h>

#include "analysis/history/watch_scan.h"
#include "state/extent.h"

/* After a thread's last timestamp, any later event might have come first. */
#define MAX_UNORDERED 3

#define WATCHED_KINDS                                               \
	(MT_WANT(MT_STORE) | MT_WANT(MT_ALLOC) | MT_WANT(MT_FREE) | \
	    MT_WANT(MT_GAP) | MT_WANT(MT_SIGNAL) | MT_WANT_IDS)

/* In place of a stream's number. */
enum { NO_WRITER = -1, MANY_WRITERS = -2 };

struct watcher {
	struct watch_analysis base;
	struct session *session;

	/* Of the event that is being taken. */
	const struct span *span;
	struct state *state;
	const struct mt_event *event;
};

static bool
is_end(const struct watch *watch, const struct mt_batch *batch,
    const struct mt_event *event)
{
	return event->site == watch->end.event.site &&
	    batch->process == watch->end.process &&
	    mt_event_id(batch, event) == watch->end.id;
}

/*
 * Only within a stream is the order exact, so a surprising value proves
 * nothing if another stream ever writes there.
 */
static void
note_writers(
    struct analysis *analysis, const struct span *span, struct state *state)
{
	const GPtrArray *watches = ((struct watch_analysis *)analysis)->watches;
	const struct mt_batch *batch = span->batch;

	(void)state;
	for (unsigned n = 0; n < watches->len; n++) {
		const struct watch *watch = watches->pdata[n];
		const struct address_range *range =
		    watch_range_in(watch, batch->process);
		int64_t *writer = &watch->writers[batch->process->index];

		for (size_t i = 0; range != NULL && *writer != batch->stream &&
		    i < span->count;
		    i++)
			if (span->events[i].kind == MT_STORE &&
			    ranges_overlap(range_of(&span->events[i]), *range))
				*writer = *writer == NO_WRITER ?
				    (int64_t)batch->stream :
				    MANY_WRITERS;
	}
}

static void
find_writers(struct session *session, GPtrArray *watches)
{
	static const struct analysis_methods methods = {.take = note_writers,
	    .scan = watch_scan,
	    .new_part = watch_new_part,
	    .end_part = watch_end_part};
	size_t count = session->program->process_count;
	struct watch_analysis search = {
	    {&methods, .events = MT_WANT(MT_STORE) | MT_WANT_IDS,
		.needs_past = true},
	    session->program, watches};

	for (unsigned n = 0; n < watches->len; n++) {
		struct watch *watch = watches->pdata[n];

		watch->writers = g_new(int64_t, count);
		for (size_t i = 0; i < count; i++)
			watch->writers[i] = NO_WRITER;
	}
	analysis_run(session, &search.analysis);
}

static bool
passes(const struct watcher *watcher, const struct watch *watch)
{
	if (watcher->event->kind == MT_GAP)
		return true;
	/* --thread and --between have served to choose the end. */
	if (watch->ranges == NULL)
		return watcher->session->site_passes[watcher->event->site];
	return watcher->span->passes[watcher->event->site];
}

/* What earlier blocks and frames kept in its place is no part of a history. */
static void
begin_tenancy(struct watch *watch)
{
	g_queue_clear_full(&watch->entries, g_free);
	watch->dropped = 0;
	watch->outcome = (struct outcome){.gap = watch->outcome.gap};
}

static void
keep(struct watch *watch, const struct entry *entry)
{
	g_queue_push_tail(&watch->entries, g_memdup2(entry, sizeof(*entry)));
	if (watch->entries.length <= watch->max_stores)
		return;
	for (GList *old = watch->entries.head; old != NULL; old = old->next) {
		if (((struct entry *)old->data)->at.event.kind == MT_ALLOC &&
		    old == watch->entries.head)
			continue;
		if (((struct entry *)old->data)->at.event.kind == MT_FREE &&
		    old->prev == watch->entries.head)
			continue;
		g_free(old->data);
		g_queue_delete_link(&watch->entries, old);
		watch->dropped++;
		break;
	}
}

/* A block that realloc() leaves where it is keeps its contents. */
static bool
is_resized_in_place(const struct watch *watch, const struct snapshot *at)
{
	const struct snapshot *release = &watch->outcome.release;

	return release->ordinal + 1 == at->ordinal &&
	    release->event.address == at->event.address &&
	    release->process != NULL &&
	    snapshot_site(release)->position == snapshot_site(at)->position &&
	    site_may_resize(snapshot_site(at));
}

static struct snapshot *
latest_of(struct outcome *outcome, const struct entry *entry)
{
	switch (entry->at.event.kind) {
	case MT_GAP:
		return &outcome->gap;
	case MT_FREE:
		return &outcome->release;
	case MT_ALLOC:
		return &outcome->allocation;
	case MT_STORE:
		return &outcome->write;
	default:
		return &outcome->untraced;
	}
}

static void
note_latest(struct watch *watch, const struct entry *entry)
{
	if (watch->ranges == NULL && entry->at.event.kind == MT_ALLOC)
		begin_tenancy(watch);
	*latest_of(&watch->outcome, entry) = entry->at;
}

/* The entry needs only its role and its snapshot, with no name. */
static void
add_entry(struct watcher *watcher, struct watch *watch, struct entry entry)
{
	snapshot_name(&entry.at, watcher->state);
	entry.at.ordinal = ++watch->ordinal;
	if (entry.at.event.kind == MT_ALLOC &&
	    is_resized_in_place(watch, &entry.at))
		watch->outcome.release = (struct snapshot){0};
	else if (entry.role <= ENTRY_UNTRACED)
		note_latest(watch, &entry);
	if (entry.role != ENTRY_READ && !passes(watcher, watch))
		return;
	if (watch->ranges == NULL)
		keep(watch, &entry);
	else
		watch->tell(watch->listener, &entry);
}

static void
tell(struct watcher *watcher, struct watch *watch, enum entry_role role)
{
	struct entry entry = {.role = role};

	snapshot_take(
	    &entry.at, watcher->state, watcher->span->batch, watcher->event);
	add_entry(watcher, watch, entry);
}

/* The size of a free is that of its block, if the block is still live. */
static bool
touches(const struct watcher *watcher, struct address_range range)
{
	struct mt_event event = *watcher->event;
	struct place place;

	if (event.kind == MT_FREE) {
		object_map_find(watcher->state->objects, event.address, &place);
		event.size = place.size - MIN(place.offset, place.size);
	} else if ((!is_access(&event) && event.kind != MT_ALLOC) ||
	    event.size == 0 || (event.flags & MT_FAULTED) != 0) {
		return false;
	}
	return ranges_overlap(range_of(&event), range);
}

/* Updates the shadow. Returns true for a load that contradicts it. */
static bool
is_surprise(const struct watcher *watcher, struct watch *watch)
{
	const struct mt_batch *batch = watcher->span->batch;

	if (watch->writers == NULL)
		return false;
	int64_t writer = watch->writers[batch->process->index];

	if (watcher->event->kind == MT_LOAD && writer != NO_WRITER &&
	    writer != batch->stream)
		return false;
	return shadow_apply(&watch->shadow, batch, watcher->event);
}

static void
forget_values(struct watch *watch, const struct address_range *range)
{
	if (watch->writers != NULL && range != NULL)
		shadow_reset(&watch->shadow, *range);
}

static void
follow_frames(const struct watcher *watcher, struct watch *watch)
{
	uint64_t local = local_serial(watcher->state, watch->range.first);

	if (local != watch->local && local != 0) {
		begin_tenancy(watch);
		forget_values(watch, &watch->range);
	}
	watch->local = local;
}

static void
observe(struct watcher *watcher, struct watch *watch,
    const struct address_range *range)
{
	enum mt_kind kind = watcher->event->kind;

	if (kind == MT_GAP) {
		forget_values(watch, range);
		tell(watcher, watch, ENTRY_PLAIN);
		return;
	}
	if (!touches(watcher, *range) ||
	    (kind == MT_LOAD && watch->writers == NULL))
		return;
	if (watch->ranges == NULL)
		follow_frames(watcher, watch);
	if (kind != MT_FREE && is_surprise(watcher, watch))
		tell(watcher, watch, ENTRY_UNTRACED);
	else if (kind != MT_LOAD)
		tell(watcher, watch, ENTRY_PLAIN);
}

/* Until the reader's next timestamp, other threads may have been first. */
static void
observe_unordered(struct watcher *watcher, struct watch *watch)
{
	const struct mt_batch *batch = watcher->span->batch;

	watch->is_done =
	    batch->time > watch->next_time || watch->unordered == MAX_UNORDERED;
	if (!watch->is_done && batch->stream != watch->end.stream &&
	    watcher->event->kind != MT_LOAD && touches(watcher, watch->range)) {
		tell(watcher, watch, ENTRY_UNORDERED);
		watch->unordered++;
	}
}

/*
 * The end itself may not be read, since loads are most of a trace. Any moment
 * between the wanted events before and after it has the same objects.
 */
static void
reach_end(struct watcher *watcher, struct watch *watch)
{
	struct snapshot *end = &watch->end;

	if (is_access(&end->event))
		end->local = local_serial(watcher->state, end->event.address);
	if (end->event.kind == MT_LOAD && !(end->event.flags & MT_FAULTED)) {
		follow_frames(watcher, watch);
		add_entry(watcher, watch, (struct entry){ENTRY_READ, *end});
	}
	snapshot_name(end, watcher->state);
	watch->has_ended = true;
	watch->is_done = end->process->threads == 1;
}

static void
take_for(struct watcher *watcher, struct watch *watch)
{
	const struct mt_batch *batch = watcher->span->batch;
	const struct address_range *range =
	    watch_range_in(watch, batch->process);
	const struct mt_event *event = watcher->event;

	if (range == NULL || watch->is_done)
		return;
	if (watch->before != NULL) {
		struct mt_moment now = mt_moment_of(batch, event);

		if ((watch->is_done = mt_compare(&now, watch->before) >= 0))
			return;
	}
	if (!watch->has_ended && watch_is_ended_by(watch, batch, event)) {
		if (is_end(watch, batch, event) &&
		    (event->kind == MT_LOAD || event->kind == MT_FREE))
			observe(watcher, watch, range);
		reach_end(watcher, watch);
	}
	if (!watch->has_ended)
		observe(watcher, watch, range);
	else if (!watch->is_done)
		observe_unordered(watcher, watch);
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct watcher *watcher = (struct watcher *)analysis;

	watcher->span = span;
	watcher->state = state;
	analysis->is_done = true;
	for (unsigned n = 0; n < watcher->base.watches->len; n++) {
		struct watch *watch = watcher->base.watches->pdata[n];

		for (size_t i = 0; i < span->count; i++) {
			watcher->event = &span->events[i];
			take_for(watcher, watch);
		}
		analysis->is_done &= watch->is_done;
	}
}

static void
begin_process(struct analysis *analysis, const struct mt_process *process)
{
	const GPtrArray *watches = ((struct watch_analysis *)analysis)->watches;

	for (unsigned n = 0; n < watches->len; n++)
		forget_values(watches->pdata[n],
		    watch_range_in(watches->pdata[n], process));
}

/* A process that was killed may have no wanted event after a watch's end. */
static void
end_process(struct analysis *analysis, struct state *state)
{
	struct watcher *watcher = (struct watcher *)analysis;

	watcher->state = state;
	for (unsigned n = 0; n < watcher->base.watches->len; n++) {
		struct watch *watch = watcher->base.watches->pdata[n];

		if (watch->end.process == state->process && !watch->has_ended)
			reach_end(watcher, watch);
	}
}

void
watches_run(struct session *session, GPtrArray *watches, struct analysis *other)
{
	static const struct analysis_methods methods = {.take = take,
	    .begin_process = begin_process,
	    .end_process = end_process,
	    .scan = watch_scan,
	    .new_part = watch_new_part,
	    .merge = watch_merge,
	    .end_part = watch_end_part};
	const struct mt_program *program = session->program;
	struct watcher watcher = {
	    .base = {{&methods, .events = WATCHED_KINDS, .state = STATE_OBJECTS,
			 .needs_past = true},
		program, watches},
	    .session = session};
	struct analysis *analysis = &watcher.base.analysis;

	/* A child's watches need blocks that its parent allocated. */
	analysis->picks_blocks = program->process_count == 1;
	if (program->kinds & MT_TRACE_VALUE) {
		analysis->events |= MT_WANT(MT_LOAD);
		find_writers(session, watches);
	}
	analyses_run(session, (struct analysis *[]){analysis, other, NULL});
}

void
watch_clear(struct watch *watch)
{
	g_queue_clear_full(&watch->entries, g_free);
	shadow_clear(&watch->shadow);
	g_free(watch->writers);
}
