/* Races in OpenMP. */
#include <omp.h>

#include "scene.h"

#define COUNT 64

static int items[COUNT + 1], others[COUNT + 1];
static long total;

static void
prepare(void)
{
	omp_set_num_threads(2);
	keep(items);
	keep(others);
	keep(&total);
}

SCENE(omp_carried, "race")
{
	int step = wrong;

	prepare();
#pragma omp parallel for
	for (int i = 0; i < COUNT; i++)
		items[i] = items[i + step] + 1; /* omp_carried */
}

SCENE(omp_reduction, "race")
{
	long sum = 0;

	prepare();
	omp_set_num_threads(6);
#pragma omp parallel for reduction(+ : sum)
	for (int i = 0; i < COUNT; i++) {
		sum += items[i];
		if (wrong)
			total += items[i]; /* omp_reduction */
	}
	sink = sum;
}

SCENE(omp_nowait, "race")
{
	prepare();
#pragma omp parallel
	{
#pragma omp for nowait
		for (int i = 0; i < COUNT; i++)
			items[i] = i; /* omp_nowait */
		if (!wrong) {
#pragma omp barrier
		}
#pragma omp for
		for (int i = 0; i < COUNT; i++)
			others[i] = items[COUNT - 1 - i]; /* omp_nowait */
	}
}

/* NOLINTBEGIN(bugprone-branch-clone): the pragmas differ. */
SCENE(omp_critical, "race")
{
	prepare();
#pragma omp parallel
	if (wrong && omp_get_thread_num() == 0) {
#pragma omp critical(other)
		total++; /* omp_critical */
	} else {
#pragma omp critical
		total++; /* omp_critical */
	}
}

SCENE(omp_atomic, "race")
{
	prepare();
#pragma omp parallel
	if (wrong) {
		total++; /* omp_atomic */
	} else {
#pragma omp atomic
		total++;
	}
}

SCENE(omp_master, "race")
{
	prepare();
#pragma omp parallel
	{
		if (wrong) {
#pragma omp master
			total = 1; /* omp_master */
		} else {
#pragma omp single
			total = 1;
		}
		items[omp_get_thread_num()] = total; /* omp_master */
	}
}
/* NOLINTEND(bugprone-branch-clone) */

SCENE(omp_ordered, "race")
{
	prepare();
#pragma omp parallel for ordered schedule(static, 1)
	for (int i = 0; i < COUNT; i++) {
		if (wrong) {
			total++; /* omp_ordered */
			continue;
		}
#pragma omp ordered
		total++;
	}
}

static int
fibonacci(int n)
{
	int a, b;

	if (n < 2)
		return n;
#pragma omp task shared(a)
	a = fibonacci(n - 1);
#pragma omp task shared(b)
	b = fibonacci(n - 2);
#pragma omp taskwait
	return a + b;
}

SCENE(omp_tasks, "race")
{
	prepare();
#pragma omp parallel
	{
		if (wrong)
			total++; /* omp_tasks */
#pragma omp barrier
#pragma omp single
		{
#pragma omp task depend(out : total)
			total = fibonacci(12);
#pragma omp task depend(in : total)
			items[0] = total;
#pragma omp taskloop
			for (int i = 0; i < COUNT; i++)
				others[i] = i;
			sink = others[5];
		}
	}
}

SCENE(omp_private_copies, "race")
{
	int last = 0, first = 1, chosen = 0, shared = 0;

	prepare();
#pragma omp parallel firstprivate(chosen)
	{
#pragma omp single copyprivate(chosen)
		chosen = 3;
#pragma omp for firstprivate(first) lastprivate(last) schedule(dynamic)
		for (int i = 0; i < COUNT; i++)
			last = i + first + chosen;
		if (wrong)
			shared = last; /* omp_private_copies */
	}
	sink = shared;
}
