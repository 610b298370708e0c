#include "analysis/check/threads/happens_before.h"

/* Whatever a program synchronises on at one address. */
struct sync_object {
	struct clock clock;
	struct clock readers;	       /* Of a lock that is shared. */
	struct ordered_thread *holder; /* Its writer, or its initialiser. */
	unsigned holds;
	GPtrArray *arrived; /* At a barrier. */
};

static void
clock_free(void *clock)
{
	clock_clear(clock);
	g_free(clock);
}

/* An atomic read may acquire from other objects too, such as a C++ guard. */
static void
publish(struct happens_before *order, struct ordered_thread *thread,
    struct clock *to)
{
	clock_join(&order->published, &thread->clock);
	ordered_release(thread, to);
}

static void
object_free(void *data)
{
	struct sync_object *object = data;

	clock_clear(&object->clock);
	clock_clear(&object->readers);
	g_clear_pointer(&object->arrived, g_ptr_array_unref);
	g_free(object);
}

static void
thread_free(void *data)
{
	struct ordered_thread *thread = data;

	if (thread == NULL)
		return;
	clock_clear(&thread->clock);
	clock_clear(&thread->fenced);
	clock_clear(&thread->pending);
	clock_clear(&thread->gift);
	g_clear_pointer(&thread->doubts, g_hash_table_unref);
	g_free(thread);
}

struct happens_before *
happens_before_new(void)
{
	struct happens_before *order = g_new0(struct happens_before, 1);

	order->threads = g_ptr_array_new_with_free_func(thread_free);
	order->slots = g_ptr_array_new();
	order->creators = g_ptr_array_new();
	order->objects = g_hash_table_new_full(NULL, NULL, NULL, object_free);
	order->by_handle = g_hash_table_new(NULL, NULL);
	order->births = g_hash_table_new_full(NULL, NULL, NULL, clock_free);
	return order;
}

void
happens_before_free(struct happens_before *order)
{
	g_ptr_array_unref(order->threads);
	g_ptr_array_unref(order->slots);
	g_ptr_array_unref(order->creators);
	g_hash_table_unref(order->objects);
	g_hash_table_unref(order->by_handle);
	g_hash_table_unref(order->births);
	clock_clear(&order->unlocked);
	clock_clear(&order->published);
	clock_clear(&order->channels);
	clock_clear(&order->untraced);
	clock_clear(&order->team_starts);
	clock_clear(&order->team_ends);
	g_free(order);
}

static struct sync_object *
object_at(struct happens_before *order, uint64_t address)
{
	struct sync_object *object =
	    g_hash_table_lookup(order->objects, (void *)address);

	if (object == NULL) {
		object = g_new0(struct sync_object, 1);
		g_hash_table_insert(order->objects, (void *)address, object);
	}
	return object;
}

/*
 * The first to depart hands the barrier's clock to all who arrived, so that a
 * slow one does not learn what a quick one did in the next round. The barriers
 * of nested OpenMP teams cannot be told apart, so they get the whole clock.
 */
static void
depart(struct happens_before *order, struct ordered_thread *thread,
    uint64_t address)
{
	struct sync_object *barrier = object_at(order, address);

	for (unsigned i = 0; !thread->has_gift && barrier->arrived != NULL &&
	    i < barrier->arrived->len;
	    i++) {
		struct ordered_thread *other = barrier->arrived->pdata[i];

		clock_join(&other->gift, &barrier->clock);
		other->has_gift = other != thread;
	}
	if (!thread->has_gift && barrier->arrived != NULL)
		g_ptr_array_set_size(barrier->arrived, 0);
	thread->has_gift = false;
	clock_join(&thread->clock, &thread->gift);
	if (address == 0)
		clock_join(&thread->clock,
		    order->teams > 1 ? &barrier->clock : &barrier->readers);
}

