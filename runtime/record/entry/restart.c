/*
 * What instrumented code calls when a check fails, once the port has saved its
 * registers. A restart records the code's place, so that reading can begin
 * there. It is also when the thread takes a new buffer, and when it notices a
 * pause, a fork or a jump. Code that must not be recorded is given scratch
 * memory to write to.
 */
#include <sys/param.h>

#include "entry/append.h"
#include "entry/interrupt.h"
#include "entry/intrusion.h"
#include "file/catalog.h"
#include "file/output.h"
#include "log/clocks.h"
#include "log/counters.h"
#include "log/stream.h"
#include "mttrace.h"
#include "process/process.h"
#include "process/schedule.h"
#include "process/slow_path.h"
#include "state/ordering.h"
#include "state/settings.h"

EXPORT const char ABI_VERSION_SYMBOL;

/*
 * Threads restart this often, in bytes, so that they can be merged by the times
 * in their restarts. One that runs alone need only notice when it no longer
 * does.
 */
enum { INTERVAL_MERGED = 4096, INTERVAL_ALONE = 65536 };

/* A restart costs about as much as this many stamps. */
#define RESTART_STAMPS 32

/*
 * While recording may be switched, a thread restarts often, to see if recording
 * should begin or end. One that logs slowly must do so after fewer bytes.
 */
enum { INTERVAL_MIN = 128, INTERVAL_MAX = 8192, INTERVAL_MICROSECONDS = 400 };

/* An entry word that passes the check, for functions that are not recorded. */
#define UNRECORDED_WORD 1

struct request {
	uint8_t *cursor;
	struct abi_function *function;
	uint32_t point;
	uint64_t *frame;
	bool must_reschedule;
	struct log_reading slow_from; /* Zeros, unless it is to be logged. */
};

static uint64_t
old_token(const struct request *request)
{
	return request->point & POINT_HAS_TOKEN ? *request->frame : 0;
}

static uint32_t
depth_of(const struct request *request)
{
	return TOKEN_DEPTH(request->point & POINT_HAS_TOKEN ?
		*request->frame :
		__mtcc_thread.token);
}

static bool
left_handler(const struct request *request)
{
	return (request->point & POINT_JUMPED_TO) &&
	    (request->point & POINT_HAS_TOKEN) &&
	    interrupt_was_left(*request->frame >> TOKEN_DEPTH_BITS);
}

static uint64_t
bytes_since_restart(const uint8_t *cursor)
{
	uint64_t bytes = self.stream == NULL ?
	    0 :
	    (uintptr_t)cursor - (uintptr_t)self.stream->restarted_at;

	return bytes <= INTERVAL_MAX + ABI_SLACK ? bytes : 0;
}

/* A stream that has logged its gap needs no buffer until the pause is over. */
static bool
is_resting(const struct stream *stream)
{
	return recording.is_paused && stream->is_in_gap;
}

static bool
can_stay_on_fast_path(const struct request *request)
{
	if (self.stream == NULL || self.notices != 0 ||
	    request->must_reschedule ||
	    self.stream->buffers.generation != recording.generation ||
	    !this_process.is_current || left_handler(request))
		return false;
	return recording.state != RECORDING_STARTED ||
	    (request->function->word >= recording.first_word &&
		(is_resting(self.stream) ||
		    stream_has_room(self.stream, request->cursor)));
}

/* A child's trace names the frames that it began with. */
static void
inherit_stack(struct stream *stream, uint32_t depth)
{
	uint32_t old = 0, new = 0;

	for (uint32_t i = 0; i < MIN(depth, ABI_STACK_SIZE); i++) {
		uint32_t *word = &stream->stack[(depth - i) % ABI_STACK_SIZE];

		if (*word != old)
			new = catalog_inherit(old = *word);
		*word = new;
	}
	stream->is_inherited = false;
}

