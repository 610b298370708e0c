#include "analysis/locks/lock_times.h"

/* What is remembered of a lock, so that it is seldom named again. */
struct named_lock {
	struct lock_row row;
	uint64_t serial; /* Of the object that held it. */
};

struct stack_row {
	struct lock_row row;
	struct named_lock *lock;
};

static guint
name_hash(gconstpointer key)
{
	const struct snapshot *first = &((const struct lock_row *)key)->first;

	return g_int64_hash(&first->event.address) ^
	    g_direct_hash(first->object);
}

static gboolean
name_equal(gconstpointer left, gconstpointer right)
{
	const struct snapshot *a = left, *b = right;

	return a->event.address == b->event.address && a->object == b->object &&
	    a->offset == b->offset;
}

static guint
stack_hash(gconstpointer key)
{
	const struct stack_row *row = key;

	return g_direct_hash(row->lock) * 31 +
	    g_direct_hash(row->row.first.path) + row->row.first.event.site;
}

static gboolean
stack_equal(gconstpointer left, gconstpointer right)
{
	const struct stack_row *a = left, *b = right;

	return a->lock == b->lock && a->row.first.path == b->row.first.path &&
	    a->row.first.event.site == b->row.first.event.site;
}

static struct snapshot
snapshot_of_lock(const struct lock_times *times, const struct lock *lock,
    const struct event_ref *at)
{
	return snapshot_of_ref(times->state, at,
	    (struct mt_event){.address = lock->address,
		.kind = MT_SYNC,
		.code = MT_SYNC_LOCK});
}

/* Locks that had one address and one name in turn share a row. */
static struct named_lock *
name_of(struct lock_times *times, struct lock *lock, const struct event_ref *at)
{
	struct named_lock *named = lock->data;
	struct place place;

	object_map_find(times->state->objects, lock->address, &place);
	if (named != NULL && named->serial == place.serial)
		return named;
	struct named_lock new = {
	    .row.first = snapshot_of_lock(times, lock, at)};

	lock_name(&new.row.first, times->state);
	named = g_hash_table_lookup(times->names, &new);
	if (named == NULL) {
		named = g_memdup2(&new, sizeof(new));
		g_hash_table_add(times->names, named);
	}
	named->serial = place.serial;
	return lock->data = named;
}

static struct stack_row *
row_of(struct lock_times *times, struct lock *lock, const struct event_ref *at)
{
	struct named_lock *named = name_of(times, lock, at);
	struct stack_row new = {named->row, named}, *row;

	new.row.first.path = at->path;
	new.row.first.event.site = at->site;
	row = g_hash_table_lookup(times->stacks, &new);
	if (row != NULL)
		return row;
	new.row.first.id = at->id;
	new.row.first.thread = at->thread;
	new.row.counts = (struct lock_counts){0};
	row = g_memdup2(&new, sizeof(new));
	g_hash_table_add(times->stacks, row);
	g_ptr_array_add(times->by_stack, row);
	return row;
}

static void
add_counts(struct stack_row *row, struct lock_counts more)
{
	struct lock_counts *both[] = {&row->row.counts, &row->lock->row.counts};

	for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
		both[i]->acquisitions += more.acquisitions;
		both[i]->contended += more.contended;
		both[i]->wait_ns += more.wait_ns;
		both[i]->hold_ns += more.hold_ns;
		both[i]->longest_wait_ns =
		    MAX(both[i]->longest_wait_ns, more.wait_ns);
	}
}

static void
tell(struct lock_times *times, const struct lock_thread *thread,
    struct lock_interval interval)
{
	uint64_t span =
	    lock_state_span(times->locks, interval.start, interval.end);

	interval.process = times->state->process;
	interval.thread = thread->number;
	interval.start = interval.end - span;
	if (times->tell != NULL && span != 0)
		times->tell(times->listener, &interval);
}

/* At the end of a process there is no span, and what is left open counts. */
static bool
passes(const struct lock_times *times, const struct event_ref *at)
{
	return times->span == NULL || times->span->passes[at->site];
}

static void
on_acquired(void *context, struct lock_thread *thread, struct hold *hold,
    const struct wait *wait)
{
	struct lock_times *times = context;

	(void)thread;
	(void)wait;
	if (!passes(times, &hold->at))
		return;
	if (hold->data == NULL)
		hold->data = row_of(times, hold->lock, &hold->at);
	add_counts(hold->data, (struct lock_counts){.acquisitions = 1});
}

static void
on_released(void *context, struct lock_thread *thread, const struct hold *hold,
    uint64_t now)
{
	struct lock_times *times = context;
	struct stack_row *row = hold->data;

	if (row == NULL)
		return;
	add_counts(row,
	    (struct lock_counts){
		.hold_ns = lock_state_span(times->locks, hold->since, now)});
	tell(times, thread,
	    (struct lock_interval){.start = hold->since,
		.end = now,
		.lock = &row->row.first,
		.op = MT_SYNC_LOCK});
}

