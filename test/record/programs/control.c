/* Runs that the MTCC_ variables and <mtcc.h> are tried on. */
#include <mtcc.h>
#include <semaphore.h>

#include "modes.h"

static WORKER(seen);
static WORKER(unseen);
static WORKER(last_work);

static sem_t may_go, has_gone;
static int *volatile nowhere;

static void
work(void)
{
	seen(amount);
	printf("%d\n", getpid());
}

static void
wander(void)
{
	REQUIRE(chdir("/") == 0);
	seen(LONG_RUN);
	if (fork() == 0)
		seen(5);
	wait(NULL);
}

static void
linger(void)
{
	seen(1);
	puts("started");
	fflush(stdout);
	getchar();
	seen(amount);
}

static void
pause_once(void)
{
	seen(3);
	mtcc_pause();
	unseen(LONG_RUN);
	mtcc_mark("unheard");
	mtcc_resume();
	mtcc_mark("resumed");
	seen(4);
	KEEP_FRAME();
}

static void *
follow(void *unused)
{
	seen(1);
	sem_post(&has_gone);
	sem_wait(&may_go);
	unseen(LONG_RUN);
	sem_post(&has_gone);
	sem_wait(&may_go);
	seen(2);
	return NULL;
}

static void
pause_other(void)
{
	pthread_t thread = start_thread(follow);

	sem_wait(&has_gone);
	mtcc_pause();
	sem_post(&may_go);
	sem_wait(&has_gone);
	mtcc_resume();
	sem_post(&may_go);
	pthread_join(thread, NULL);
}

static NOINLINE void
inner(void)
{
	seen(amount);
	last_work(100);
	*nowhere = 1;
}

static void
crash_late(void)
{
	inner();
	KEEP_FRAME();
}

MAIN_OF(MODE(work), MODE(wander), MODE(linger), MODE(pause_once),
    MODE(pause_other), MODE(crash_late))