static void
prepare(void *argument)
{
	struct request *request = argument;
	struct stream *stream;

	process_start();
	process_cancel_notices();
	if (request->must_reschedule || schedule_is_due(0))
		process_reschedule();
	if (left_handler(request))
		interrupt_leave(
		    request->cursor, *request->frame >> TOKEN_DEPTH_BITS);
	stream = stream_current();
	if (stream->is_inherited ||
	    request->function->word < recording.first_word) {
		recording_lock();
		if (stream->is_inherited)
			inherit_stack(stream, depth_of(request));
		catalog_add(request->function);
		recording_unlock();
	}
	stream_follow_output(stream, request->cursor);
	if (!is_resting(stream) && stream_make_room(stream, request->cursor)) {
		log_thread_start(stream);
		log_append_early(stream);
	}
}

static void
renew_token(const struct request *request, struct stream *stream)
{
	uint64_t epoch = __mtcc_thread.token >> TOKEN_DEPTH_BITS;
	uint32_t depth = depth_of(request);
	bool has_token = request->point & POINT_HAS_TOKEN;

	if (epoch == 0 || stream->needs_stack ||
	    (request->point & POINT_JUMPED_TO) ||
	    (has_token && *request->frame != __mtcc_thread.token))
		epoch = stream_new_epoch();
	__mtcc_thread.token = epoch << TOKEN_DEPTH_BITS | depth;
	__mtcc_thread.stack = stream->stack;
	if (has_token) {
		*request->frame = __mtcc_thread.token;
		stream->stack[depth % ABI_STACK_SIZE] = request->function->word;
	}
}

static uint8_t *
log_stack(uint8_t *at, const struct stream *stream)
{
	uint32_t depth = TOKEN_DEPTH(__mtcc_thread.token);
	struct log_stack record = {TAG_STACK, MIN(depth, LOG_STACK_MAX), depth};

	at = log_put(at, &record, sizeof(record));
	for (uint32_t i = record.count; i-- > 0; at += sizeof(uint32_t)) {
		uint32_t word = stream->stack[(depth - i) % ABI_STACK_SIZE];

		if (word >= recording.first_word)
			__builtin_memcpy(at, &word, sizeof(word));
	}
	return at;
}

/* The reader can seek faster if it knows that there are no coroutines. */
static void
note_switch(const struct request *request, const struct stream *stream)
{
	if ((request->point & POINT_JUMPED_TO) == 0 && !stream->is_in_gap &&
	    depth_of(request) != TOKEN_DEPTH(__mtcc_thread.token))
		output_set_state(FILE_SWITCHED_STACKS, 0);
}

static uint8_t *
log_records(const struct request *request, struct stream *stream, uint8_t *at)
{
	struct log_restart record = {
	    .tag = TAG_RESTART,
	    .function = request->function->word >> LOG_NAME_SHIFT,
	    .group = request->point >> POINT_SHIFT,
	    .frame = (uintptr_t)request->frame,
	    .old_token = old_token(request),
	};

	/*
	 * If a signal handler jumps away from here, the log's end must read as
	 * unknown.
	 */
	__mtcc_thread.cursor = at;
	__atomic_store_n(&stream->saved_end, NULL, __ATOMIC_RELEASE);
	stream->needs_stack |= stream->is_in_gap;
	note_switch(request, stream);
	renew_token(request, stream);
	stream_note_depth(stream,
	    TOKEN_DEPTH(__mtcc_thread.token) +
		!(request->point & POINT_HAS_TOKEN));
	record.token = __mtcc_thread.token;
	if (request->slow_from.ticks != 0 && !stream->is_in_gap)
		at = clocks_log(at, request->slow_from);
	/* The free that follows a resize happened before this moment. */
	record.ticks =
	    __mtcc_heap.state == HEAP_RESIZING && self.last_ticks != 0 ?
	    self.last_ticks :
	    thread_ticks();
	if (stream->needs_stack)
		at = log_stack(at, stream);
	stream->needs_stack = stream->is_in_gap = false;
	return log_put(at, &record, sizeof(record));
}

static void
save_end(struct stream *stream, uint8_t *cursor)
{
	if (stream->saved_end == NULL)
		stream->saved_end = cursor;
	stream_commit(stream, cursor);
}

