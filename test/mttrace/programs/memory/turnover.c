/*
 * usage: turnover SEED
 * One site stores to variables and blocks of several types, which keep taking
 * each other's addresses. The program prints how often it stored to each field.
 */
#include <stdio.h>
#include <stdlib.h>

#define OUT_OF_LINE __attribute__((noinline))

enum { SLOTS = 8, STEPS = 20000, MAX_DEPTH = 5 };

struct point {
	long x, y;
};

struct span {
	long low, high;
};

static const char *const names[] = {
    "point.x", "point.y", "span.high", "span.low"};
static long counts[4];
static struct point origin;

static OUT_OF_LINE void
poke(volatile long *word, int name)
{
	*word = 1;
	counts[name]++;
}

static void
poke_point(struct point *point)
{
	int is_y = rand() % 2;

	poke(is_y ? &point->y : &point->x, is_y);
}

static void
poke_span(struct span *span)
{
	int is_low = rand() % 2;

	poke(is_low ? &span->low : &span->high, 2 + is_low);
}

static void descend(int depth, struct point *outer);

static OUT_OF_LINE void
with_point(int depth, struct point *outer)
{
	struct point local;

	poke_point(&local);
	descend(depth, rand() % 2 ? &local : outer);
	poke_point(&local);
}

static OUT_OF_LINE void
with_span(int depth, struct point *outer)
{
	struct span local;

	poke_span(&local);
	descend(depth, outer);
	poke_span(&local);
}

static void
descend(int depth, struct point *outer)
{
	poke_point(outer);
	if (depth > 0)
		(rand() % 2 ? with_point : with_span)(depth - 1, outer);
}

static OUT_OF_LINE struct point *
new_point(void)
{
	struct point *point = malloc(sizeof(*point));

	point->y = rand();
	return point;
}

static OUT_OF_LINE struct span *
new_span(void)
{
	struct span *span = malloc(sizeof(*span));

	span->high = rand();
	return span;
}

static void
use_heap(void)
{
	static struct point *points[SLOTS];
	static struct span *spans[SLOTS];
	int n = rand() % SLOTS;

	if (rand() % 2) {
		free(points[n]);
		free(spans[n]);
		points[n] = NULL;
		spans[n] = NULL;
		if (rand() % 2)
			points[n] = new_point();
		else
			spans[n] = new_span();
	}
	if (points[n] != NULL)
		poke_point(points[n]);
	if (spans[n] != NULL)
		poke_span(spans[n]);
}

int
main(int argc, char **argv)
{
	srand(atoi(argv[argc - 1]));
	for (int step = 0; step < STEPS; step++) {
		if (rand() % 4 == 0)
			descend(rand() % MAX_DEPTH, &origin);
		else
			use_heap();
	}
	for (int n = 0; n < 4; n++)
		printf("%s %ld\n", names[n], counts[n]);
	return 0;
}
