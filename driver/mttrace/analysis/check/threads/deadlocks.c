#include "analysis/check/threads/deadlocks.h"

#include "analysis/check/threads/lock_order.h"

struct inspection {
	struct lock_state *locks;
	struct state *state;
	struct findings *findings;
	bool has_exited; /* Then a thread may have been stopped anywhere. */
	bool is_explained;
};

static struct lock_thread *
thread_at(const struct lock_state *locks, unsigned number)
{
	return locks->threads->pdata[number];
}

static bool
is_stuck_waiting(const struct lock_thread *thread)
{
	return thread != NULL && thread->wait.is_open &&
	    !thread->wait.has_limit;
}

static bool
was_signalled(const struct wait *wait)
{
	return wait->op == MT_SYNC_WAIT &&
	    wait->lock->signals != wait->progress;
}

/* A thread that has been signalled still needs its mutex back. */
static struct lock *
awaited_lock(const struct wait *wait)
{
	if (wait_is_for_lock(wait))
		return wait->lock;
	return was_signalled(wait) ? wait->mutex : NULL;
}

/* The thread that must act before this one can go on, if there is just one. */
static struct lock_thread *
blocker_of(const struct lock_state *locks, const struct lock_thread *thread)
{
	const struct wait *wait = &thread->wait;
	struct lock_thread *blocker = NULL;

	if (!is_stuck_waiting(thread))
		return NULL;
	for (unsigned i = 0;
	    wait->op == MT_SYNC_JOIN_WAIT && i < locks->threads->len; i++)
		if (thread_at(locks, i) != NULL &&
		    thread_at(locks, i)->handle == wait->address)
			blocker = thread_at(locks, i);
	const struct lock *lock = awaited_lock(wait);

	for (unsigned i = 0; lock != NULL && i < lock->holders->len; i++) {
		struct lock_thread *holder = lock->holders->pdata[i];

		if ((wait->op != MT_SYNC_READ_LOCK_WAIT ||
			!hold_find(holder, lock)->is_shared) &&
		    (blocker == NULL || holder->has_ended ||
			is_stuck_waiting(holder)))
			blocker = holder;
	}
	return blocker;
}

static struct snapshot
snapshot_of_sync(struct state *state, const struct event_ref *at,
    enum mt_sync_op op, uint64_t address)
{
	struct snapshot snapshot = snapshot_of_ref(state, at,
	    (struct mt_event){.address = address, .kind = MT_SYNC, .code = op});

	if (op != MT_SYNC_JOIN_WAIT)
		lock_name(&snapshot, state);
	return snapshot;
}

static struct snapshot
snapshot_of_wait(struct state *state, const struct wait *wait)
{
	return snapshot_of_sync(state, &wait->at, wait->op, wait->address);
}

static struct finding *
add_finding(struct inspection *inspection, const struct lock_thread *thread,
    enum cause cause)
{
	struct finding model = {.problem = PROBLEM_DEADLOCK,
	    .cause = cause,
	    .at = snapshot_of_wait(inspection->state, &thread->wait)};
	struct place place;

	object_map_find(
	    inspection->state->objects, thread->wait.address, &place);
	model.object = model.at.object != NULL ? place.object : NULL;
	model.field = model.at.field;
	inspection->is_explained = true;
	return findings_add(inspection->findings,
	    (struct finding_key){PROBLEM_DEADLOCK,
		{line_key(snapshot_own_position(&model.at)), model.object}},
	    &model);
}

static void
relate_hold(struct inspection *inspection, struct finding *finding,
    const struct hold *hold)
{
	struct snapshot at = snapshot_of_sync(inspection->state, &hold->at,
	    hold->is_shared ? MT_SYNC_READ_LOCK : MT_SYNC_LOCK,
	    hold->lock->address);

	lock_order_exclude(hold->lock);
	if (finding->count == 1)
		finding_relate(finding, RELATED_HOLD, &at);
}

static void
relate_wait(struct inspection *inspection, struct finding *finding,
    const struct lock_thread *thread)
{
	struct snapshot at = snapshot_of_wait(inspection->state, &thread->wait);

	if (finding->count == 1)
		finding_relate(finding, RELATED_WAIT, &at);
}

static void
report_chain(struct inspection *inspection, const struct lock_thread *first,
    enum cause cause)
{
	struct finding *finding = add_finding(inspection, first, cause);
	const struct lock_thread *thread = first;

