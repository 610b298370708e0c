#include "helper/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/close_range.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>

#include "base/text.h"
#include "state/settings.h"

#define CLONE_FLAGS \
	(CLONE_VM | CLONE_FILES | CLONE_UNTRACED | CLONE_CHILD_CLEARTID)

enum { STACK_SIZE = 64 * KIB, LINK_SIZE = 64, SPARE_PROCESSES = 256 };

static long first_confinement;

/* The program may give up privileges, but this process would keep them. */
static bool
confine(void)
{
	static const struct sock_filter steps[] = {
	    BPF_STMT(
		BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
	    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ARCH_AUDIT, 0, 4),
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

bool
helper_isolate(struct helper *helper)
{
	/* Only a limit of 1 also prevents a core dump to a pipe. */
	struct rlimit no_core = {1, 1};

	sys_block_signals();
	if (SYSCALL(SYS_close_range, 0, ~0u, CLOSE_RANGE_UNSHARE) < 0) {
		helper->is_impossible = true;
		return false;
	}
	if (helper->dies_with_thread)
		SYSCALL(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
	SYSCALL(SYS_prctl, PR_SET_NAME, helper->name);
	SYSCALL(SYS_chdir, "/");
	SYSCALL(SYS_prlimit64, 0, RLIMIT_CORE, &no_core);
	SYSCALL(
	    SYS_sched_setscheduler, 0, SCHED_BATCH, &(struct sched_param){0});
	helper->is_impossible = !confine();
	return !helper->is_impossible;
}

bool
helper_sleep(
    struct helper *helper, bool (*has_work)(void), uint64_t nanoseconds)
{
	bool is_in_time = true;

	helper->is_sleeping = true;
	if (!has_work() && !helper->must_stop)
		is_in_time = sys_wait(&helper->is_sleeping, true, nanoseconds);
	helper->is_sleeping = false;
	return is_in_time;
}

static long
confinement(void)
{
	return SYSCALL(SYS_prctl, PR_GET_SECCOMP) << 1 |
	    SYSCALL(SYS_prctl, PR_GET_NO_NEW_PRIVS);
}

void
helpers_prepare(void)
{
	first_confinement = confinement();
}

/* The first child in a new namespace would be its process 1. */
static bool
children_share_namespace(void)
{
	char own[LINK_SIZE] = {0}, theirs[LINK_SIZE] = {0};

	SYSCALL(SYS_readlinkat, AT_FDCWD, "/proc/thread-self/ns/pid", own,
	    LINK_SIZE - 1);
	SYSCALL(SYS_readlinkat, AT_FDCWD,
	    "/proc/thread-self/ns/pid_for_children", theirs, LINK_SIZE - 1);
	return own[0] != '\0' && text_equals(own, theirs);
}

/* The user's count of processes is not known, but is at most the machine's. */
bool
helpers_are_in_the_way(void)
{
	struct rlimit limit = {0};
	struct sysinfo machine = {0};

	SYSCALL(SYS_prlimit64, 0, RLIMIT_NPROC, NULL, &limit);
	SYSCALL(SYS_sysinfo, &machine);
	return limit.rlim_cur < (uint64_t)machine.procs + SPARE_PROCESSES;
}

/* A program that has confined itself may be killed for making a process. */
bool
helpers_are_possible(void)
{
	return !settings.is_under_valgrind &&
	    confinement() == first_confinement && !helpers_are_in_the_way() &&
	    children_share_namespace();
}

static void
reap(int pid)
{
	while (
	    pid != 0 && SYSCALL(SYS_wait4, pid, NULL, __WCLONE, NULL) == -EINTR)
		continue;
}

bool
helper_start(struct helper *helper)
{
	long pid;

	reap(atomic_exchange(&helper->pid, 0));
	if (helper->is_impossible || !helpers_are_possible() ||
	    (helper->stack == NULL &&
		(helper->stack = sys_map(STACK_SIZE)) == NULL))
		return false;
	helper->is_sleeping = helper->must_stop = false;
	helper->is_alive = true;
	pid = arch_clone(CLONE_FLAGS, helper->stack + STACK_SIZE, helper->run,
	    &helper->is_alive);
	if (pid > 0)
		helper->pid = pid;
	else
		helper->is_alive = false;
	return pid > 0;
}

void
helper_wake(struct helper *helper)
{
	if (helper->is_sleeping && atomic_exchange(&helper->is_sleeping, false))
		sys_wake(&helper->is_sleeping);
}

/* It is also asked to stop, in case the program may no longer kill it. */
void
helper_stop(struct helper *helper)
{
	int pid = atomic_exchange(&helper->pid, 0);

	if (pid != 0 && helper->is_alive) {
		helper->must_stop = true;
		helper_wake(helper);
		SYSCALL(SYS_kill, pid, SIGKILL);
	}
	reap(pid);
}

void
helper_forget_parent(struct helper *helper)
{
	helper->pid = helper->is_alive = 0;
}
