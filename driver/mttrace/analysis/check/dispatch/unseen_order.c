#include "analysis/check/dispatch/unseen_order.h"

#include "analysis/check/frames.h"

bool
follows_plain_code(const struct check *check, const struct mt_event *outermost)
{
	const struct ordered_thread *thread = check->races->thread;

	return check->has_resumed && outermost->kind == MT_ENTER &&
	    thread != NULL && thread->is_foreign &&
	    !frame_function(&check->checker)->is_main;
}

void
receive_signals(struct races *races)
{
	struct ordered_thread *thread = races->thread;

	if (thread == NULL)
		return;
	if (thread->has_entered || thread->number == 1)
		happens_before_receive(races->order, thread);
	thread->has_entered = true;
}

bool
may_be_exit_handler(struct check *check)
{
	const struct checker *checker = &check->checker;

	return check->has_first_thread_quit &&
	    (checker->stream->is_ending ||
		lock_state_thread(check->locks, checker->span->batch->thread)
		    ->has_ended);
}

void
resume_wait(struct check *check, const struct span *span)
{
	const struct wait *wait =
	    &lock_state_thread(check->locks, span->batch->thread)->wait;

	if (check->races->thread != NULL && wait->is_open &&
	    wait->mutex != NULL)
		happens_before_acquire(check->races->order,
		    check->races->thread, wait->mutex->address);
}
