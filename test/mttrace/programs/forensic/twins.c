/* Runs that part, or do not, according to a number. */
#include <sys/wait.h>

#include <alloca.h>
#include <mtcc.h>
#include <pthread.h>
#include <unistd.h>

#include "common.h"

enum { THREADS = 4, STEPS = 1000 };

#ifndef _GNU_SOURCE
extern char **environ;
#endif

char global[8192];
_Thread_local char own[64];

OPAQUE void
poke(char *bytes, long index)
{
	bytes[index] = 1;
}

OPAQUE void
reject(void)
{
}

OPAQUE long
path(long number)
{
	if (number > 5) /* deciding */
		reject();
	return 0;
}

OPAQUE long
choice(long number)
{
	return number > 5 ? number * 3 : 11;
}

OPAQUE long
on_heap(long index)
{
	poke(malloc(8192), index);
	return 0;
}

OPAQUE long
on_stack(long index)
{
	char local[8192];

	poke(local, index);
	return 0;
}

OPAQUE long
in_global(long index)
{
	poke(global, index);
	return 0;
}

OPAQUE long
in_block(long index)
{
	char *blocks[] = {malloc(8), malloc(8)};

	poke(index == 0 ? blocks[0] : blocks[1], 0);
	return 0;
}

/* Touches each kind of memory that moves from run to run. */
OPAQUE long
everywhere(long size)
{
	_Alignas(256) char aligned[8];

	poke(aligned, 3);
	poke(alloca(size + 1), size);
	poke(own, 3);
	poke(strdup("from libc"), 3);
	poke(malloc(1 << 20), 70000);
	poke(environ[0], 0);
	return on_heap(3) + on_stack(3) + in_global(3);
}

OPAQUE void *
work(void *argument)
{
	char *bytes = malloc(STEPS);

	for (int i = 0; i < STEPS; i++)
		poke(bytes, i);
	poke(own, 3);
	on_stack(3);
	path((long)argument);
	free(bytes);
	return NULL;
}

OPAQUE long
threads(long number)
{
	pthread_t thread[THREADS];

	for (long i = 0; i < THREADS; i++)
		pthread_create(
		    &thread[i], NULL, work, (void *)(number * (i / 3)));
	for (int i = 0; i < THREADS; i++)
		pthread_join(thread[i], NULL);
	return 0;
}

OPAQUE long
child(long number)
{
	if (fork() == 0)
		_exit(path(number));
	return wait(NULL);
}

OPAQUE long
paused(long number)
{
	mtcc_pause();
	path(number);
	mtcc_resume();
	return in_global(0);
}

OPAQUE long
marked(long number)
{
	path(number);
	mtcc_mark("start");
	in_global(0);
	mtcc_mark("stop");
	return in_global(number);
}

/* Step `odd` writes one byte further on. */
OPAQUE long
sweep(long odd)
{
	for (unsigned long i = 0; i < 50 * STEPS; i++)
		poke(global, i % 4096 + (i == (unsigned long)odd));
	return 0;
}

static long
poke_late(char *bytes, long index)
{
	poke(bytes, 1000);
	poke(bytes, 5096);
	sweep(-1);
	poke(bytes, index);
	return 0;
}

OPAQUE long
late_on_heap(long index)
{
	return poke_late(malloc(8192), index);
}

/* No object is known in what sbrk() gives. */
OPAQUE long
late_in_foreign(long index)
{
	return poke_late(sbrk(8192), index);
}

/* Its path depends on where the heap is. */
OPAQUE long
steered(long unused)
{
	for (unsigned long bits = (unsigned long)malloc(1); bits != 0;
	    bits /= 2)
		path(bits % 2 * 6);
	return 0;
}

int
main(int argc, char **argv)
{
	static const struct scene scenes[] = {{"path", path},
	    {"choice", choice}, {"heap", on_heap}, {"stack", on_stack},
	    {"global", in_global}, {"block", in_block},
	    {"everywhere", everywhere}, {"threads", threads}, {"child", child},
	    {"paused", paused}, {"marked", marked}, {"sweep", sweep},
	    {"late_heap", late_on_heap}, {"late_foreign", late_in_foreign},
	    {"steered", steered}};

	return play(scenes, argc, argv);
}
