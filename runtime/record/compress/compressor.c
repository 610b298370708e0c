#include "compress/compressor.h"

#include <errno.h>
#include <fcntl.h>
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
#include "state/recording.h"
#include "state/settings.h"

#define NAME "mtcc-compress"

#define CLONE_FLAGS \
	(CLONE_VM | CLONE_FILES | CLONE_UNTRACED | CLONE_CHILD_CLEARTID)

enum {
	STACK_SIZE = 64 * KIB,
	IDLE_NANOSECONDS = 200000000,
	/* About as long as it takes to be put to sleep and woken. */
	SPIN_TICKS = 50000,
	LINK_SIZE = 64
};

static struct {
	_Atomic int pid;	 /* Until it is reaped. */
	_Atomic int is_alive;	 /* The kernel clears this. */
	_Atomic int is_sleeping; /* A futex. */
	atomic_bool must_stop, is_impossible;
} compressor;

static struct {
	char stack[STACK_SIZE];
	_Alignas(64) struct packer packer;
} *memory;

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

static bool
isolate(void)
{
	/* Only a limit of 1 also prevents a core dump to a pipe. */
	struct rlimit no_core = {1, 1};

	if (SYSCALL(SYS_close_range, 0, ~0u, CLOSE_RANGE_UNSHARE) < 0)
		return false;
	SYSCALL(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
	SYSCALL(SYS_prctl, PR_SET_NAME, NAME);
	SYSCALL(SYS_chdir, "/");
	SYSCALL(SYS_prlimit64, 0, RLIMIT_CORE, &no_core);
	SYSCALL(
	    SYS_sched_setscheduler, 0, SCHED_BATCH, &(struct sched_param){0});
	return confine();
}

/* Returns false if no job came in time. */
static bool
await_job(void)
{
	struct timespec idle = {.tv_nsec = IDLE_NANOSECONDS};
	uint64_t start = arch_ticks();
	long result = 0;

	while (!jobs_are_waiting() && arch_ticks() - start < SPIN_TICKS)
		arch_pause();
	compressor.is_sleeping = true;
	if (!jobs_are_waiting() && !compressor.must_stop)
		result = SYSCALL(SYS_futex, &compressor.is_sleeping,
		    FUTEX_WAIT_PRIVATE, true, &idle);
	compressor.is_sleeping = false;
	return result == 0 || result == -EAGAIN;
}

/* It has the thread pointer of the thread that made it, and must not use it. */
static void
run(void)
{
	sys_block_signals();
	if (!isolate()) {
		compressor.is_impossible = true;
		return;
	}
	jobs_recover();
	while (!compressor.must_stop &&
	    (jobs_do_next(&memory->packer) || await_job()))
		continue;
}

static long
confinement(void)
{
	return SYSCALL(SYS_prctl, PR_GET_SECCOMP) << 1 |
	    SYSCALL(SYS_prctl, PR_GET_NO_NEW_PRIVS);
}

void
compressor_prepare(void)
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

	SYSCALL(SYS_readlinkat, AT_FDCWD, "/proc/thread-self/ns/pid", own,
	    LINK_SIZE - 1);
	SYSCALL(SYS_readlinkat, AT_FDCWD,
	    "/proc/thread-self/ns/pid_for_children", theirs, LINK_SIZE - 1);
	return own[0] != '\0' && text_equals(own, theirs);
}

/* A program that has confined itself may be killed for making a process. */
bool
compressor_is_possible(void)
{
	return !compressor.is_impossible && !settings.is_under_valgrind &&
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

	reap(atomic_exchange(&compressor.pid, 0));
	if (memory == NULL)
		memory = sys_map(sizeof(*memory));
	if (memory == NULL || !compressor_is_possible())
		return false;
	compressor.is_sleeping = compressor.must_stop = false;
	compressor.is_alive = true;
	pid = arch_clone(
	    CLONE_FLAGS, memory->stack + STACK_SIZE, run, &compressor.is_alive);
	if (pid > 0)
		compressor.pid = pid;
	else
		compressor.is_alive = false;
	return pid > 0;
}

static void
wake(void)
{
	if (compressor.is_sleeping &&
	    atomic_exchange(&compressor.is_sleeping, false))
		SYSCALL(
		    SYS_futex, &compressor.is_sleeping, FUTEX_WAKE_PRIVATE, 1);
}

void
compressor_wake(void)
{
	if (compressor.is_alive) {
		wake();
	} else if (!compressor.is_impossible) {
		recording_lock();
		if (!compressor.is_alive && !spawn())
			compressor.is_impossible = true;
		recording_unlock();
	}
}

/* It is also asked to stop, in case the program may no longer kill it. */
void
compressor_stop(void)
{
	int pid = atomic_exchange(&compressor.pid, 0);

	if (pid != 0 && compressor.is_alive) {
		compressor.must_stop = true;
		wake();
		SYSCALL(SYS_kill, pid, SIGKILL);
	}
	reap(pid);
}

void
compressor_forget_parent(void)
{
	compressor.pid = compressor.is_alive = 0;
	jobs_forget_parent();
}
