#include "entry/interrupt.h"

#include "log/stream.h"
#include "mttrace.h"
#include "process/process.h"
#include "process/slow_path.h"

/*
 * Another signal may come between any two steps here. Its handler may find
 * either the old stream or the new one, and restores whatever it found.
 */
void
interrupt_begin(struct interrupted *saved)
{
	struct abi_thread *abi = &__mtcc_thread;
	struct stream *stream = self.stream;

	*saved = (struct interrupted){
	    .canary = stream == NULL ? 0 : stream->first_epoch,
	    .stream = stream,
	    .cursor = abi->cursor,
	    .saved_end = stream == NULL ? NULL : stream->saved_end,
	    .token = abi->token,
	    .stack = abi->stack,
	    .notices = self.notices,
	};
	if (stream != NULL) {
		stream->canary = &saved->canary;
		if (stream->saved_end == NULL)
			stream->saved_end = abi->cursor;
		if (this_process.is_current)
			stream_commit(stream, NULL);
	}
	atomic_signal_fence(memory_order_seq_cst);
	self.stream = NULL;
	self.notices &= NOTICED_SPAWN;
	abi->cursor = abi->limit = NULL;
	abi->token = 0;
}

/*
 * Clearing the limit forces a restart, which logs the time at which the handler
 * returned.
 */
void
interrupt_end(const struct interrupted *saved)
{
	struct abi_thread *abi = &__mtcc_thread;
	struct stream *own, *stream = saved->stream;

	__mtcc_peek_afresh();
	/*
	 * After a fork, the interrupted code must not write to the parent's
	 * file.
	 */
	if (!this_process.is_current && stream != NULL)
		process_ensure_started();
	if ((own = self.stream) != NULL) {
		if (own->saved_end == NULL)
			own->saved_end = abi->cursor;
		stream_commit(own, NULL);
	}
	atomic_signal_fence(memory_order_seq_cst);
	self.stream = stream;
	self.notices = saved->notices;
	abi->cursor = saved->cursor;
	abi->limit = NULL;
	abi->token = saved->token;
	abi->stack = saved->stack;
	atomic_signal_fence(memory_order_seq_cst);
	if (own != NULL)
		own->is_in_use = false;
	if (stream != NULL) {
		stream->canary = NULL;
		stream->saved_end = saved->saved_end;
		stream->is_in_use = true;
	}
}

/* The interrupted stream that was in use when this epoch began. */
static struct stream *
stream_of_epoch(uint64_t epoch)
{
	struct stream *found = NULL;

	for (struct stream *each = self.thread->streams; each != NULL;
	    each = each->next)
		if (each->is_in_use && each->thread == self.thread->number &&
		    each->first_epoch <= epoch &&
		    (found == NULL || each->first_epoch > found->first_epoch))
			found = each;
	return found;
}

bool
interrupt_was_left(uint64_t epoch)
{
	if (self.thread == NULL ||
	    (self.stream != NULL && self.stream->first_epoch <= epoch))
		return false;
	return stream_of_epoch(epoch) != NULL;
}

void
interrupt_leave(uint8_t *cursor, uint64_t epoch)
{
	struct stream *target = stream_of_epoch(epoch);

	for (struct stream *each = self.thread->streams; each != NULL;
	    each = each->next) {
		if (each->is_in_use && each->first_epoch > epoch) {
			stream_leave(each, cursor, MT_LONGJMP);
			each->is_in_use = false;
		}
	}
	target->canary = NULL;
	self.stream = target;
}
