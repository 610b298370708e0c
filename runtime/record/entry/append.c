#include "entry/append.h"

#include <string.h>

#include "base/host.h"
#include "entry/interrupt.h"
#include "mttrace.h"
#include "process/process.h"
#include "process/slow_path.h"
#include "state/ordering.h"

struct request {
	const void *record;
	uint16_t size;
	bool is_timed;
	/*
	 * The record is about an earlier moment, so no time is logged for it.
	 */
	bool is_late;
};

/* The records from before the trace started, each after its size. */
static struct {
	atomic_bool is_over;
	size_t size;
	uint8_t bytes[16 * KIB];
} early;

static uint8_t *
put(uint8_t *at, const struct request *request)
{
	if (request->is_timed || (recording.is_threaded && !request->is_late))
		at = log_put(at, &(struct log_stamp){TAG_STAMP, thread_ticks()},
		    sizeof(struct log_stamp));
	return log_put(at, request->record, request->size);
}

/*
 * A part of the log is dated by its first timestamp. One that starts with a
 * late record therefore repeats the time that the thread logged last.
 */
static void
put_at_saved_end(struct stream *stream, const struct request *request)
{
	if (request->is_late && recording.is_threaded)
		stream->saved_end = log_put(stream->saved_end,
		    &(struct log_stamp){TAG_STAMP, self.last_ticks},
		    sizeof(struct log_stamp));
	stream->saved_end = put(stream->saved_end, request);
	stream_commit(stream, NULL);
}

void
log_append_early(struct stream *stream)
{
	struct request request = {.is_timed = true};
	bool is_first;

	if (early.is_over)
		return;
	recording_lock();
	is_first = !atomic_exchange(&early.is_over, true);
	recording_unlock();
	for (size_t at = 0; is_first && at < early.size; at += request.size) {
		memcpy(&request.size, early.bytes + at, sizeof(request.size));
		request.record = early.bytes + (at += sizeof(request.size));
		put_at_saved_end(stream, &request);
		if (!stream_make_room(stream, NULL))
			return;
	}
}

void
log_thread_start(struct stream *stream)
{
	struct log_event start = {
	    {TAG_RECORD, RECORD_EVENT, sizeof(start) - sizeof(start.head)},
	    .kind = MT_SYNC, .code = MT_SYNC_START, .size = 1};

	if (self.has_started || self.thread->number == 1 || recording.is_paused)
		return;
	self.has_started = true;
	start.address = host_thread_handle();
	put_at_saved_end(
	    stream, &(struct request){&start, sizeof(start), .is_timed = true});
}

static bool
keep_if_early(const struct request *request)
{
	size_t head = sizeof(request->size);
	bool is_early;

	recording_lock();
	is_early = !early.is_over;
	if (is_early &&
	    early.size + head + request->size <= sizeof(early.bytes)) {
		memcpy(early.bytes + early.size, &request->size, head);
		memcpy(early.bytes + early.size + head, request->record,
		    request->size);
		early.size += head + request->size;
	}
	recording_unlock();
	return is_early;
}

static void
append_slowly(void *request)
{
	if (keep_if_early(request))
		return;
	process_start();
	if (stream_make_room(stream_current(), __mtcc_thread.cursor))
		put_at_saved_end(self.stream, request);
	thread_force_check();
}

static void
append(struct request request)
{
	struct stream *stream = self.stream;
	struct interrupted saved;

	process_load();
	if (recording.is_paused || recording.state == RECORDING_STOPPED ||
	    self.is_on_slow_path || thread_is_shared())
		return;
	bool is_open = stream != NULL && stream->saved_end == NULL &&
	    this_process.is_current;

	if (is_open && stream_has_room(stream, __mtcc_thread.cursor)) {
		__mtcc_thread.cursor = put(__mtcc_thread.cursor, &request);
		stream_commit(stream, __mtcc_thread.cursor);
	} else if (is_open &&
	    stream_end(stream, __mtcc_thread.cursor) == NULL) {
		/* Traced code is in a group, with its cursor in a register. */
		interrupt_begin(&saved);
		slow_path(append_slowly, &request);
		interrupt_end(&saved);
	} else {
		slow_path(append_slowly, &request);
	}
}

void
log_append(const void *record, size_t size, bool is_timed)
{
	append((struct request){record, size, .is_timed = is_timed});
}

void
log_event(enum mt_kind kind, const void *address, size_t size, bool is_late)
{
	struct log_event event = {
	    {TAG_RECORD, RECORD_EVENT, sizeof(event) - sizeof(event.head)},
	    .kind = kind, .address = (uintptr_t)address, .size = size};

	append((struct request){
	    &event, sizeof(event), .is_late = is_late && self.last_ticks != 0});
}