/* A wait's site is the one before the call, and a hold's the one after it. */
static struct stack_row *
row_of_wait(struct lock_times *times, struct lock_thread *thread,
    const struct wait *wait)
{
	const struct hold *hold = hold_find(thread, wait->lock);

	return hold != NULL && hold->data != NULL ?
	    hold->data :
	    row_of(times, wait->lock, &wait->at);
}

static void
on_waited(void *context, struct lock_thread *thread, const struct wait *wait,
    uint64_t now, bool is_contended)
{
	struct lock_times *times = context;
	struct lock_interval interval = {
	    .start = wait->since, .end = now, .op = wait->op};

	if (!passes(times, &wait->at) ||
	    (wait_is_for_lock(wait) && !is_contended))
		return;
	if (wait_is_for_lock(wait)) {
		struct stack_row *row = row_of_wait(times, thread, wait);

		add_counts(row,
		    (struct lock_counts){.contended = 1,
			.wait_ns =
			    lock_state_span(times->locks, wait->since, now)});
		interval.lock = &row->row.first;
	} else if (wait->op == MT_SYNC_WAIT && times->tell != NULL) {
		interval.lock =
		    &name_of(times, wait->lock, &wait->at)->row.first;
	}
	tell(times, thread, interval);
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct lock_times *times = (struct lock_times *)analysis;

	times->span = span;
	times->state = state;
	for (size_t i = 0; i < span->count; i++) {
		const struct mt_event *event = &span->events[i];

		if (event->kind == MT_GAP)
			lock_thread_forget(lock_state_thread(
			    times->locks, span->batch->thread));
		if (event->kind != MT_SYNC)
			continue;
		times->latest = MAX(times->latest, event->time);
		lock_state_apply(times->locks, state, span->batch, event);
	}
}

static void
begin_process(struct analysis *analysis, const struct mt_process *process)
{
	static const struct lock_listener listener = {
	    on_acquired, on_released, on_waited};
	struct lock_times *times = (struct lock_times *)analysis;

	(void)process;
	times->locks = lock_state_new(&listener, times);
	times->latest = 0;
}

static void
keep_row(struct lock_times *times, struct lock_row *row)
{
	row->is_timed = times->locks->timed_from != 0;
	if (row->counts.acquisitions + row->counts.contended != 0)
		g_ptr_array_add(times->by_lock, row);
	else
		g_free(row);
}

static void
end_process(struct analysis *analysis, struct state *state)
{
	struct lock_times *times = (struct lock_times *)analysis;
	GHashTableIter rows;
	void *row;

	times->span = NULL;
	times->state = state;
	lock_state_finish(times->locks,
	    times->is_whole_run ? MAX(times->latest, state->process->end_time) :
				  times->latest);
	g_hash_table_iter_init(&rows, times->stacks);
	while (g_hash_table_iter_next(&rows, &row, NULL))
		((struct lock_row *)row)->is_timed =
		    times->locks->timed_from != 0;
	g_hash_table_iter_init(&rows, times->names);
	while (g_hash_table_iter_next(&rows, &row, NULL))
		keep_row(times, row);
	g_hash_table_remove_all(times->names);
	g_hash_table_remove_all(times->stacks);
	g_clear_pointer(&times->locks, lock_state_free);
}

struct lock_times *
lock_times_new(const struct session *session)
{
	static const struct analysis_methods methods = {.take = take,
	    .begin_process = begin_process,
	    .end_process = end_process};
	struct lock_times *times = g_new(struct lock_times, 1);

	*times = (struct lock_times){
	    .analysis = {.methods = &methods,
		.events = MT_WANT(MT_SYNC) | MT_WANT(MT_GAP) | MT_WANT_IDS,
		.state = STATE_OBJECTS,
		.needs_past = true},
	    .by_lock = g_ptr_array_new_with_free_func(g_free),
	    .by_stack = g_ptr_array_new_with_free_func(g_free),
	    .stacks = g_hash_table_new(stack_hash, stack_equal),
	    .names = g_hash_table_new(name_hash, name_equal),
	    .is_whole_run = !request_limits_time(session->request)};
	return times;
}

#define RETURN_IF_UNEQUAL(a, b) \
	if ((a) != (b))         \
	return (a) < (b) ? -1 : 1

static int
compare_rows(const void *left, const void *right)
{
	const struct lock_row *a = *(void *const *)left,
			      *b = *(void *const *)right;

	RETURN_IF_UNEQUAL(b->counts.wait_ns, a->counts.wait_ns);
	RETURN_IF_UNEQUAL(b->counts.acquisitions, a->counts.acquisitions);
	RETURN_IF_UNEQUAL(a->first.process->index, b->first.process->index);
	RETURN_IF_UNEQUAL(a->first.id, b->first.id);
	return 0;
}

void
lock_times_sort(struct lock_times *times)
{
	g_ptr_array_sort(times->by_lock, compare_rows);
	g_ptr_array_sort(times->by_stack, compare_rows);
}

void
lock_times_free(struct lock_times *times)
{
	g_ptr_array_unref(times->by_lock);
	g_ptr_array_unref(times->by_stack);
	g_hash_table_unref(times->stacks);
	g_hash_table_unref(times->names);
	g_free(times);
}
