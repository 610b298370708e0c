/* The order that the creation and the joining of threads impose. */
#include "analysis/check/threads/happens_before.h"

/*
 * A thread may start before its creator has learnt its handle. One that
 * untraced code created follows all that has happened; OpenMP's learn their
 * order later.
 */
static void
inherit(struct happens_before *order, struct ordered_thread *thread)
{
	const struct clock *birth =
	    g_hash_table_lookup(order->births, (void *)thread->handle);

	if (birth != NULL) {
		clock_join(&thread->clock, birth);
		g_hash_table_remove(order->births, (void *)thread->handle);
		return;
	}
	for (unsigned i = 0; i < order->creators->len; i++)
		clock_join(&thread->clock,
		    &((struct ordered_thread *)order->creators->pdata[i])
			->gift);
	if (order->teams != 0)
		clock_join(&thread->clock, &order->team_starts);
	if (order->creators->len != 0 || order->teams != 0)
		return;
	thread->is_foreign = true;
	for (unsigned i = 0; i < order->slots->len; i++)
		ordered_release(order->slots->pdata[i], &thread->clock);
}

static bool
take_slot(struct happens_before *order, struct ordered_thread *thread)
{
	for (thread->slot = 0; thread->slot < order->slots->len;
	    thread->slot++) {
		struct ordered_thread *last = order->slots->pdata[thread->slot];

		if (last->is_joined &&
		    clock_covers(
			&thread->clock, last->slot, ordered_epoch(last))) {
			clock_clear(&last->clock);
			break;
		}
	}
	if (thread->slot == MAX_SLOTS)
		return false;
	g_ptr_array_set_size(
	    order->slots, MAX(order->slots->len, thread->slot + 1));
	order->slots->pdata[thread->slot] = thread;
	clock_grow(&thread->clock, thread->slot + 1);
	thread->first_epoch = ++thread->clock.epochs[thread->slot];
	return true;
}

struct ordered_thread *
ordered_thread_find(
    struct happens_before *order, uint32_t number, uint64_t handle)
{
	if (number >= order->threads->len)
		g_ptr_array_set_size(order->threads, number + 1);
	struct ordered_thread *thread = order->threads->pdata[number];

	if (thread != NULL)
		return thread->clock.length != 0 ? thread : NULL;
	thread = order->threads->pdata[number] =
	    g_new0(struct ordered_thread, 1);
	thread->number = number;
	thread->handle = handle;
	inherit(order, thread);
	if (!take_slot(order, thread)) {
		clock_clear(&thread->clock);
		return NULL;
	}
	g_hash_table_insert(order->by_handle, (void *)handle, thread);
	return thread;
}

uint32_t
happens_before_thread(
    const struct happens_before *order, uint32_t slot, uint32_t epoch)
{
	const struct ordered_thread *found = NULL;

	for (unsigned i = 0; i < order->threads->len; i++) {
		const struct ordered_thread *thread = order->threads->pdata[i];

		if (thread != NULL && thread->slot == slot &&
		    thread->first_epoch <= epoch &&
		    (found == NULL || thread->first_epoch > found->first_epoch))
			found = thread;
	}
	return found != NULL ? found->number : 0;
}

void
ordered_thread_create(
    struct happens_before *order, struct ordered_thread *thread)
{
	clock_clear(&thread->gift);
	ordered_release(thread, &thread->gift);
	if (!thread->is_creating)
		g_ptr_array_add(order->creators, thread);
	thread->is_creating = true;
}

/* If the new thread has already started, nothing looks for its birth. */
void
ordered_thread_created(struct happens_before *order,
    struct ordered_thread *thread, uint64_t handle)
{
	const struct ordered_thread *known =
	    g_hash_table_lookup(order->by_handle, (void *)handle);
	bool has_started = known != NULL && !known->is_joined &&
	    thread->slot < thread->gift.length &&
	    clock_covers(
		&known->clock, thread->slot, thread->gift.epochs[thread->slot]);

	g_ptr_array_remove_fast(order->creators, thread);
	thread->is_creating = false;
	if (has_started)
		return;
	g_hash_table_insert(order->births, (void *)handle,
	    g_memdup2(&thread->gift, sizeof(thread->gift)));
	thread->gift = (struct clock){0};
}

void
ordered_thread_join(struct happens_before *order, struct ordered_thread *thread,
    uint64_t handle)
{
	struct ordered_thread *ended =
	    g_hash_table_lookup(order->by_handle, (void *)handle);

	/* The first thread's handle is not logged. */
	if (ended == NULL &&
	    !g_hash_table_remove(order->births, (void *)handle))
		ended = g_hash_table_lookup(order->by_handle, NULL);
	if (ended == NULL || ended == thread)
		return;
	clock_join(&thread->clock, &ended->clock);
	ended->is_joined = ended->handle == handle;
	g_hash_table_remove(order->by_handle, (void *)ended->handle);
}
