/* Runs in which it is easy to be wrong about whether a trace is whole. */
#include <sys/stat.h>
#include <sys/syscall.h>

#include "modes.h"

/* It is not traced. */
void leave(int by_raw_call);

static WORKER(work);
static WORKER(child_work);

static void
leave_untraced(void)
{
	work(100);
	leave(amount != 0);
}

static void
become_daemon(void)
{
	REQUIRE(daemon(1, 0) == 0);
	usleep(amount);
	child_work(5);
}

static void
lose_child(void)
{
	pid_t child;

	REQUIRE((getuid() == 0 ? setuid(65534) : chmod(".", 0555)) == 0);
	if ((child = fork()) == 0) {
		child_work(5);
		_exit(0);
	}
	await_success(child);
}

static void *
work_a_while(void *unused)
{
	work(50000);
	return NULL;
}

static void
end_with_thread(void)
{
	pthread_join(start_thread(work_a_while), NULL);
}

static void
crash(void)
{
	work_a_while(NULL);
	abort();
}

static void
keep_working(void)
{
	alarm(60);
	work(LONG_RUN);
	dprintf(STDOUT_FILENO, "ready\n");
	for (;;) {
		work(amount);
		usleep(1000);
	}
}

MAIN_OF(MODE(leave_untraced), MODE(become_daemon), MODE(lose_child),
    MODE(end_with_thread), MODE(crash), MODE(keep_working))
