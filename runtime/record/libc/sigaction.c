/*
 * Replaces libc's functions that set how signals are handled. The kernel
 * is given the recorder's handlers, and the program is shown its own.
 */
#include <errno.h>
#include <signal.h>

#include "base/host.h"
#include "entry/interrupt.h"
#include "process/fatal.h"
#include "process/process.h"
#include "process/slow_path.h"

/* The flags that the kernel is not given as the program set them. */
#define MASKED_FLAGS (SA_SIGINFO | SA_RESETHAND)

int __sigaction(int, const struct sigaction *, struct sigaction *);

typedef void signal_handler(int, siginfo_t *, void *);

static struct disposition {
	/* The latest, other than SIG_DFL and SIG_IGN. */
	_Atomic(signal_handler *) handler;
	int flags;
} dispositions[NSIG];

static atomic_bool was_called;
static _Atomic uint64_t interrupting;

static int change(int, const struct sigaction *, struct sigaction *);

static void
reset(int number)
{
	struct sigaction action;

	change(number, NULL, &action);
	action.sa_handler = SIG_DFL;
	change(number, &action, NULL);
}

struct delivery {
	signal_handler *handler;
	int number;
	siginfo_t *info;
	void *context;
};

static void
deliver(void *argument)
{
	const struct delivery *delivery = argument;
	struct interrupted saved;

	interrupt_begin(&saved);
	delivery->handler(delivery->number, delivery->info, delivery->context);
	interrupt_end(&saved);
}

static void
on_signal(int number, siginfo_t *info, void *context)
{
	struct delivery delivery = {
	    dispositions[number].handler, number, info, context};

	if (!fatal_before_handler(number, info, context))
		return;
	if (dispositions[number].flags & SA_RESETHAND)
		reset(number);
	signal_stack_avoid(deliver, &delivery, context);
	fatal_after_handler(number, info);
}

static struct sigaction
for_kernel(int number, struct sigaction action)
{
	if (action.sa_handler == SIG_DFL && fatal_is_watched(number)) {
		action.sa_sigaction = fatal_handle;
		action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
	} else if (action.sa_handler != SIG_DFL &&
	    action.sa_handler != SIG_IGN) {
		dispositions[number].handler = action.sa_sigaction;
		action.sa_sigaction = on_signal;
		action.sa_flags =
		    (action.sa_flags & ~MASKED_FLAGS) | SA_SIGINFO;
	}
	return action;
}

static void
show_to_program(struct sigaction *action, signal_handler *handler, int flags)
{
	if (action->sa_sigaction == fatal_handle) {
		action->sa_handler = SIG_DFL;
		action->sa_flags = flags;
		if ((flags & ARCH_SA_RESTORER) == 0)
			action->sa_restorer = NULL;
	} else if (action->sa_sigaction == on_signal) {
		action->sa_sigaction = handler;
		action->sa_flags =
		    (action->sa_flags & ~MASKED_FLAGS) | (flags & MASKED_FLAGS);
	}
}

/* A child of vfork() has its own dispositions, but shares our table. */
static int
change_locked(int number, struct sigaction *new, struct sigaction *old)
{
	struct disposition *disposition = &dispositions[number];
	signal_handler *handler = disposition->handler;
	int flags = disposition->flags;

	if (new != NULL && !process_is_vfork_child()) {
		disposition->flags = new->sa_flags | ARCH_SA_RESTORER;
		*new = for_kernel(number, *new);
	}
	if (__sigaction(number, new, old) == -1)
		return -1;
	show_to_program(old, handler, flags);
	return 0;
}

static int
change(int number, const struct sigaction *new, struct sigaction *old)
{
	struct sigaction wanted, previous = {0};
	uint64_t mask;
	int result;

	if (number <= 0 || number >= NSIG)
		return __sigaction(number, new, old);
	if (new != NULL)
		wanted = *new;
	mask = sys_block_signals();
	if (!atomic_exchange(&was_called, true) && !process_is_vfork_child())
		fatal_watch();
	sys_lock(&this_process.signal_lock);
	result = change_locked(number, new == NULL ? NULL : &wanted, &previous);
	sys_unlock(&this_process.signal_lock);
	sys_restore_signals(mask);
	if (result == 0 && old != NULL)
		*old = previous;
	return result;
}

