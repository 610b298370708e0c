#include "process/process.h"

#include <sys/mman.h>

#include "base/host.h"
#include "compress/compressor.h"
#include "file/output.h"
#include "heap/snapshot.h"
#include "helper/helper.h"
#include "helper/timer.h"
#include "log/clocks.h"
#include "log/counters.h"
#include "log/stream.h"
#include "mttrace.h"
#include "process/ending.h"
#include "process/fatal.h"
#include "process/references.h"
#include "process/sampler.h"
#include "process/schedule.h"
#include "process/slow_path.h"
#include "state/control_page.h"
#include "state/settings.h"

void
process_load(void)
{
	static bool is_loaded;

	if (is_loaded)
		return;
	is_loaded = true;
	SYSCALL(
	    SYS_madvise, &this_process, sizeof(this_process), MADV_WIPEONFORK);
	this_process.pid = SYSCALL(SYS_getpid);
	this_process.is_current = true;
	settings_read();
	helpers_prepare();
	schedule_start();
}

/* Another thread of the parent may have been anywhere in the recorder. */
static void
leave_parent(void)
{
	this_process.pid = SYSCALL(SYS_getpid);
	recording_forget_parent();
	output_disown();
	control_page_leave_parent();
	compressor_forget_parent();
	timer_forget_parent();
	sampler_forget_parent();
	snapshot_forget_parent();
	threads_forget_parent();
	for (struct stream *each = self.thread->streams; each != NULL;
	    each = each->next)
		stream_forget_parent(each);
}

/*
 * Threads are numbered as they first run traced code. In a standby program that
 * may be in any order, so 1 is kept for the thread that the process began with.
 */
static uint32_t
number_thread(void)
{
	static bool is_1_kept;
	bool is_first = self.thread->tid == this_process.pid;

	if (recording.threads == 0)
		recording.threads = is_1_kept =
		    !is_first && schedule_is_standby();
	if (!is_first || !is_1_kept)
		return ++recording.threads;
	is_1_kept = false;
	return 1;
}

static void
begin_thread(void)
{
	struct thread *thread = self.thread;

	thread->number = number_thread();
	thread->abi = &__mtcc_thread;
	thread->may_be_gone = !host_watch_thread();
	signal_stack_install();
	for (int output = 0; output < OUTPUT_COUNT; output++)
		if (output_headers[output] != NULL)
			output_headers[output]->threads = recording.threads;
	if (recording.threads >= 2 && !recording.is_threaded) {
		recording.is_threaded = true;
		threads_announce_change();
	}
}

void
process_start(void)
{
	bool is_forked;

	if (this_process.is_current &&
	    recording.state != RECORDING_NOT_STARTED &&
	    self.thread->number != 0)
		return;
	recording_lock();
	process_load();
	if ((is_forked = !this_process.is_current))
		leave_parent();
	if (recording.state == RECORDING_NOT_STARTED)
		schedule_open_trace(is_forked);
	if (is_forked)
		counters_move_to_child();
	this_process.is_current = true;
	if (self.thread->number == 0)
		begin_thread();
	recording_unlock();
}

void
process_reschedule(void)
{
	process_start();
	recording_lock();
	schedule_update();
	recording_unlock();
}

static void
start(void *unused)
{
	(void)unused;
	process_start();
}

void
process_ensure_started(void)
{
	slow_path(start, NULL);
}

/* Traced code may run even after this, such as the program's own free(). */
static void
end_thread(void *unused)
{
	(void)unused;
	if (self.stream != NULL &&
	    !(recording.is_paused && self.stream->is_in_gap)) {
		clocks_log_last(self.stream, __mtcc_thread.cursor);
		stream_leave(self.stream, __mtcc_thread.cursor, MT_NORETURN);
	}
	for (struct stream *each = self.thread->streams; each != NULL;
	    each = each->next)
		stream_flush(each, NULL);
	thread_force_check();
	self.thread->abi = NULL;
	self.thread->may_be_gone = true;
}

void
process_end_thread(void)
{
	if (this_process.is_current && self.thread != NULL &&
	    !thread_has_clone())
		slow_path(end_thread, NULL);
}

/* Code that only counts never restarts, so its counters must move at once. */
void
process_forked(void)
{
	this_process.pid = SYSCALL(SYS_getpid);
	this_process.is_current = false;
	this_process.lock = this_process.signal_lock = 0;
	control_page_leave_parent();
	timer_forget_parent();
	thread_force_check();
	if (self.thread != NULL && self.thread->counters != NULL)
		process_ensure_started();
}

static bool
owns_trace(void)
{
	return this_process.is_current && output_header != NULL &&
	    !process_is_vfork_child();
}

/* The last events get a checksum. Any later ones start another buffer. */
static void
flush(void *unused)
{
	(void)unused;
	if (settings.ring == 0 || recording.output == OUTPUT_WINDOW)
		stream_flush(self.stream, __mtcc_thread.cursor);
	thread_force_check();
}

static void
log_last_clocks(void *unused)
{
	(void)unused;
	clocks_log_last(self.stream, __mtcc_thread.cursor);
	thread_force_check();
}

void
process_exit(void)
{
	if (!owns_trace())
		return;
	if (self.stream != NULL && !thread_has_clone()) {
		if (clocks_are_on())
			slow_path(log_last_clocks, NULL);
		references_log();
		slow_path(flush, NULL);
	}
	ending_note(FILE_EXITED);
}

void
process_will_spawn(void)
{
	if (this_process.is_current &&
	    (compressor_exists() || settings.sample != 0) &&
	    !process_is_vfork_child() && helpers_are_in_the_way())
		ending_stop_helpers();
}

EXPORT void
__mtcc_notice(enum abi_notice notice)
{
	thread_force_check();
	if (notice == NOTICE_SPAWN) {
		process_will_spawn();
		self.notices |= NOTICED_SPAWN;
	} else if (owns_trace()) {
		self.notices |= NOTICED_END;
		ending_note(
		    notice == NOTICE_EXIT ? FILE_EXITED : FILE_EXECUTED);
	}
}

void
process_cancel_notices(void)
{
	if (self.notices & NOTICED_END)
		output_set_ending(0, FILE_EXITED | FILE_EXECUTED);
	if (self.notices & NOTICED_ABORT)
		fatal_retract();
	self.notices = 0;
}
