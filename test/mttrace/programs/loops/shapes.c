/* Each function has one shape of loop. None may be inlined. */
#include <stdlib.h>

#define N 50
#define KEPT __attribute__((noinline))

struct node {
	struct node *next;
};

int a[N], b[N], buckets[4], total;

KEPT static void
independent(int step)
{
	for (int i = 0; i < N; i += step)
		a[i] = b[i] + i;
}

KEPT static void
backwards(void)
{
	int *p = a + N;

	while (p != a)
		*--p += 1;
}

KEPT static void
bottom_tested(void)
{
	int i = 0;

	do
		b[i] = i;
	while (++i < 7);
}

KEPT static void
histogram(void)
{
	for (int i = 0; i < N; i++)
		buckets[i % 4]++;
}

KEPT static int
compact(void)
{
	int kept = 0;

	for (int i = 0; i < N; i++)
		if (i % 2 != 0)
			b[kept++] = i;
	return kept;
}

KEPT static void
add(int n)
{
	int copy = n;

	total += copy;
}

KEPT static void
through_call(void)
{
	for (int i = 0; i < N; i++)
		add(i);
}

KEPT static void
fresh_blocks(void)
{
	for (int i = 0; i < N; i++) {
		volatile int *block = malloc(2000);

		(void)block[100];
		block[100] = i;
		free((void *)block);
	}
}

KEPT static int
walk(const struct node *node)
{
	int length = 0;

	for (; node != NULL; node = node->next)
		length++;
	return length;
}

KEPT static void
triangle(void)
{
	for (int i = 0; i < 10; i++)
		for (int j = 0; j < i; j++)
			a[i + 3] = a[i] + j;
}

KEPT static void
recursive(int depth)
{
	for (int i = 0; i < 2 && depth > 0; i++)
		recursive(depth - 1);
}

KEPT static void
leaves_early(void)
{
	for (int i = 0;; i++)
		if (i == 4)
			return;
}

int
main(int argc, char **argv)
{
	struct node nodes[] = {{&nodes[1]}, {&nodes[2]}, {NULL}};

	independent(argc + 1);
	backwards();
	bottom_tested();
	histogram();
	through_call();
	fresh_blocks();
	triangle();
	recursive(3);
	leaves_early();
	return compact() + walk(nodes) != 28 || argv == NULL;
}
