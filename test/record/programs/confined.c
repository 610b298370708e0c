/* Programs that limit what they themselves may do. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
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

MAIN_OF(MODE(fail_writes))
