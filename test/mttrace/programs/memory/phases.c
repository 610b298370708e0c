/*
 * usage: phases ROUNDS THREADS
 * Builds a list, and then walks it from deep in the stack, on several threads
 * and again in a child process.
 */
#include <mtcc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART static __attribute__((noinline))

enum { ITEMS = 1000, MAX_THREADS = 8 };

struct item {
	struct item *next;
	volatile long hits;
	char padding[40];
};

static struct item *head;
static long rounds;

APART void
build(void)
{
	for (int n = 0; n < ITEMS; n++) {
		struct item *item = malloc(sizeof(*item));

		item->next = head;
		head = item;
	}
}

APART void
hit(struct item *item)
{
	item->hits++;
}

APART void
walk(void)
{
	for (struct item *item = head; item != NULL; item = item->next)
		hit(item);
}

APART void *
repeat(void *unused)
{
	for (long n = 0; n < rounds; n++)
		walk();
	return unused;
}

int
main(int argc, char **argv)
{
	pthread_t threads[MAX_THREADS];
	long count = strtol(argv[argc - 1], NULL, 10);

	rounds = strtol(argv[1], NULL, 10);
	build();
	mtcc_mark("built");
	for (long n = 0; n < count; n++)
		pthread_create(&threads[n], NULL, repeat, NULL);
	repeat(NULL);
	for (long n = 0; n < count; n++)
		pthread_join(threads[n], NULL);
	if (count != 0 && fork() == 0)
		repeat(NULL);
	wait(NULL);
	return 0;
}