static void
admit_unrecorded(struct abi_function *function)
{
	uint32_t unset = 0;

	if (function->word == 0)
		__atomic_compare_exchange_n(&function->word, &unset,
		    UNRECORDED_WORD, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
	__mtcc_thread.first_word = UNRECORDED_WORD;
}

/*
 * Code that shares its parent's variables is not recorded. The limit stays
 * NULL, so the parent restarts as soon as it runs again.
 */
static uint8_t *
run_in_parent_memory(const struct request *request)
{
	if (self.stream != NULL)
		save_end(self.stream, request->cursor);
	admit_unrecorded(request->function);
	if (__mtcc_thread.stack == NULL)
		__mtcc_thread.stack = spare_stream.stack;
	__mtcc_thread.limit = NULL;
	return __mtcc_thread.cursor = spare_stream.scratch;
}

/*
 * Another thread may be announcing a change. It raises the count before it
 * clears the limit, so checking the count afterwards misses none.
 */
static void
set_limit(uint8_t *limit, uint32_t changes_seen)
{
	__atomic_store_n(&__mtcc_thread.limit, limit, __ATOMIC_SEQ_CST);
	if (recording.changes != changes_seen)
		__mtcc_thread.limit = NULL;
}

/* How many bytes code may write from `at` before it must restart again. */
static size_t
next_interval(struct stream *stream, const uint8_t *at, size_t usual)
{
	uint64_t ticks;

	if (!recording.is_switchable ||
	    (!recording.is_paused && settings.sample == 0 &&
		recording.output == OUTPUT_OWN))
		return usual;
	ticks = arch_ticks();
	stream->interval = ticks - stream->restart_ticks >
		arch_ticks_in(INTERVAL_MICROSECONDS) ?
	    MAX(stream->interval / 8, INTERVAL_MIN) :
	    MIN(stream->interval * 2, INTERVAL_MAX);
	stream->restart_ticks = ticks;
	stream->restarted_at = at;
	return MIN(stream->interval, usual);
}

static size_t
merging_interval(void)
{
	if (!recording.is_threaded)
		return BUFFER_LARGE;
	return ordering_is_alone(RESTART_STAMPS) ? INTERVAL_ALONE :
						   INTERVAL_MERGED;
}

static uint8_t *
run_in_scratch(
    const struct request *request, struct stream *stream, uint32_t changes)
{
	renew_token(request, stream);
	stream->needs_stack = false;
	uint8_t *at = scratch_rewind(stream, request->cursor, request->point);

	set_limit(at + next_interval(stream, at, SCRATCH_SIZE - 1), changes);
	return at;
}

uint8_t *
restart_log(uint8_t *cursor, struct abi_function *function,
    uintptr_t past_cursor, uint64_t *frame)
{
	struct request request = {cursor, function,
	    past_cursor - (uintptr_t)cursor, frame, false, {0}};
	uint32_t changes = recording.changes;
	struct stream *stream;
	size_t interval;
	uint8_t *at;

	if (thread_is_shared())
		return run_in_parent_memory(&request);
	if ((at = intrusion_restart(cursor, request.point, frame)) != NULL)
		return at;
	request.must_reschedule = schedule_is_due(bytes_since_restart(cursor));
	if (!can_stay_on_fast_path(&request)) {
		clocks_note_function(function);
		if (clocks_are_on())
			request.slow_from = clocks_read();
		slow_path(prepare, &request);
	}
	stream = self.stream != NULL ? self.stream : &spare_stream;
	at = stream_end(stream, cursor);
	if (recording.state != RECORDING_STARTED ||
	    (at == NULL && !is_resting(stream))) {
		save_end(stream, cursor);
		admit_unrecorded(function);
		return run_in_scratch(&request, stream, changes);
	}
	__mtcc_thread.first_word = recording.first_word;
	if (recording.is_paused || at == NULL) {
		if (at != NULL)
			stream_begin_gap(stream, at, MT_GAP_PAUSED);
		return run_in_scratch(&request, stream, changes);
	}
	stream_commit(stream, at);
	at = log_records(&request, stream, at);
	interval = next_interval(stream, at, merging_interval());
	set_limit(MIN(at + interval, stream->limit), changes);
	return at;
}

static void
add_counters(void *function)
{
	process_start();
	process_cancel_notices();
	counters_add(function);
}

/* A child of vfork() counts as its parent, but leaves the file alone. */
uint64_t *
counters_find(struct abi_function *function)
{
	if (!thread_is_shared())
		slow_path(add_counters, function);
	return counters_of(function);
}
