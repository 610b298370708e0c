#include "analysis/history/watch.h"

#include <string.h>

#include "state/extent.h"

/* After a thread's last timestamp, any later event might have come first. */
#define MAX_UNORDERED 3

/* In place of a stream's number. */
enum { NO_WRITER = -1, MANY_WRITERS = -2 };

struct watcher {
	struct analysis analysis;
	struct session *session;
	GPtrArray *watches;

	/* Of the event that is being taken. */
	const struct span *span;
	struct state *state;
	const struct mt_event *event;
};

static const struct address_range *
range_in(const struct watch *watch, const struct mt_process *process)
{
	if (watch->ranges != NULL)
		return watch->ranges[process->index];
	return process == watch->end.process ? &watch->range : NULL;
}

static bool
is_end(const struct watch *watch, const struct mt_batch *batch,
    const struct mt_event *event)
{
	return event->site == watch->end.event.site &&
	    batch->process == watch->end.process &&
	    mt_event_id(batch, event) == watch->end.id;
}

/* A free has no size, so any that starts low enough may cover the range. */
static bool
may_concern(
    const struct mt_event *event, struct address_range range, unsigned kinds)
{
	if (!(MT_WANT(event->kind) & kinds))
		return false;
	if (event->kind == MT_FREE)
		return event->address <= range.last;
	return event->kind == MT_GAP || ranges_overlap(range_of(event), range);
}

static void
scan(void *part, const struct span *span, uint64_t *picks)
{
	const struct watcher *watcher = part;
	unsigned kinds = watcher->analysis.events & ~MT_WANT(MT_SIGNAL);

	for (unsigned n = 0; n < watcher->watches->len; n++) {
		const struct watch *watch = watcher->watches->pdata[n];
		const struct address_range *range =
		    range_in(watch, span->batch->process);
		unsigned own =
		    watch->writers != NULL ? kinds : kinds & ~MT_WANT(MT_LOAD);

		for (size_t i = 0; range != NULL && i < span->count; i++)
			if (may_concern(&span->events[i], *range, own) ||
			    is_end(watch, span->batch, &span->events[i]))
				pick_event(picks, i);
	}
}

/* A scan changes nothing, so all the parts can be the analysis itself. */
static void *
new_part(const struct analysis *analysis)
{
	return (void *)analysis;
}

/*
 * Only within a stream is the order exact, so a surprising value proves
 * nothing if another stream ever writes there.
 */
static void
note_writers(
    struct analysis *analysis, const struct span *span, struct state *state)
{
	const struct watcher *watcher = (const struct watcher *)analysis;
	const struct mt_batch *batch = span->batch;

	(void)state;
	for (unsigned n = 0; n < watcher->watches->len; n++) {
		const struct watch *watch = watcher->watches->pdata[n];
		const struct address_range *range =
		    range_in(watch, batch->process);
		int64_t *writer = &watch->writers[batch->process->index];

		for (size_t i = 0; range != NULL && *writer != batch->stream &&
		    i < span->count;
		    i++)
			if (may_concern(
				&span->events[i], *range, MT_WANT(MT_STORE)))
				*writer = *writer == NO_WRITER ?
				    (int64_t)batch->stream :
				    MANY_WRITERS;
	}
}