static sighandler_t
set_handler(int number, sighandler_t handler, int flags, bool masks_itself)
{
	struct sigaction new = {.sa_handler = handler, .sa_flags = flags}, old;

	if (handler == SIG_ERR || number <= 0 || number >= NSIG) {
		errno = EINVAL;
		return SIG_ERR;
	}
	if (masks_itself)
		new.sa_mask.__val[0] = signal_bit(number);
	return change(number, &new, &old) == -1 ? SIG_ERR : old.sa_handler;
}

static sighandler_t
set_as_bsd(int number, sighandler_t handler)
{
	bool interrupts =
	    number > 0 && number < NSIG && (interrupting & signal_bit(number));

	return set_handler(number, handler, interrupts ? 0 : SA_RESTART, true);
}

static sighandler_t
set_as_system_v(int number, sighandler_t handler)
{
	return set_handler(
	    number, handler, SA_RESETHAND | SA_NODEFER | SA_INTERRUPT, false);
}

static sighandler_t
set_or_hold(int number, sighandler_t handler)
{
	struct sigaction old;
	uint64_t set, held = 0;

	if (handler != SIG_HOLD)
		old.sa_handler = set_handler(number, handler, 0, false);
	else if (change(number, NULL, &old) == -1)
		return SIG_ERR;
	if (old.sa_handler == SIG_ERR)
		return SIG_ERR;
	set = signal_bit(number);
	SYSCALL(SYS_rt_sigprocmask,
	    handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &set, &held,
	    sizeof(set));
	return held & set ? SIG_HOLD : old.sa_handler;
}

static int
set_interrupting(int number, int interrupts)
{
	struct sigaction action;

	if (change(number, NULL, &action) == -1)
		return -1;
	if (interrupts) {
		interrupting |= signal_bit(number);
		action.sa_flags &= ~SA_RESTART;
	} else {
		interrupting &= ~signal_bit(number);
		action.sa_flags |= SA_RESTART;
	}
	return change(number, &action, NULL);
}

static int
change_stack(const stack_t *new, stack_t *old)
{
	long result = SYSCALL(SYS_sigaltstack, new, old);

	if (result < 0) {
		errno = -result;
		return -1;
	}
	if (old != NULL && signal_stack_is_ours(old->ss_sp))
		*old = (stack_t){.ss_flags = SS_DISABLE};
	if (new != NULL)
		signal_stack_install();
	return 0;
}

/* NOLINTBEGIN(readability-redundant-declaration) */
INTERPOSE_WITH(change)
int sigaction(int, const struct sigaction *, struct sigaction *);
INTERPOSE_WITH(set_as_bsd) sighandler_t signal(int, sighandler_t);
INTERPOSE_WITH(set_as_bsd) sighandler_t bsd_signal(int, sighandler_t);
INTERPOSE_WITH(set_as_bsd) sighandler_t ssignal(int, sighandler_t);
INTERPOSE_WITH(set_as_system_v) sighandler_t sysv_signal(int, sighandler_t);
INTERPOSE_WITH(set_as_system_v) sighandler_t __sysv_signal(int, sighandler_t);
INTERPOSE_WITH(set_or_hold) sighandler_t sigset(int, sighandler_t);
INTERPOSE_WITH(set_interrupting) int siginterrupt(int, int);
INTERPOSE_WITH(change_stack) int sigaltstack(const stack_t *, stack_t *);
/* NOLINTEND(readability-redundant-declaration) */

/* libc comes first if the runtime was loaded for a library's sake. */
bool
host_sees_handlers(void)
{
	__typeof__(sigaction) *volatile bound = sigaction;

	return was_called || bound == change;
}