static void
arrive(struct happens_before *order, struct ordered_thread *thread,
    uint64_t address)
{
	struct sync_object *barrier = object_at(order, address);

	if (barrier->arrived == NULL)
		barrier->arrived = g_ptr_array_new();
	g_ptr_array_add(barrier->arrived, thread);
	publish(order, thread, &barrier->clock);
}

/* OpenMP's tasks and reductions use the `readers` of the object at 0. */
static struct clock *
clock_at(struct happens_before *order, uint64_t address)
{
	struct sync_object *object = object_at(order, address);

	return address != 0 ? &object->clock : &object->readers;
}

static void
apply_lock(struct happens_before *order, struct ordered_thread *thread,
    const struct mt_event *event)
{
	struct sync_object *lock = object_at(order, event->address);

	if (event->code == MT_SYNC_UNLOCK) {
		clock_join(&order->unlocked, &thread->clock);
		/* Untraced code may have taken it, in either way. */
		ordered_release(thread,
		    lock->holder != NULL || lock->holds == 0 ? &lock->clock :
							       &lock->readers);
		lock->holds -= lock->holds != 0;
		return;
	}
	/* A lock that still seems held was released in some unseen way. */
	if (lock->holds != 0 && lock->holder != thread &&
	    (lock->holder != NULL || event->code == MT_SYNC_LOCK)) {
		happens_before_catch_up(order, thread);
		if (lock->holder != NULL && lock->holder->clock.length != 0)
			ordered_release(lock->holder, &thread->clock);
		lock->holds = 0;
	}
	lock->holds++;
	clock_join(&thread->clock, &lock->clock);
	lock->holder = event->code == MT_SYNC_LOCK ? thread : NULL;
	if (event->code == MT_SYNC_LOCK)
		clock_join(&thread->clock, &lock->readers);
}

/* A thread that knows all that any atomic has published need not look. */
static void
read_atomic(struct happens_before *order, struct ordered_thread *thread,
    uint64_t address, bool acquires)
{
	const struct sync_object *object =
	    clock_covers_all(&thread->clock, &order->published) ?
	    NULL :
	    g_hash_table_lookup(order->objects, (void *)address);

	if (object != NULL)
		clock_join(acquires ? &thread->clock : &thread->pending,
		    &object->clock);
}

static void
write_atomic(struct happens_before *order, struct ordered_thread *thread,
    uint64_t address, bool releases)
{
	if (releases) {
		publish(order, thread, &object_at(order, address)->clock);
	} else if (thread->fenced.length != 0) {
		clock_join(&order->published, &thread->fenced);
		clock_join(&object_at(order, address)->clock, &thread->fenced);
	}
}

static void
apply_atomic(struct happens_before *order, struct ordered_thread *thread,
    const struct mt_event *event, enum mt_order strength)
{
	bool acquires = strength == MT_ACQUIRE || strength >= MT_ACQ_REL;
	bool releases = strength >= MT_RELEASE;

	if (event->code == MT_SYNC_ATOMIC_READ)
		read_atomic(order, thread, event->address, acquires);
	if (event->code == MT_SYNC_ATOMIC_WRITE)
		write_atomic(order, thread, event->address, releases);
	if (event->code == MT_SYNC_FENCE && acquires)
		clock_join(&thread->clock, &thread->pending);
	if (event->code == MT_SYNC_FENCE && releases)
		ordered_release(thread, &thread->fenced);
}

/* Another thread may return before the initialiser's own return is logged. */
static void
end_once(struct happens_before *order, struct ordered_thread *thread,
    uint64_t address)
{
	struct sync_object *once = object_at(order, address);

	thread->once = 0;
	if (once->holder != NULL)
		publish(order, once->holder, &once->clock);
	if (once->holder == thread)
		once->holder = NULL;
	clock_join(&thread->clock, &once->clock);
}

void
happens_before_run_once(
    struct happens_before *order, struct ordered_thread *thread)
{
	object_at(order, thread->once)->holder = thread;
	thread->once = 0;
}

