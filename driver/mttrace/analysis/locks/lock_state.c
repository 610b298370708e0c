#include "analysis/locks/lock_state.h"

#include <inttypes.h>
#include <string.h>

#include "libc_table.h"

/* An event being applied. */
struct step {
	struct lock_state *locks;
	struct lock_thread *thread;
	struct state *state;
	const struct mt_batch *batch;
	const struct mt_event *event;
};

static void
lock_free(void *data)
{
	struct lock *lock = data;

	g_ptr_array_unref(lock->holders);
	g_free(lock);
}

static void
thread_free(void *data)
{
	struct lock_thread *thread = data;

	if (thread != NULL)
		g_array_unref(thread->holds);
	g_free(thread);
}

struct lock_state *
lock_state_new(const struct lock_listener *listener, void *context)
{
	struct lock_state *locks = g_new(struct lock_state, 1);

	*locks = (struct lock_state){listener, context,
	    g_hash_table_new_full(NULL, NULL, NULL, lock_free),
	    g_ptr_array_new_with_free_func(thread_free), 0};
	return locks;
}

void
lock_state_free(struct lock_state *locks)
{
	g_hash_table_unref(locks->locks);
	g_ptr_array_unref(locks->threads);
	g_free(locks);
}

struct lock_thread *
lock_state_thread(struct lock_state *locks, uint32_t number)
{
	if (number >= locks->threads->len)
		g_ptr_array_set_size(locks->threads, number + 1);
	struct lock_thread *thread = locks->threads->pdata[number];

	if (thread == NULL) {
		thread = locks->threads->pdata[number] =
		    g_new0(struct lock_thread, 1);
		thread->number = number;
		thread->holds = g_array_new(false, false, sizeof(struct hold));
	}
	return thread;
}

static struct lock *
lock_at(struct lock_state *locks, uint64_t address)
{
	struct lock *lock = g_hash_table_lookup(locks->locks, (void *)address);

	if (lock == NULL) {
		lock = g_new0(struct lock, 1);
		lock->address = address;
		lock->holders = g_ptr_array_new();
		g_hash_table_insert(locks->locks, (void *)address, lock);
	}
	return lock;
}

struct hold *
hold_find(const struct lock_thread *thread, const struct lock *lock)
{
	for (unsigned i = thread->holds->len; i-- > 0;)
		if (g_array_index(thread->holds, struct hold, i).lock == lock)
			return &g_array_index(thread->holds, struct hold, i);
	return NULL;
}

static void
end_hold(struct lock_state *locks, struct lock_thread *thread,
    struct hold *hold, uint64_t now)
{
	struct lock *lock = hold->lock;

	if (locks->listener->released != NULL)
		locks->listener->released(locks->context, thread, hold, now);
	lock->releases++;
	lock->exclusive_releases += !hold->is_shared;
	g_ptr_array_remove_fast(lock->holders, thread);
	g_array_remove_index(
	    thread->holds, hold - (struct hold *)thread->holds->data);
}

static void
end_all_holds(struct lock_state *locks, struct lock *lock, uint64_t now)
{
	while (lock->holders->len != 0) {
		struct lock_thread *holder = lock->holders->pdata[0];

		end_hold(locks, holder, hold_find(holder, lock), now);
	}
}

/* A count that rises whenever something that the wait needs happens. */
static uint64_t
progress_of(const struct wait *wait)
{
	switch (wait->op) {
	case MT_SYNC_LOCK_WAIT:
		return wait->lock->releases;
	case MT_SYNC_READ_LOCK_WAIT:
		return wait->lock->exclusive_releases;
	case MT_SYNC_WAIT:
		return wait->lock->signals;
	default:
		return 0;
	}
}

static void
end_wait(struct lock_state *locks, struct lock_thread *thread, uint64_t now,
    bool has_failed)
{
	struct wait *wait = &thread->wait;

	if (wait->is_open && locks->listener->waited != NULL)
		locks->listener->waited(locks->context, thread, wait, now,
		    has_failed || progress_of(wait) != wait->progress);
	wait->is_open = false;
}

