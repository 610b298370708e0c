/*
 * usage: wander [threads|signals|fork|crash]
 *
 * A seeded walk that keeps changing its call stack, in every way that a reader
 * which starts in the middle has to find out about.
 */
#include <mtcc.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define APART static __attribute__((noinline))

#ifndef COROUTINES
#define COROUTINES 0
#endif

enum { CELLS = 1024, SHORT_THREADS = 40 };

static _Thread_local unsigned state = 1;
static _Thread_local jmp_buf escape;
static volatile int cells[CELLS];
static ucontext_t contexts[2];
static int switches;

static unsigned
next(void)
{
	state = state * 1103515245 + 12345;
	return state >> 16;
}

APART int
leaf(unsigned turns)
{
	while (turns-- != 0)
		cells[next() % CELLS] += 1;
	return cells[0];
}

APART int
dispatch(unsigned turns)
{
	static void *const labels[] = {&&add, &&call, &&clear};

add:
	cells[1] += 1;
	if (turns-- == 0)
		return cells[1];
	goto *labels[next() % 3];
call:
	leaf(2);
	goto *labels[next() % 3];
clear:
	cells[next() % CELLS] = 0;
	goto *labels[next() % 2];
}

APART int odd(unsigned turns);

APART int
even(unsigned turns)
{
	if (turns == 0 || leaf(1) < 0)
		return 0;
	__attribute__((musttail)) return odd(turns - 1);
}

APART int
odd(unsigned turns)
{
	cells[2] += 1;
	__attribute__((musttail)) return even(turns);
}

APART int
prepare_then_dispatch(unsigned turns)
{
	for (unsigned i = 0; i < turns; i++)
		leaf(3);
	__attribute__((musttail)) return dispatch(turns);
}

APART int
compare(const void *a, const void *b)
{
	leaf(40);
	return *(const int *)a - *(const int *)b;
}

APART void
descend(unsigned depth, unsigned turns)
{
	volatile int local[4] = {0};

	if (depth != 0) {
		descend(depth - 1, turns);
	} else if (leaf(turns), next() % 2 != 0) {
		longjmp(escape, 1);
	}
	local[next() % 4] = 1;
}

APART void
sort_some(void)
{
	int numbers[64];

	for (int i = 0; i < 64; i++)
		numbers[i] = (int)next();
	qsort(numbers, 64, sizeof(*numbers), compare);
}

APART void
step(unsigned choice, unsigned turns)
{
	if (choice == 0)
		leaf(turns);
	else if (choice == 1)
		even(turns);
	else if (choice == 2)
		prepare_then_dispatch(turns);
	else if (choice == 3)
		sort_some();
	else if (setjmp(escape) == 0)
		descend(next() % 400, turns);
	mtcc_mark("step");
}

static void *
walk(void *steps)
{
	for (size_t i = 0; i < (size_t)steps; i++) {
		step(i % 5, 1000 + next() % 8000);
		if (switches && COROUTINES)
			swapcontext(&contexts[1], &contexts[0]);
	}
	return NULL;
}

static void
run_threads(void)
{
	pthread_t first, second;

	pthread_create(&first, NULL, walk, (void *)10);
	for (int i = 0; i < SHORT_THREADS; i++) {
		pthread_create(&second, NULL, walk, (void *)1);
		pthread_join(second, NULL);
	}
	pthread_join(first, NULL);
}

static void
handle(int signal)
{
	leaf(signal * 200);
}

static void
walk_forever(void)
{
	walk((void *)-1);
}

APART void
run_coroutine(void)
{
	static char stack[1 << 18];

	getcontext(&contexts[1]);
	contexts[1].uc_stack = (stack_t){stack, 0, sizeof(stack)};
	makecontext(&contexts[1], walk_forever, 0);
	for (switches = 1; switches < 10; switches++)
		swapcontext(&contexts[0], &contexts[1]);
	switches = 0;
}

int
main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	signal(SIGUSR1, handle);
	walk((void *)5);
	mtcc_pause();
	walk((void *)1);
	mtcc_resume();
	if (strcmp(mode, "threads") == 0)
		run_threads();
	if (COROUTINES)
		run_coroutine();
	if (strcmp(mode, "fork") == 0 && fork() != 0)
		wait(NULL);
	for (int i = 0; i < 3; i++) {
		walk((void *)5);
		if (strcmp(mode, "signals") == 0)
			raise(SIGUSR1);
	}
	if (strcmp(mode, "crash") == 0)
		return cells[(size_t)argc << 40];
	return 0;
}
