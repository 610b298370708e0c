#include "process/slow_path.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/mman.h>

#include "base/host.h"
#include "file/output.h"
#include "log/stream.h"
#include "pack.h"

/* SS_AUTODISARM, which glibc does not define. */
#define AUTODISARM INT_MIN

enum { SIGNAL_STACK_SIZE = 256 * KIB, PRIVATE_STACK_SIZE = 63 * KIB };

/* The stack's top shares a page with the structures, to save a page fault. */
struct thread_memory {
	char guard[ARCH_PAGE_MAX];
	char signal_stack[SIGNAL_STACK_SIZE];
	char private_stack[PRIVATE_STACK_SIZE];
	_Alignas(64) struct thread thread;
	struct stream first_stream;
	_Alignas(64) struct packer packer;
	struct packed packed;
};

static struct thread *
new_thread(void)
{
	struct thread_memory *memory = sys_map(sizeof(*memory));

	if (memory == NULL)
		return NULL;
	SYSCALL(SYS_mprotect, memory->guard, sizeof(memory->guard), PROT_NONE);
	memory->thread.streams = &memory->first_stream;
	memory->thread.packer = &memory->packer;
	memory->thread.packed = &memory->packed;
	thread_add(&memory->thread);
	return &memory->thread;
}

void
slow_path(void (*task)(void *), void *argument)
{
	/* A truncated trace raises SIGBUS, which would kill if blocked. */
	uint64_t mask = sys_hold_signals(~signal_bit(SIGBUS));

	self.is_on_slow_path = true;
	if (self.thread == NULL && (self.thread = thread_reuse()) == NULL)
		self.thread = new_thread();
	if (self.thread != NULL)
		arch_call_preserving(task, argument, self.thread);
	else if (this_process.is_current)
		output_fail(-ENOMEM);
	self.is_on_slow_path = false;
	sys_restore_signals(mask);
}

static char *
signal_stack(void)
{
	return (char *)self.thread - PRIVATE_STACK_SIZE - SIGNAL_STACK_SIZE;
}

void
signal_stack_install(void)
{
	stack_t stack = {0};

	if (self.thread == NULL || self.is_signal_stack_busy ||
	    recording.state != RECORDING_STARTED || !host_sees_handlers() ||
	    SYSCALL(SYS_sigaltstack, NULL, &stack) < 0 ||
	    (stack.ss_flags & SS_DISABLE) == 0)
		return;
	stack = (stack_t){signal_stack(), AUTODISARM, SIGNAL_STACK_SIZE};
	if (SYSCALL(SYS_sigaltstack, &stack, NULL) == 0)
		return;
	/* Emulators refuse the flag. */
	stack.ss_flags = 0;
	SYSCALL(SYS_sigaltstack, &stack, NULL);
}

static bool
is_in_signal_stack(uintptr_t address)
{
	return address - (uintptr_t)signal_stack() < SIGNAL_STACK_SIZE;
}

/*
 * The kernel has unset our stack until the handler returns, so no other signal
 * can overwrite this one's frame, and the handler may set a stack of its own.
 */
void
signal_stack_avoid(
    void (*task)(void *), void *argument, const ucontext_t *interrupted)
{
	uintptr_t stack = arch_free_stack(interrupted);

	if (!signal_stack_is_ours(interrupted->uc_stack.ss_sp) ||
	    (interrupted->uc_stack.ss_flags & AUTODISARM) == 0 ||
	    !is_in_signal_stack((uintptr_t)__builtin_frame_address(0))) {
		task(argument);
		return;
	}
	self.is_signal_stack_busy = true;
	arch_call_preserving(task, argument, (void *)(stack & -(uintptr_t)64));
	self.is_signal_stack_busy = false;
}

bool
signal_stack_is_ours(const void *address)
{
	return self.thread != NULL && address == signal_stack();
}