static bool
has_time_limit(const struct mt_site *site)
{
	return strstr(site->name, "time") != NULL ||
	    strstr(site->name, "clock") != NULL ||
	    strstr(site->name, "try") != NULL;
}

static void
begin_wait(const struct step *step)
{
	const struct mt_event *event = step->event;
	const struct mt_site *site = step->state->program->sites[event->site];
	struct wait *wait = &step->thread->wait;

	*wait = (struct wait){.is_open = true,
	    .op = event->code,
	    .address = event->address,
	    .since = event->time,
	    .at = event_ref_take(step->state, step->batch, event)};
	if (event->code != MT_SYNC_JOIN_WAIT)
		wait->lock = lock_at(step->locks, event->address);
	if (event->code == MT_SYNC_WAIT && strstr(site->name, "sem_") == NULL)
		wait->mutex = step->thread->last_released;
	wait->has_limit = step->locks->timed_from != 0 && has_time_limit(site);
	wait->progress = progress_of(wait);
}

static void
acquire(const struct step *step, bool is_shared)
{
	struct lock_state *locks = step->locks;
	struct lock_thread *thread = step->thread;
	const struct mt_event *event = step->event;
	bool has_waited =
	    thread->wait.is_open && thread->wait.address == event->address;
	struct lock *lock = has_waited && thread->wait.lock != NULL ?
	    thread->wait.lock :
	    lock_at(locks, event->address);
	struct hold *hold = hold_find(thread, lock);

	if (hold == NULL) {
		/* A lock that untraced code has released still seems held. */
		if (!is_shared)
			end_all_holds(locks, lock, event->time);
		g_array_append_val(thread->holds,
		    ((struct hold){.lock = lock,
			.at = event_ref_take(step->state, step->batch, event),
			.since = event->time,
			.is_shared = is_shared}));
		g_ptr_array_add(lock->holders, thread);
		hold = hold_find(thread, lock);
	}
	hold->count++;
	if (locks->listener->acquired != NULL)
		locks->listener->acquired(locks->context, thread, hold,
		    has_waited ? &thread->wait : NULL);
	end_wait(locks, thread, event->time, false);
}

static void
release(const struct step *step)
{
	struct lock *lock = lock_at(step->locks, step->event->address);
	struct hold *hold = hold_find(step->thread, lock);

	step->thread->last_released = lock;
	if (hold == NULL && lock->holders->len == 1)
		end_all_holds(step->locks, lock, step->event->time);
	else if (hold != NULL && --hold->count == 0)
		end_hold(step->locks, step->thread, hold, step->event->time);
}

static void
reset(const struct step *step)
{
	struct lock *lock = g_hash_table_lookup(
	    step->locks->locks, (void *)step->event->address);

	if (lock == NULL)
		return;
	end_all_holds(step->locks, lock, step->event->time);
	lock->resets++;
}

void
lock_state_apply(struct lock_state *locks, struct state *state,
    const struct mt_batch *batch, const struct mt_event *event)
{
	struct step step = {locks, lock_state_thread(locks, batch->thread),
	    state, batch, event};

	step.thread->has_ended = false;
	if (locks->timed_from == 0 && batch->thread > 1)
		locks->timed_from = event->time;
	switch (event->code) {
	case MT_SYNC_START:
		step.thread->handle = event->address;
		break;
	case MT_SYNC_LOCK_WAIT:
	case MT_SYNC_READ_LOCK_WAIT:
	case MT_SYNC_JOIN_WAIT:
	case MT_SYNC_WAIT:
	case MT_SYNC_ARRIVE:
		begin_wait(&step);
		break;
	case MT_SYNC_LOCK:
	case MT_SYNC_READ_LOCK:
		acquire(&step, event->code == MT_SYNC_READ_LOCK);
		break;
	case MT_SYNC_UNLOCK:
		release(&step);
		break;
	case MT_SYNC_SIGNAL:
		lock_at(locks, event->address)->signals++;
		break;
	case MT_SYNC_RESET:
		reset(&step);
		break;
	case MT_SYNC_JOIN:
	case MT_SYNC_WAKE:
	case MT_SYNC_DEPART:
	case MT_SYNC_GIVE_UP:
		end_wait(locks, step.thread, event->time,
		    event->code == MT_SYNC_GIVE_UP);
		break;
	default:
		break;
	}
}

