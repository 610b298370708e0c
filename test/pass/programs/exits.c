/* Leaves two functions that can be inlined, in the way that argv[1] names. */
#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static const char *way;
static sigjmp_buf landing;
static sem_t blocked;
static ucontext_t caller, coroutine;
static char stack[1 << 17];

static int
is(const char *name)
{
	return strcmp(way, name) == 0;
}

static void
jump(int signal)
{
	siglongjmp(landing, signal);
}

static void
net_inner(void)
{
	if (is("longjmp"))
		jump(1);
	if (is("signal"))
		raise(SIGUSR1);
	if (is("exit"))
		exit(0);
	if (is("_exit"))
		_exit(0);
	if (is("errx"))
		errx(0, "leaving");
	if (is("thread-exit"))
		pthread_exit(NULL);
	if (is("coroutine"))
		swapcontext(&coroutine, &caller);
	if (is("thread-cancel") || is("thread-blocked")) {
		sem_post(&blocked);
		pause();
	}
}

static void
net_outer(void)
{
	net_inner();
}

static void
ignore(void *unused)
{
	(void)unused;
}

static void *
run_thread(void *unused)
{
	pthread_cleanup_push(ignore, unused);
	net_outer();
	pthread_cleanup_pop(0);
	return NULL;
}

static void
use_thread(void)
{
	pthread_t thread;

	sem_init(&blocked, 0, 0);
	pthread_create(&thread, NULL, run_thread, NULL);
	if (!is("thread-exit"))
		sem_wait(&blocked);
	if (is("thread-cancel"))
		pthread_cancel(thread);
	if (!is("thread-blocked"))
		pthread_join(thread, NULL);
}

static void
net_resume(void)
{
	swapcontext(&caller, &coroutine);
}

static void
use_coroutine(void)
{
	getcontext(&coroutine);
	coroutine.uc_stack =
	    (stack_t){.ss_sp = stack, .ss_size = sizeof(stack)};
	coroutine.uc_link = &caller;
	makecontext(&coroutine, net_outer, 0);
	net_resume();
	net_resume();
}

static void
use_vfork(void)
{
	if (vfork() == 0) /* NOLINT(bugprone-unsafe-functions) */
		_exit(0);
	wait(NULL);
}

static void
net_top(void)
{
	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof(stack)}, NULL);
	sigaction(SIGUSR1,
	    &(struct sigaction){.sa_handler = jump, .sa_flags = SA_ONSTACK},
	    NULL);
	if (strncmp(way, "thread-", strlen("thread-")) == 0)
		use_thread();
	else if (is("coroutine"))
		use_coroutine();
	else if (is("vfork"))
		use_vfork();
	else if (sigsetjmp(landing, 1) == 0)
		net_outer();
	puts("after");
}

int
main(int argc, char **argv)
{
	way = argv[argc - 1];
	net_top();
	return 0;
}