static void
find_writers(struct session *session, GPtrArray *watches)
{
	static const struct analysis_methods methods = {
	    .take = note_writers, .scan = scan, .new_part = new_part};
	size_t count = session->program->process_count;
	struct watcher watcher = {
	    .analysis = {&methods, .events = MT_WANT(MT_STORE) | MT_WANT_IDS,
		.needs_past = true},
	    .watches = watches};

	for (unsigned n = 0; n < watches->len; n++) {
		struct watch *watch = watches->pdata[n];

		watch->writers = g_new(int64_t, count);
		for (size_t i = 0; i < count; i++)
			watch->writers[i] = NO_WRITER;
	}
	analysis_run(session, &watcher.analysis);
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

static void
tell(struct watcher *watcher, struct watch *watch, enum entry_role role)
{
	struct entry entry = {.role = role};
	bool has_end = watch->ranges == NULL;

	snapshot_take(
	    &entry.at, watcher->state, watcher->span->batch, watcher->event);
	snapshot_name(&entry.at, watcher->state);
	entry.at.ordinal = ++watch->ordinal;
	if (entry.at.event.kind == MT_ALLOC &&
	    is_resized_in_place(watch, &entry.at))
		watch->outcome.release = (struct snapshot){0};
	else if (role <= ENTRY_UNTRACED)
		note_latest(watch, &entry);
	if (role != ENTRY_READ && !passes(watcher, watch))
		return;
	if (has_end)
		keep(watch, &entry);
	else
		watch->tell(watch->listener, &entry);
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
	if (!touches(watcher, *range))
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

static void
take_for(struct watcher *watcher, struct watch *watch)
{
	const struct mt_batch *batch = watcher->span->batch;
	const struct address_range *range = range_in(watch, batch->process);
	const struct mt_event *event = watcher->event;

	if (range == NULL || watch->is_done)
		return;
	if (watch->before != NULL) {
		struct mt_moment now = mt_moment_of(batch, event);

		watch->is_done = mt_compare(&now, watch->before) >= 0;
	}
	if (watch->has_ended) {
		observe_unordered(watcher, watch);
	} else if (!is_end(watch, batch, event)) {
		if (!watch->is_done)
			observe(watcher, watch, range);
	} else {
		if (event->kind == MT_LOAD || event->kind == MT_FREE)
			observe(watcher, watch, range);
		snapshot_take(&watch->end, watcher->state, batch, event);
		snapshot_name(&watch->end, watcher->state);
		if (event->kind == MT_LOAD && !(event->flags & MT_FAULTED))
			tell(watcher, watch, ENTRY_READ);
		watch->has_ended = true;
		watch->is_done = batch->process->threads == 1;
	}
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct watcher *watcher = (struct watcher *)analysis;

	watcher->span = span;
	watcher->state = state;
	analysis->is_done = true;
	for (unsigned n = 0; n < watcher->watches->len; n++) {
		struct watch *watch = watcher->watches->pdata[n];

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
	const GPtrArray *watches = ((struct watcher *)analysis)->watches;

	for (unsigned n = 0; n < watches->len; n++)
		forget_values(
		    watches->pdata[n], range_in(watches->pdata[n], process));
}

void
watches_run(struct session *session, GPtrArray *watches, struct analysis *other)
{
	static const struct analysis_methods methods = {.take = take,
	    .begin_process = begin_process,
	    .scan = scan,
	    .new_part = new_part};
	bool has_values = session->program->kinds & MT_TRACE_VALUE;
	struct watcher watcher = {
	    .analysis = {&methods,
		.events = MT_WANT(MT_STORE) | MT_WANT(MT_ALLOC) |
		    MT_WANT(MT_FREE) | MT_WANT(MT_GAP) | MT_WANT(MT_SIGNAL) |
		    MT_WANT_IDS,
		.state = STATE_OBJECTS, .needs_past = true},
	    .session = session,
	    .watches = watches};

	for (unsigned n = 0; n < watches->len; n++) {
		const struct watch *watch = watches->pdata[n];

		if (has_values ||
		    (watch->ranges == NULL && watch->end.event.kind == MT_LOAD))
			watcher.analysis.events |= MT_WANT(MT_LOAD);
	}
	if (has_values)
		find_writers(session, watches);
	analyses_run(
	    session, (struct analysis *[]){&watcher.analysis, other, NULL});
}

void
watch_clear(struct watch *watch)
{
	g_queue_clear_full(&watch->entries, g_free);
	shadow_clear(&watch->shadow);
	g_free(watch->writers);
}
