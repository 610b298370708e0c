#include "process/fatal.h"

#include <errno.h>

#include "base/host.h"
#include "file/mapping.h"
#include "file/output.h"
#include "log/stream.h"
#include "process/ending.h"
#include "state/recording.h"
#include "state/thread.h"

struct kernel_action {
	void *handler;
	uint64_t flags;
	const void *restorer;
	uint64_t mask;
};

struct death {
	int signal;
	bool has_address;
	uint32_t stream;
	uint64_t address;
};

/* A handler of faults often ends by raising the signal again. */
static THREAD_LOCAL struct death handled_fault;

static bool
is_fault(int number)
{
	return number == SIGSEGV || number == SIGBUS || number == SIGILL ||
	    number == SIGFPE;
}

static bool
ends_process(int number)
{
	uint64_t others = signal_bit(SIGKILL) | signal_bit(SIGSTOP) |
	    signal_bit(SIGTSTP) | signal_bit(SIGTTIN) | signal_bit(SIGTTOU) |
	    signal_bit(SIGCONT) | signal_bit(SIGCHLD) | signal_bit(SIGURG) |
	    signal_bit(SIGWINCH);
	bool is_of_libc = number == __SIGRTMIN || number == __SIGRTMIN + 1;

	return !is_of_libc && (others & signal_bit(number)) == 0;
}

/*
 * A program whose sigaction() is not ours would see the handler, so it gets
 * one only for a crash. Process 1 gets none: it ignores unhandled signals.
 */
bool
fatal_is_watched(int number)
{
	bool is_crash = is_fault(number) || number == SIGABRT;

	return output_header != NULL && ends_process(number) &&
	    this_process.pid != 1 && (is_crash || host_sees_handlers());
}

static long
change_action(
    int number, const struct kernel_action *new, struct kernel_action *old)
{
	return SYSCALL(SYS_rt_sigaction, number, new, old, sizeof(new->mask));
}

void
fatal_watch(void)
{
	struct kernel_action action = {fatal_handle,
	    SA_SIGINFO | SA_ONSTACK | SA_RESTART | ARCH_SA_RESTORER,
	    arch_signal_return, 0};

	sys_lock(&this_process.signal_lock);
	for (int number = 1; number < NSIG; number++) {
		struct kernel_action old = {0};

		if (fatal_is_watched(number) &&
		    change_action(number, NULL, &old) == 0 &&
		    old.handler == SIG_DFL) {
			action.mask = old.mask;
			change_action(number, &action, NULL);
		}
	}
	sys_unlock(&this_process.signal_lock);
}

static bool
is_raised(const siginfo_t *info)
{
	return info->si_code <= 0 && info->si_pid == this_process.pid;
}

static struct death
death_by(int number, const siginfo_t *info)
{
	if (number == handled_fault.signal && is_raised(info))
		return handled_fault;
	return (struct death){
	    .signal = number,
	    .has_address = is_fault(number) && info->si_code > 0,
	    .stream = self.stream == NULL || self.stream->sequence == 0 ?
		0 :
		self.stream->id,
	    .address = (uintptr_t)info->si_addr,
	};
}

/* Only the first signal is noted. */
static bool
note_in(struct file_header *header, struct death death)
{
	uint32_t none = 0;

	if (header == NULL ||
	    !__atomic_compare_exchange_n(&header->signal, &none, death.signal,
		false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		return false;
	header->signal_stream = death.stream;
	header->signal_thread = self.thread == NULL ? 0 : self.thread->number;
	header->fault_address = death.has_address ? death.address : 0;
	return true;
}

static void
note(struct death death)
{
	bool is_first = false;

	if (!this_process.is_current || process_is_vfork_child())
		return;
	for (int output = 0; output < OUTPUT_COUNT; output++)
		is_first |= note_in(output_headers[output], death);
	if (!is_first)
		return;
	if (self.stream != NULL)
		stream_commit(self.stream, __mtcc_thread.cursor);
	output_set_ending(0, FILE_EXITED | FILE_EXECUTED);
	ending_note(death.has_address ? FILE_FAULTED : 0);
}

/* Someone has cut the trace short, or its file system has failed. */
static bool
survive_truncation(int number, const siginfo_t *info)
{
	if (number != SIGBUS || info->si_code <= 0 ||
	    !mappings_drop(info->si_addr))
		return false;
	output_fail(-ESTALE);
	return true;
}

static void
send_again(int number, const siginfo_t *info)
{
	long pid = SYSCALL(SYS_getpid), tid = SYSCALL(SYS_gettid);

	if ((!ARCH_CAN_QUEUE_FAULTS && is_fault(number)) ||
	    SYSCALL(SYS_rt_tgsigqueueinfo, pid, tid, number, info) < 0)
		SYSCALL(SYS_tgkill, pid, tid, number);
}

/* The same signal is delivered again as soon as this returns. */
void
fatal_handle(int number, siginfo_t *info, void *context)
{
	ucontext_t *interrupted = context;
	struct kernel_action by_default = {0};

	if (survive_truncation(number, info))
		return;
	sys_block_signals();
	if (self.notices & NOTICED_ABORT)
		fatal_retract();
	note(death_by(number, info));
	change_action(number, &by_default, NULL);
	interrupted->uc_sigmask.__val[0] &= ~signal_bit(number);
	send_again(number, info);
}

bool
fatal_before_handler(int number, const siginfo_t *info, ucontext_t *interrupted)
{
	if (survive_truncation(number, info))
		return false;
	if (self.is_on_slow_path) {
		interrupted->uc_sigmask.__val[0] |= signal_bit(number);
		sys_block_signals();
		send_again(number, info);
		return false;
	}
	if (is_fault(number) && info->si_code > 0)
		handled_fault = death_by(number, info);
	return true;
}

void
fatal_after_handler(int number, const siginfo_t *info)
{
	if (number != SIGABRT || !is_raised(info))
		return;
	note(death_by(number, info));
	self.notices |= NOTICED_ABORT;
	thread_force_check();
}

void
fatal_retract(void)
{
	for (int output = 0; output < OUTPUT_COUNT; output++) {
		struct file_header *header = output_headers[output];

		if (this_process.is_current && header != NULL &&
		    header->signal == SIGABRT)
			header->signal = 0;
	}
}
