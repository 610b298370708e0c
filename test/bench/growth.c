/*
 * usage: growth events|threads|depth|blocks COUNT
 * Makes a run that is large in one respect, and ends it with a crash so that
 * every command has something to say.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define KEPT __attribute__((noinline))

enum { TABLE = 4096, THREADS_AT_ONCE = 8, STACK_BYTES = 1 << 30 };

struct node {
	long key;
	char cold[64];
	struct node *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct node *volatile list;
static volatile long visits;
static long count;

KEPT static void
push(long key)
{
	struct node *node = calloc(1, sizeof(*node));

	node->key = key;
	node->next = list;
	list = node;
}

KEPT static long
walk(void)
{
	long sum = 0;

	for (const struct node *node = list; node != NULL; node = node->next)
		sum += node->key;
	return sum;
}

KEPT static void *
visit(void *unused)
{
	pthread_mutex_lock(&lock);
	visits++;
	pthread_mutex_unlock(&lock);
	return unused;
}

static void
make_threads(void)
{
	pthread_t threads[THREADS_AT_ONCE];

	for (long made = 0; made < count; made += THREADS_AT_ONCE) {
		for (int i = 0; i < THREADS_AT_ONCE; i++)
			pthread_create(&threads[i], NULL, visit, NULL);
		for (int i = 0; i < THREADS_AT_ONCE; i++)
			pthread_join(threads[i], NULL);
	}
}

KEPT static void
descend(long depth)
{
	push(depth);
	visit(NULL);
	if (depth > 0)
		descend(depth - 1);
	visits++;
}

static void *
grow(void *axis)
{
	if (strcmp(axis, "threads") == 0) {
		make_threads();
	} else if (strcmp(axis, "depth") == 0) {
		descend(count);
	} else if (strcmp(axis, "blocks") == 0) {
		for (long i = 0; i < count; i++)
			push(i);
		visits = walk();
	} else {
		for (long i = 0; i < TABLE; i++)
			push(i);
		for (long i = 0; i < count; i += 2 * TABLE)
			visits += walk();
	}
	return NULL;
}

int
main(int argc, char **argv)
{
	pthread_attr_t deep;
	pthread_t thread;

	if (argc != 3)
		return 2;
	count = strtol(argv[2], NULL, 10);
	pthread_attr_init(&deep);
	pthread_attr_setstacksize(&deep, STACK_BYTES);
	pthread_create(&thread, &deep, grow, argv[1]);
	pthread_join(thread, NULL);
	list = NULL;
	return (int)list->key;
}