	do {
		const struct lock *lock = awaited_lock(&thread->wait);

		thread = blocker_of(inspection->locks, thread);
		if (lock != NULL)
			relate_hold(
			    inspection, finding, hold_find(thread, lock));
		if (thread != first && cause == CAUSE_CYCLE)
			relate_wait(inspection, finding, thread);
	} while (thread != first && cause == CAUSE_CYCLE);
}

/* A cycle is reported from its lowest thread that waits for a lock. */
static bool
leads_cycle(const struct lock_state *locks, const struct lock_thread *first)
{
	const struct lock_thread *thread = blocker_of(locks, first);
	bool is_for_lock = awaited_lock(&first->wait) != NULL;

	for (unsigned n = 0;
	    thread != NULL && thread != first && n < locks->threads->len; n++) {
		if (thread->wait.is_open &&
			    (awaited_lock(&thread->wait) != NULL) ==
				is_for_lock ?
			thread->number < first->number :
			!is_for_lock)
			return false;
		thread = blocker_of(locks, thread);
	}
	return thread == first;
}

static void
inspect_thread(struct inspection *inspection, const struct lock_thread *thread)
{
	const struct lock_thread *blocker =
	    blocker_of(inspection->locks, thread);

	if (blocker == thread) {
		if (!inspection->has_exited)
			report_chain(inspection, thread, CAUSE_RELOCK);
	} else if (blocker != NULL && blocker->has_ended) {
		if (!inspection->has_exited &&
		    thread->wait.op != MT_SYNC_JOIN_WAIT)
			report_chain(inspection, thread, CAUSE_ABANDONED);
	} else if (blocker != NULL && leads_cycle(inspection->locks, thread)) {
		report_chain(inspection, thread, CAUSE_CYCLE);
	}
}

static bool
may_go_on(const struct lock_state *locks, const struct lock_thread *thread)
{
	if (!is_stuck_waiting(thread))
		return true;
	if (thread->wait.op == MT_SYNC_ARRIVE ||
	    (thread->wait.op == MT_SYNC_WAIT && !was_signalled(&thread->wait)))
		return false;
	const struct lock_thread *blocker = blocker_of(locks, thread);

	return blocker == NULL || blocker->has_ended;
}

static void
inspect_all(struct inspection *inspection)
{
	const struct lock_state *locks = inspection->locks;
	const struct lock_thread *chosen = NULL;

	if (locks->threads->len <= inspection->state->process->threads)
		return;
	for (unsigned i = 1; i < locks->threads->len; i++) {
		const struct lock_thread *thread = thread_at(locks, i);

		if (thread != NULL && thread->has_ended)
			continue;
		if (may_go_on(locks, thread))
			return;
		if (chosen == NULL || blocker_of(locks, chosen) != NULL)
			chosen = thread;
	}
	if (chosen == NULL)
		return;
	struct finding *finding =
	    add_finding(inspection, chosen, CAUSE_ALL_WAITING);

	for (unsigned i = 1; i < locks->threads->len; i++) {
		const struct lock_thread *thread = thread_at(locks, i);

		if (thread != chosen && !thread->has_ended)
			relate_wait(inspection, finding, thread);
		for (unsigned n = 0; n < thread->holds->len; n++)
			relate_hold(inspection, finding,
			    &g_array_index(thread->holds, struct hold, n));
	}
}

void
deadlocks_find(
    struct lock_state *locks, struct state *state, struct findings *findings)
{
	struct inspection inspection = {locks, state, findings,
	    state->process->complete && state->process->signal == 0, false};

	for (unsigned i = 0; i < locks->threads->len; i++)
		if (thread_at(locks, i) != NULL)
			inspect_thread(&inspection, thread_at(locks, i));
	if (!inspection.is_explained && !inspection.has_exited)
		inspect_all(&inspection);
}

void
waits_list(const struct lock_state *locks, struct state *state, GArray *waits)
{
	for (unsigned i = 0; i < locks->threads->len; i++) {
		const struct lock_thread *thread = thread_at(locks, i);

		if (thread == NULL || !thread->wait.is_open)
			continue;
		struct snapshot at = snapshot_of_wait(state, &thread->wait);

		g_array_append_val(waits, at);
	}
}
