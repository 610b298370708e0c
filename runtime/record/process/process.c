#include "process/process.h"

#include <sys/mman.h>
#include <sys/param.h>

#include "compress/compressor.h"
#include "file/catalog.h"
#include "file/output.h"
#include "log/counters.h"
#include "process/fatal.h"
#include "process/sharing.h"
#include "state/settings.h"
#include "state/thread.h"

enum { FIRST_ARENA_SIZE = 512, ARENA_SIZE = 16 * PAGE, CACHE_LINE = 64 };

struct process process;
struct unforked unforked;

static bool is_loaded;

void
process_lock(void)
{
	sys_lock(&unforked.lock);
}

void
process_unlock(void)
{
	sys_unlock(&unforked.lock);
}

static struct {
	char *at;
	size_t left;
} arena;

void *
process_allocate(size_t size)
{
	size = roundup(size, CACHE_LINE);
	if (size > arena.left) {
		size_t more = MAX(size, ARENA_SIZE);

		arena.at = sys_map(more);
		arena.left = arena.at == NULL ? 0 : more;
		if (arena.at == NULL)
			return NULL;
	}
	arena.left -= size;
	arena.at += size;
	return arena.at - size;
}

void
process_load(void)
{
	static _Alignas(CACHE_LINE) char first_arena[FIRST_ARENA_SIZE];

	if (is_loaded)
		return;
	is_loaded = true;
	SYSCALL(SYS_madvise, &unforked, sizeof(unforked), MADV_WIPEONFORK);
	unforked.pid = SYSCALL(SYS_getpid);
	unforked.is_current = true;
	arena.at = first_arena;
	arena.left = sizeof(first_arena);
	settings_read();
	assistant_prepare();
	process.is_paused = settings.starts_paused;
}

bool
process_is_borrowed(void)
{
	return unforked.pid != 0 && unforked.pid != SYSCALL(SYS_getpid);
}

/* Another thread of the parent may have been anywhere in the recorder. */
static void
leave_parent(void)
{
	unforked.pid = SYSCALL(SYS_getpid);
	arena.left = 0;
	output_disown();
	assistant_forget_parent();
	threads_forget_parent();
	process.state = PROCESS_UNSTARTED;
	process.is_threaded = false;
}

static void
open_trace(bool is_forked)
{
	catalog_start();
	if (settings.is_off || !output_open(is_forked))
		process.state = PROCESS_STOPPED;
	else
		process.state = PROCESS_RECORDING;
}

void
process_start(void)
{
	bool is_forked;

	if (unforked.is_current && process.state != PROCESS_UNSTARTED &&
	    self.thread->number != 0)
		return;
	process_lock();
	process_load();
	if ((is_forked = !unforked.is_current))
		leave_parent();
	if (process.state == PROCESS_UNSTARTED) {
		open_trace(is_forked);
		fatal_watch();
	}
	if (is_forked)
		counters_move_to_child();
	unforked.is_current = true;
	if (self.thread->number == 0)
		thread_begin();
	process_unlock();
}

void
process_announce(void)
{
	process.changes++;
	threads_clear_limits();
}

bool
process_stop(void)
{
	if (atomic_exchange(&process.state, PROCESS_STOPPED) == PROCESS_STOPPED)
		return false;
	process_announce();
	return true;
}

static void
start(void *unused)
{
	(void)unused;
	process_start();
}

/* Frames that count go on with their pointers, and call no restart. */
void
process_forked(void)
{
	unforked.pid = SYSCALL(SYS_getpid);
	unforked.is_current = false;
	unforked.lock = unforked.signal_lock = 0;
	thread_force_check();
	if (self.thread != NULL && self.thread->counters != NULL)
		thread_shelter(start, NULL);
}

static bool
owns_trace(void)
{
	return unforked.is_current && output_header != NULL &&
	    !process_is_borrowed();
}

/* The last events get a checksum. Any later ones start another buffer. */
static void
flush(void *unused)
{
	(void)unused;
	if (settings.ring == 0)
		stream_flush(self.stream, __mtcc_thread.cursor);
	thread_force_check();
}

void
process_exit(void)
{
	if (!owns_trace())
		return;
	if (self.stream != NULL && !sharing_goes_on())
		thread_shelter(flush, NULL);
	output_note_time();
	output_set_state(FILE_EXITED, 0);
	assistant_dismiss();
}

EXPORT void
__mtcc_notice(enum abi_notice notice)
{
	thread_force_check();
	if (notice == NOTICE_SPAWN) {
		self.notices |= NOTICED_SPAWN;
	} else if (owns_trace()) {
		self.notices |= NOTICED_END;
		output_note_time();
		output_set_state(
		    notice == NOTICE_EXIT ? FILE_EXITED : FILE_EXECUTED, 0);
		assistant_dismiss();
	}
}

void
process_dismiss_notices(void)
{
	if (self.notices & NOTICED_END)
		output_set_state(0, FILE_EXITED | FILE_EXECUTED);
	if (self.notices & NOTICED_ABORT)
		fatal_retract();
	self.notices = 0;
}
