// A little of all that the commands look for: loops, misses, a lock, false
// sharing and a use after free.
#include <pthread.h>
#include <stdlib.h>

#define KEPT __attribute__((noinline))

struct node {
	long key;
	char cold[112];
	struct node *next;
};

static struct node *first;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Alignas(64) volatile long sums[2];

KEPT static void
push(long key)
{
	struct node *node = malloc(sizeof *node);

	node->key = key;
	node->next = first;
	first = node;
}

KEPT static void *
work(void *which)
{
	for (long key = 0; key < 200; key++) {
		pthread_mutex_lock(&lock);
		push(key);
		for (struct node *node = first; node != NULL; node = node->next)
			sums[which != NULL] += node->key;
		pthread_mutex_unlock(&lock);
	}
	return NULL;
}

int
main(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, work, &thread);
	work(NULL);
	pthread_join(thread, NULL);
	free(first);
	sums[0] = first->next != NULL;
}
