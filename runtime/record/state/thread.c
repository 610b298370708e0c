#include "state/thread.h"

#include <errno.h>

THREAD_LOCAL struct abi_thread __mtcc_thread;
THREAD_LOCAL struct abi_heap __mtcc_heap;
THREAD_LOCAL struct self self;

static _Atomic(struct thread *) threads;

static bool
is_gone(int tid)
{
	return SYSCALL(SYS_tgkill, this_process.pid, tid, 0) == -ESRCH;
}

/*
 * The first thread may find its own structure: the dynamic linker clears its
 * variables after it has run ifunc resolvers, which may have been traced.
 */
struct thread *
thread_reuse(void)
{
	int own_tid = SYSCALL(SYS_gettid);

	if (!this_process.is_current)
		return NULL;
	for (struct thread *each = threads; each != NULL; each = each->next) {
		int tid = each->tid;

		if (tid == own_tid && tid == this_process.pid)
			return each;
		if (each->may_be_gone && (tid == own_tid || is_gone(tid)) &&
		    atomic_compare_exchange_strong(&each->tid, &tid, own_tid)) {
			each->may_be_gone = false;
			each->number = 0;
			return each;
		}
	}
	return NULL;
}

void
thread_add(struct thread *thread)
{
	thread->tid = SYSCALL(SYS_gettid);
	thread->next = threads;
	while (!atomic_compare_exchange_weak(&threads, &thread->next, thread))
		continue;
}

/*
 * The count can be stale: a child that exits or is killed does not lower it,
 * and a fork copies the count but not the children.
 */
bool
thread_has_clone(void)
{
	int child = self.only_clone;

	if (self.clones != 0 &&
	    (!this_process.is_current ||
		(child != 0 && SYSCALL(SYS_kill, child, 0) == -ESRCH)))
		self.clones = 0;
	return self.clones != 0;
}

bool
thread_is_shared(void)
{
	return self.is_stand_in || thread_has_clone() ||
	    (self.notices != 0 && process_is_vfork_child());
}

/* A thread that ended unnoticed may have lost its variables. */
static struct abi_thread *
variables_of(const struct thread *thread)
{
	struct abi_thread *abi = thread->abi;

	return abi == NULL || (thread != self.thread && is_gone(thread->tid)) ?
	    NULL :
	    abi;
}

uint8_t *
thread_cursor(const struct thread *thread)
{
	struct abi_thread *abi = variables_of(thread);

	return abi == NULL ? NULL :
			     __atomic_load_n(&abi->cursor, __ATOMIC_ACQUIRE);
}

void
threads_announce_change(void)
{
	recording.changes++;
	__mtcc_thread.limit = NULL;
	if (!this_process.is_current)
		return;
	for (struct thread *each = threads; each != NULL; each = each->next) {
		struct abi_thread *abi = variables_of(each);

		if (abi != NULL)
			__atomic_store_n(&abi->limit, NULL, __ATOMIC_SEQ_CST);
	}
}

void
threads_forget_parent(void)
{
	threads = NULL;
	self.thread->number = 0;
	thread_add(self.thread);
}