static void
apply_team(struct happens_before *order, struct ordered_thread *thread,
    enum mt_sync_op op)
{
	if (op == MT_SYNC_TEAM_FORK) {
		order->teams++;
		ordered_release(thread, &order->team_starts);
	} else if (op == MT_SYNC_TEAM_START) {
		clock_join(&thread->clock, &order->team_starts);
	} else if (op == MT_SYNC_TEAM_END) {
		ordered_release(thread, &order->team_ends);
	} else {
		order->teams -= order->teams != 0;
		clock_join(&thread->clock, &order->team_ends);
		clock_join(&thread->clock, clock_at(order, 0));
	}
}

void
happens_before_send(struct happens_before *order, struct ordered_thread *thread)
{
	ordered_release(thread, &order->channels);
}

void
happens_before_receive(
    struct happens_before *order, struct ordered_thread *thread)
{
	clock_join(&thread->clock, &order->channels);
}

void
happens_before_acquire(struct happens_before *order,
    struct ordered_thread *thread, uint64_t address)
{
	clock_join(&thread->clock, clock_at(order, address));
}

void
happens_before_apply(struct happens_before *order,
    struct ordered_thread *thread, const struct mt_event *event,
    enum mt_order strength)
{
	switch (event->code) {
	case MT_SYNC_CREATE:
		ordered_thread_create(order, thread);
		break;
	case MT_SYNC_CREATED:
		ordered_thread_created(order, thread, event->address);
		break;
	case MT_SYNC_JOIN:
		ordered_thread_join(order, thread, event->address);
		break;
	case MT_SYNC_LOCK:
	case MT_SYNC_READ_LOCK:
	case MT_SYNC_UNLOCK:
		apply_lock(order, thread, event);
		break;
	case MT_SYNC_SIGNAL:
	case MT_SYNC_RELEASE:
		publish(order, thread, clock_at(order, event->address));
		break;
	case MT_SYNC_WAKE:
	case MT_SYNC_ACQUIRE:
		happens_before_acquire(order, thread, event->address);
		break;
	case MT_SYNC_ARRIVE:
		arrive(order, thread, event->address);
		break;
	case MT_SYNC_DEPART:
		depart(order, thread, event->address);
		break;
	case MT_SYNC_ONCE_WAIT:
		thread->once = event->address;
		break;
	case MT_SYNC_ONCE:
		end_once(order, thread, event->address);
		break;
	case MT_SYNC_SEND:
		happens_before_send(order, thread);
		break;
	case MT_SYNC_RECEIVE:
		happens_before_receive(order, thread);
		break;
	case MT_SYNC_TEAM_FORK:
	case MT_SYNC_TEAM_START:
	case MT_SYNC_TEAM_END:
	case MT_SYNC_TEAM_JOIN:
		apply_team(order, thread, event->code);
		break;
	case MT_SYNC_ATOMIC_WRITE:
	case MT_SYNC_ATOMIC_READ:
	case MT_SYNC_FENCE:
		apply_atomic(order, thread, event, strength);
		break;
	default:
		break;
	}
}

void
happens_before_catch_up(
    struct happens_before *order, struct ordered_thread *thread)
{
	clock_join(&thread->clock, &order->untraced);
}

void
happens_before_call_untraced(
    struct happens_before *order, struct ordered_thread *thread, bool may_lock)
{
	if (may_lock)
		clock_join(&thread->clock, &order->unlocked);
	ordered_release(thread, &order->untraced);
	happens_before_catch_up(order, thread);
	thread->follows_untraced = true;
}

void
happens_before_meet_all(
    struct happens_before *order, struct ordered_thread *thread)
{
	for (unsigned i = 0; i < order->slots->len; i++) {
		struct ordered_thread *other = order->slots->pdata[i];

		if (other == thread)
			continue;
		ordered_release(other, &thread->clock);
		ordered_release(thread, &other->clock);
	}
}
