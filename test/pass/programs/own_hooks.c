/* The hooks are in the program, and so are among the code that they hook. */
#include <pthread.h>
#include <stdio.h>

#include <mtcc.h>

enum { THREADS = 4, DEPTH = 1000 };

static _Atomic long entries, exits, stores, misplaced;
static _Thread_local uint64_t depth;
static _Thread_local volatile int cell;

static void
tally(_Atomic long *counter)
{
	++*counter;
}

void
in(const struct mtcc_site *function, uint64_t *slot)
{
	(void)function;
	*slot = ++depth;
	tally(&entries);
}

void
out(const struct mtcc_site *function, enum mtcc_exit how, const uint64_t *slot)
{
	(void)function;
	misplaced += *slot != depth-- || how != MTCC_RETURN;
	tally(&exits);
}

void
touch(const void *address)
{
	if (address == &cell)
		tally(&stores);
}

static void
descend(int levels)
{
	if (levels > 1)
		descend(levels - 1);
	cell = levels;
}

static void *
work(void *unused)
{
	descend(DEPTH);
	return unused;
}

int
main(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, work, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	printf("%ld %ld %ld %ld\n", entries, exits, stores, misplaced);
	return 0;
}
