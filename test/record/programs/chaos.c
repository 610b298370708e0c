/*
 * Recursion and indirect calls in several threads, under a timer whose handler
 * does what the mode says. Prints how often finish() was called.
 */
#include <mtcc.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>

#include "modes.h"

enum { THREADS = 3, DEPTH = 9 };

static atomic_long ticks, finished;
static _Thread_local sigjmp_buf escape;
static _Thread_local volatile bool may_escape;
static void (*on_tick)(void);

static NOINLINE unsigned long
walk(unsigned long x, int depth)
{
	volatile char local[16];

	for (int i = 0; i < (x >> 62); i++)
		local[(x >> 8 * i) % sizeof(local)] =
		    cells[(x >> 16 * i) % sizeof(cells)];
	x = x * 6364136223846793005 + 1442695040888963;
	if (depth > 0)
		x += walk(x, depth - 1);
	return depth > 0 && (x >> 63) ? walk(x, depth / 2) : x;
}

static NOINLINE void
finish(void)
{
	finished++;
}

static void
handle(int number)
{
	long tick = ticks++;

	walk(tick, tick % DEPTH);
	finish();
	on_tick();
}

static void
mask_ticks(int how)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGALRM);
	pthread_sigmask(how, &set, NULL);
}

static void *
work(void *unused)
{
	sigsetjmp(escape, 1);
	may_escape = true;
	mask_ticks(SIG_UNBLOCK);
	for (unsigned long x = ticks; ticks < amount;)
		x = walk(x, DEPTH);
	mask_ticks(SIG_BLOCK);
	may_escape = false;
	finish();
	return NULL;
}

static void
run(void (*action)(void))
{
	pthread_t threads[THREADS];

	on_tick = action;
	mask_ticks(SIG_BLOCK);
	signal(SIGALRM, handle);
	setitimer(ITIMER_REAL, &(struct itimerval){{0, 137}, {0, 137}}, NULL);
	for (int i = 0; i < THREADS; i++)
		threads[i] = start_thread(work);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	printf("%ld\n", finished);
}

static void
mark_or_jump(void)
{
	mtcc_mark("tick");
	if (may_escape && ticks % 3 == 0)
		siglongjmp(escape, 1);
}

static void
toggle(void)
{
	if (ticks % 3 == 0)
		mtcc_pause();
	else
		mtcc_resume();
}

static void
end_in_time(void)
{
	if (ticks >= amount)
		abort();
}

static void
jumps(void)
{
	run(mark_or_jump);
}

static void
pauses(void)
{
	run(toggle);
}

static void
aborts(void)
{
	run(end_in_time);
}

MAIN_OF(MODE(jumps), MODE(pauses), MODE(aborts))
