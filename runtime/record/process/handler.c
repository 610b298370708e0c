#include "process/handler.h"

#include "mttrace.h"
#include "process/process.h"
#include "state/thread.h"

struct interruption {
	volatile uint64_t witness;
	struct stream *stream;
	uint8_t *cursor, *parked;
	uint64_t token;
	uint32_t *stack;
	uint32_t notices;
};

/*
 * Another signal may come between any two steps here. Its handler finds either
 * stream, and puts back all that it found.
 */
static void
suspend(struct interruption *saved)
{
	struct abi_thread *abi = &__mtcc_thread;
	struct stream *stream = self.stream;

	*saved = (struct interruption){
	    .witness = stream == NULL ? 0 : stream->first_epoch,
	    .stream = stream,
	    .cursor = abi->cursor,
	    .parked = stream == NULL ? NULL : stream->parked,
	    .token = abi->token,
	    .stack = abi->stack,
	    .notices = self.notices,
	};
	if (stream != NULL) {
		stream->witness = &saved->witness;
		if (stream->parked == NULL)
			stream->parked = abi->cursor;
		if (unforked.is_current)
			stream_settle(stream, NULL);
	}
	atomic_signal_fence(memory_order_seq_cst);
	self.stream = NULL;
	self.notices &= NOTICED_SPAWN;
	abi->cursor = abi->limit = NULL;
	abi->token = 0;
}

/* With a cleared limit, the next check logs when the handler returned. */
static void
resume(const struct interruption *saved)
{
	struct abi_thread *abi = &__mtcc_thread;
	struct stream *own = self.stream, *stream = saved->stream;

	if (own != NULL) {
		if (own->parked == NULL)
			own->parked = abi->cursor;
		stream_settle(own, NULL);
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
		stream->witness = NULL;
		stream->parked = saved->parked;
		stream->is_in_use = true;
	}
}

static void
start(void *unused)
{
	(void)unused;
	process_start();
}

void
handler_run(signal_handler *handler, int number, siginfo_t *info, void *context)
{
	struct interruption saved;

	suspend(&saved);
	handler(number, info, context);
	/* If it forked, the interrupted code is writing to the parent's file.
	 */
	if (!unforked.is_current && saved.stream != NULL)
		thread_shelter(start, NULL);
	resume(&saved);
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
handler_was_left(uint64_t epoch)
{
	if (self.thread == NULL ||
	    (self.stream != NULL && self.stream->first_epoch <= epoch))
		return false;
	return stream_of_epoch(epoch) != NULL;
}

void
handler_leave(uint8_t *cursor, uint64_t epoch)
{
	struct stream *target = stream_of_epoch(epoch);

	for (struct stream *each = self.thread->streams; each != NULL;
	    each = each->next) {
		if (each->is_in_use && each->first_epoch > epoch) {
			stream_leave(each, cursor, MT_LONGJMP);
			each->is_in_use = false;
		}
	}
	target->witness = NULL;
	self.stream = target;
}
