#include "state/thread.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>

#include "arch/x86_64.h"
#include "base/host.h"
#include "file/output.h"
#include "mttrace.h"
#include "process/process.h"
#include "process/sharing.h"

/* The program's own handlers run on the signal stack if they ask for one. */
enum { SIGNAL_STACK_SIZE = 64 * PAGE, SHELTER_SIZE = 16 * PAGE };

struct thread_memory {
	char guard[PAGE];
	char signal_stack[SIGNAL_STACK_SIZE];
	char shelter[SHELTER_SIZE - PAGE / 4];
	_Alignas(64) struct thread thread;
	struct stream first_stream;
};

THREAD_LOCAL struct abi_thread __mtcc_thread;
THREAD_LOCAL struct self self;

static _Atomic(struct thread *) threads;
static uint32_t thread_count;

/* In entry.S. */
void shelter_call(
    void *argument, void (*task)(void *), void *stack, bool has_xsave);

static struct thread_memory *
memory_of(struct thread *thread)
{
	return (
	    void *)((char *)thread - offsetof(struct thread_memory, thread));
}

static bool
is_gone(int tid)
{
	return SYSCALL(SYS_tgkill, unforked.pid, tid, 0) == -ESRCH;
}

/*
 * The dynamic linker clears the first thread's variables after it has run the
 * resolvers of indirect functions, which may have been traced.
 */
static struct thread *
find_reusable(int own_tid)
{
	if (!unforked.is_current)
		return NULL;
	for (struct thread *each = threads; each != NULL; each = each->next) {
		int tid = each->tid;

		if (tid == own_tid && tid == unforked.pid)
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

static struct thread *
claim(void)
{
	int tid = SYSCALL(SYS_gettid);
	struct thread *thread = find_reusable(tid);
	struct thread_memory *memory;

	if (thread != NULL)
		return thread;
	if ((memory = sys_map(sizeof(*memory))) == NULL)
		return NULL;
	SYSCALL(SYS_mprotect, memory->guard, PAGE, PROT_NONE);
	thread = &memory->thread;
	thread->tid = tid;
	thread->streams = &memory->first_stream;
	thread->next = threads;
	while (!atomic_compare_exchange_weak(&threads, &thread->next, thread))
		continue;
	return thread;
}

void
thread_shelter(void (*task)(void *), void *argument)
{
	/* A fault in a mapping of the trace must be heard, or it would kill. */
	uint64_t mask = sys_hold_signals(~signal_bit(SIGBUS));

	self.is_sheltered = true;
	if (self.thread == NULL)
		self.thread = claim();
	if (self.thread != NULL)
		shelter_call(argument, task, self.thread, cpu_has_xsave());
	else if (unforked.is_current)
		output_fail(-ENOMEM);
	self.is_sheltered = false;
	sys_restore_signals(mask);
}

bool
thread_owns_signal_stack(const void *address)
{
	return self.thread != NULL &&
	    address == memory_of(self.thread)->signal_stack;
}

/* Without one, no handler could say that the stack overflowed. */
void
thread_give_signal_stack(void)
{
	stack_t stack = {0};

	if (self.thread == NULL || process.state != PROCESS_RECORDING ||
	    !host_sees_handlers() ||
	    SYSCALL(SYS_sigaltstack, NULL, &stack) < 0 ||
	    (stack.ss_flags & SS_DISABLE) == 0)
		return;
	stack = (stack_t){.ss_sp = memory_of(self.thread)->signal_stack,
	    .ss_size = SIGNAL_STACK_SIZE};
	SYSCALL(SYS_sigaltstack, &stack, NULL);
}

bool
thread_is_shared(void)
{
	return sharing_goes_on() ||
	    (self.notices != 0 && process_is_borrowed());
}

void
thread_begin(void)
{
	struct thread *thread = self.thread;

	thread->number = ++thread_count;
	thread->abi = &__mtcc_thread;
	thread->may_be_gone = !host_watch_thread();
	thread_give_signal_stack();
	if (output_header != NULL)
		output_header->threads = thread_count;
	if (thread_count == 2) {
		process.is_threaded = true;
		process_announce();
	}
}

/* Traced code may still run, such as the program's own free(). */
static void
end(void *unused)
{
	(void)unused;
	if (self.stream != NULL)
		stream_leave(self.stream, __mtcc_thread.cursor, MT_NORETURN);
	for (struct stream *each = self.thread->streams; each != NULL;
	    each = each->next)
		stream_flush(each, NULL);
	thread_force_check();
	self.thread->abi = NULL;
	self.thread->may_be_gone = true;
}

void
thread_end(void)
{
	if (unforked.is_current && self.thread != NULL && !sharing_goes_on())
		thread_shelter(end, NULL);
}

void
threads_clear_limits(void)
{
	__mtcc_thread.limit = NULL;
	if (!unforked.is_current)
		return;
	for (struct thread *each = threads; each != NULL; each = each->next) {
		struct abi_thread *abi = each->abi;

		/* The variables of one that ended unseen may have been freed.
		 */
		if (each != self.thread && abi != NULL && !is_gone(each->tid))
			__atomic_store_n(&abi->limit, NULL, __ATOMIC_SEQ_CST);
	}
}

void
threads_forget_parent(void)
{
	struct thread *thread = self.thread;

	thread->tid = SYSCALL(SYS_gettid);
	thread->number = thread_count = 0;
	thread->next = NULL;
	threads = thread;
	for (struct stream *each = thread->streams; each != NULL;
	    each = each->next)
		stream_forget_parent(each);
}