void
lock_thread_forget(struct lock_thread *thread)
{
	for (unsigned i = 0; i < thread->holds->len; i++)
		g_ptr_array_remove_fast(
		    g_array_index(thread->holds, struct hold, i).lock->holders,
		    thread);
	g_array_set_size(thread->holds, 0);
	thread->wait.is_open = false;
}

void
lock_state_finish(struct lock_state *locks, uint64_t now)
{
	for (unsigned i = 0; i < locks->threads->len; i++) {
		struct lock_thread *thread = locks->threads->pdata[i];

		if (thread == NULL)
			continue;
		end_wait(locks, thread, now, true);
		while (thread->holds->len != 0)
			end_hold(locks, thread,
			    (struct hold *)thread->holds->data, now);
	}
}

uint64_t
lock_state_span(const struct lock_state *locks, uint64_t since, uint64_t now)
{
	since = MAX(since, locks->timed_from);
	return locks->timed_from != 0 && now > since ? now - since : 0;
}

/* "gate.lock.__data..__align" is the whole of a lock, which is "gate.lock". */
static const char *
without_insides(const char *field)
{
	static const char *const insides[] = {".__", "._M_"};
	size_t length = strlen(field);

	for (size_t i = 0; i < G_N_ELEMENTS(insides); i++)
		if (strstr(field, insides[i]) != NULL)
			length = MIN(length,
			    (size_t)(strstr(field, insides[i]) - field));
	g_autofree char *name = g_strndup(field, length);

	return g_intern_string(name);
}

/*
 * Names a lock after its variable where that says more than the field's name,
 * which begins with a type. A member of a global keeps the field's name, since
 * its object names the variable.
 */
static const char *
name_in_variable(const struct place *place, const char *field)
{
	const struct mt_type *type = place->variable->type;
	const char *members = field + strcspn(field, ".");
	bool is_array = type != NULL && type->stride != 0;

	if (g_str_has_prefix(field, "pthread_") ||
	    g_str_has_prefix(field, "std::") ||
	    g_str_has_suffix(field, "mtx_t") || strcmp(field, "sem_t") == 0)
		return g_intern_string(place->variable->name);
	if (type == NULL || is_array || *place->variable->name == '\0' ||
	    (*members != '\0' && place->object->kind != OBJECT_STACK))
		return field;
	g_autofree char *name =
	    g_strconcat(place->variable->name, members, NULL);

	return g_intern_string(name);
}

void
lock_name(struct snapshot *snapshot, struct state *state)
{
	const struct libc_function *row =
	    libc_find(snapshot_site(snapshot)->name);
	struct place place;

	object_map_find(state->objects, snapshot->event.address, &place);
	if (place.object->kind == OBJECT_UNKNOWN)
		return;
	const char *field = object_map_field(state->objects, &place,
	    row != NULL && row->sync.size != 0 ? row->sync.size : 1, 0);

	snapshot->object = g_intern_string(object_brief(place.object));
	snapshot->offset = place.offset;
	snapshot->field = field != NULL ? without_insides(field) : NULL;
	if (place.variable != NULL && place.variable->type != NULL &&
	    row != NULL && row->sync.size != 0 &&
	    place.variable->type->stride == row->sync.size) {
		g_autofree char *element = g_strdup_printf("%s[%" PRIu64 "]",
		    place.variable->name, place.offset / row->sync.size);

		snapshot->field = g_intern_string(element);
		return;
	}
	if (place.variable != NULL && snapshot->field != NULL)
		snapshot->field = name_in_variable(&place, snapshot->field);
}
