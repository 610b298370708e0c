/* Programs that limit what they themselves may do. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <mtcc.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "modes.h"

enum { CALLS_MAX = 100 };

static WORKER(before);
static WORKER(after);

/* Gives one verdict on the listed system calls, and another on the rest. */
static void
filter_calls(const int *calls, int count, unsigned listed, unsigned others)
{
	struct sock_filter steps[CALLS_MAX + 3] = {
	    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0)};
	struct sock_fprog program = {count + 3, steps};

	for (int i = 0; i < count; i++)
		steps[i + 1] = (struct sock_filter)BPF_JUMP(
		    BPF_JMP | BPF_JEQ | BPF_K, calls[i], count - i, 0);
	steps[count + 1] = (struct sock_filter)BPF_STMT(BPF_RET, others);
	steps[count + 2] = (struct sock_filter)BPF_STMT(BPF_RET, listed);
	REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

static void
fail_writes(void)
{
	before(5);
	filter_calls((int[]){SYS_pwritev}, 1, SECCOMP_RET_ERRNO | ENOSPC,
	    SECCOMP_RET_ALLOW);
	errno = EDOM;
	after(LONG_RUN);
	KEEP_FRAME();
	REQUIRE(*(volatile int *)&errno == EDOM);
}

/* $ALLOWED has the numbers of the system calls. */
static void
allow_only_listed(void)
{
	int calls[CALLS_MAX], count = 0;

	for (char *at = getenv("ALLOWED"); *at != '\0'; count++)
		calls[count] = (int)strtol(at, &at, 10);
	filter_calls(calls, count, SECCOMP_RET_ALLOW, SECCOMP_RET_KILL_PROCESS);
}

static void *
work_in_thread(void *unused)
{
	after(LONG_RUN);
	return NULL;
}

static void
do_everything(void)
{
	pid_t child = fork();

	if (child == 0) {
		after(5);
		abort();
	}
	waitpid(child, NULL, 0);
	mtcc_pause();
	free(strdup("a block"));
	mtcc_resume();
	pthread_join(start_thread(work_in_thread), NULL);
	after(BUSY_RUN);
	KEEP_FRAME();
}

static void
confine_self(void)
{
	before(5);
	allow_only_listed();
	do_everything();
}

static void
inherit_filter(void)
{
	allow_only_listed();
	execl("./confined", "confined", "do_everything", NULL);
}

/* A helper, alive or not yet reaped, is a child that only __WALL finds. */
static void
fork_near_limit(void)
{
	struct rlimit limit = {2, 2};
	siginfo_t info;
	pid_t child;

	before(BUSY_RUN);
	REQUIRE(setrlimit(RLIMIT_NPROC, &limit) == 0);
	if ((child = fork()) == 0)
		_exit(0);
	waitpid(child, NULL, 0);
	after(BUSY_RUN);
	REQUIRE(waitid(P_ALL, 0, &info, WEXITED | WNOHANG | __WALL) == -1);
}

static void
use_much_stack(int number)
{
	static char other_stack[1 << 16];
	volatile char room[1 << 20];

	for (size_t i = sizeof(room); i > 0; i -= 1024)
		room[i - 1] = 1;
	if (number == SIGUSR1)
		raise(SIGUSR2);
	else
		REQUIRE(
		    sigaltstack(&(stack_t){other_stack, 0, sizeof(other_stack)},
			NULL) == 0);
	after(3);
	KEEP_FRAME();
}

/* With no alternate stack, SA_ONSTACK means the thread's own. */
static void
handle_on_stack(void)
{
	struct sigaction action = {
	    .sa_handler = use_much_stack, .sa_flags = SA_ONSTACK};

	sigaction(SIGUSR1, &action, NULL);
	sigaction(SIGUSR2, &action, NULL);
	raise(SIGUSR1);
	raise(SIGUSR1);
}

MAIN_OF(MODE(fail_writes), MODE(do_everything), MODE(confine_self),
    MODE(inherit_filter), MODE(fork_near_limit), MODE(handle_on_stack))
