#include "compress/compressor.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/close_range.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/text.h"
#include "compress/jobs.h"
#include "process/process.h"
#include "state/settings.h"

#define NAME "mtcc-compress"

#define CLONE_FLAGS \
	(CLONE_VM | CLONE_FILES | CLONE_UNTRACED | CLONE_CHILD_CLEARTID)

enum {
	STACK_SIZE = 16 * PAGE,
	IDLE_NANOSECONDS = 200000000,
	/* About as long as it takes to be put to sleep and woken. */
	SPIN_TICKS = 50000,
	LINK_SIZE = 64
};

static struct {
	_Atomic int pid;	 /* Until it is reaped. */
	_Atomic int is_alive;	 /* The kernel clears this. */
	_Atomic int is_sleeping; /* A futex. */
	atomic_bool is_dismissed, is_impossible;
} assistant;

static struct codec codec;
static char *stack;
static long first_confinement;

/* In entry.S. */
long clone_call(uint64_t flags, void *stack, void (*task)(void), void *cleared);

/* The program may give up privileges, but this process would keep them. */
static bool
confine(void)
{
	static const struct sock_filter steps[] = {
	    BPF_STMT(
		BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
	    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 0, 4),
	    BPF_STMT(
		BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
	    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_futex, 1, 0),
	    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit, 0, 1),
	    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
	};
	struct sock_fprog filter = {
	    sizeof(steps) / sizeof(*steps), (struct sock_filter *)steps};

	return SYSCALL(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1) == 0 &&
	    SYSCALL(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
		SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter) == 0;
}

static bool
set_apart(void)
{
	/* The one limit that also stops a core dump to a pipe. */
	struct rlimit no_core = {1, 1};

	if (SYSCALL(SYS_close_range, 0, ~0u, CLOSE_RANGE_UNSHARE) < 0)
		return false;
	SYSCALL(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
	SYSCALL(SYS_prctl, PR_SET_NAME, NAME);
	SYSCALL(SYS_chdir, "/");
	SYSCALL(SYS_setrlimit, RLIMIT_CORE, &no_core);
	SYSCALL(
	    SYS_sched_setscheduler, 0, SCHED_BATCH, &(struct sched_param){0});
	return confine();
}

/* Returns false if none came. */
static bool
await_job(void)
{
	struct timespec idle = {.tv_nsec = IDLE_NANOSECONDS};
	uint64_t start = sys_ticks();
	long result = 0;

	while (!jobs_are_waiting() && sys_ticks() - start < SPIN_TICKS)
		__builtin_ia32_pause();
	assistant.is_sleeping = true;
	if (!jobs_are_waiting() && !assistant.is_dismissed)
		result = SYSCALL(SYS_futex, &assistant.is_sleeping,
		    FUTEX_WAIT_PRIVATE, true, &idle);
	assistant.is_sleeping = false;
	return result == 0 || result == -EAGAIN;
}

/* It has the thread pointer of the thread that made it, and must not use it. */
static void
assist(void)
{
	sys_block_signals();
	if (!set_apart()) {
		assistant.is_impossible = true;
		return;
	}
	jobs_recover();
	while (!assistant.is_dismissed && (jobs_do_next(&codec) || await_job()))
		continue;
}

static long
confinement(void)
{
	return SYSCALL(SYS_prctl, PR_GET_SECCOMP) << 1 |
	    SYSCALL(SYS_prctl, PR_GET_NO_NEW_PRIVS);
}

void
assistant_prepare(void)
{
	first_confinement = confinement();
}

static bool
has_other_core(void)
{
	uint64_t cores[sizeof(cpu_set_t) / sizeof(uint64_t)] = {0};
	int count = 0;

	if (SYSCALL(SYS_sched_getaffinity, 0, sizeof(cores), cores) < 0)
		return true;
	for (size_t i = 0; i < sizeof(cores) / sizeof(*cores); i++)
		count += __builtin_popcountll(cores[i]);
	return count > 1;
}

/* The first child in a new namespace would be its process 1. */
static bool
children_share_namespace(void)
{
	char own[LINK_SIZE] = {0}, theirs[LINK_SIZE] = {0};

	SYSCALL(SYS_readlink, "/proc/thread-self/ns/pid", own, LINK_SIZE - 1);
	SYSCALL(SYS_readlink, "/proc/thread-self/ns/pid_for_children", theirs,
	    LINK_SIZE - 1);
	return own[0] != '\0' && text_equals(own, theirs);
}

/* A program that has confined itself may be killed for making a process. */
bool
assistant_is_possible(void)
{
	return !assistant.is_impossible && !settings.is_under_valgrind &&
	    confinement() == first_confinement && has_other_core() &&
	    children_share_namespace();
}

static void
reap(int pid)
{
	while (
	    pid != 0 && SYSCALL(SYS_wait4, pid, NULL, __WCLONE, NULL) == -EINTR)
		continue;
}

static bool
spawn(void)
{
	long pid;

	reap(atomic_exchange(&assistant.pid, 0));
	if (stack == NULL)
		stack = sys_map(STACK_SIZE);
	if (stack == NULL || !assistant_is_possible() || !codec_reserve(&codec))
		return false;
	assistant.is_sleeping = assistant.is_dismissed = false;
	assistant.is_alive = true;
	pid = clone_call(
	    CLONE_FLAGS, stack + STACK_SIZE, assist, &assistant.is_alive);
	if (pid > 0)
		assistant.pid = pid;
	else
		assistant.is_alive = false;
	return pid > 0;
}

static void
rouse(void)
{
	if (assistant.is_sleeping &&
	    atomic_exchange(&assistant.is_sleeping, false))
		SYSCALL(
		    SYS_futex, &assistant.is_sleeping, FUTEX_WAKE_PRIVATE, 1);
}

void
assistant_wake(void)
{
	if (assistant.is_alive) {
		rouse();
	} else if (!assistant.is_impossible) {
		process_lock();
		if (!assistant.is_alive && !spawn())
			assistant.is_impossible = true;
		process_unlock();
	}
}

/* It is asked as well, since the program may no longer be allowed to kill it.
 */
void
assistant_dismiss(void)
{
	int pid = atomic_exchange(&assistant.pid, 0);

	if (pid != 0 && assistant.is_alive) {
		assistant.is_dismissed = true;
		rouse();
		SYSCALL(SYS_kill, pid, SIGKILL);
	}
	reap(pid);
}

void
assistant_forget_parent(void)
{
	assistant.pid = assistant.is_alive = 0;
	jobs_forget_parent();
}
