/*
 * Replaces clone(), whose children end with no destructors. A child that runs
 * beside its parent thread, in the same memory and with the same thread-local
 * variables, would overwrite that thread's log, so neither is recorded until
 * the child ends.
 */
#include <sched.h>
#include <stdarg.h>

#include "base/text.h"
#include "file/output.h"
#include "log/stream.h"
#include "mttrace.h"
#include "process/process.h"
#include "process/slow_path.h"

int __clone(int (*)(void *), void *, int, void *, ...);

/* It is put at the top of the child's stack. */
struct child {
	_Alignas(16) int (*function)(void *);
	void *argument;
	bool shares_memory;
};

static int
run_child(void *argument)
{
	struct child *child = argument;
	int status = child->function(child->argument);

	if (child->shares_memory)
		self.clones--;
	else
		process_exit();
	return status;
}

static void
begin_gap(void *unused)
{
	static atomic_bool has_warned;

	(void)unused;
	process_start();
	if (!stream_make_room(stream_current(), __mtcc_thread.cursor))
		return;
	stream_begin_gap(
	    self.stream, self.stream->saved_end, MT_GAP_UNWRITABLE);
	output_set_state(FILE_LOST_EVENTS, 0);
	if (!atomic_exchange(&has_warned, true))
		print_warning(
		    "a thread is not recorded while a child of clone() shares its "
		    "thread-local variables; a thread from pthread_create() would be");
}

static void
begin_sharing(void)
{
	self.only_clone = 0;
	if (self.clones == 0)
		slow_path(begin_gap, NULL);
	self.clones++;
	thread_force_check();
}

static void
note_sharing_child(int tid)
{
	static THREAD_LOCAL bool has_had_several;

	has_had_several |= self.clones > 1;
	if (tid < 0)
		self.clones--;
	else if (!has_had_several)
		self.only_clone = tid;
}

INTERPOSE int
clone(int (*fn)(void *), void *child_stack, int flags, void *arg, ...)
{
	bool shares = flags & CLONE_VM;
	struct child *child =
	    (struct child *)((uintptr_t)child_stack & -_Alignof(struct child)) -
	    1;
	va_list rest;
	int tid;

	va_start(rest, arg);
	void *parent_tid = va_arg(rest, void *);
	void *storage = va_arg(rest, void *);
	void *child_tid = va_arg(rest, void *);

	va_end(rest);
	if (fn == NULL || child_stack == NULL || (flags & CLONE_SETTLS) ||
	    (shares && (flags & CLONE_VFORK)))
		return __clone(fn, child_stack, flags, arg, parent_tid, storage,
		    child_tid);
	*child = (struct child){fn, arg, shares};
	if (shares)
		begin_sharing();
	tid = __clone(
	    run_child, child, flags, child, parent_tid, storage, child_tid);
	if (shares)
		note_sharing_child(tid);
	return tid;
}
