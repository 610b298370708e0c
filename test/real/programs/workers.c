// usage: workers [ROUNDS]
// Two threads replace and search the entries of one table, under a lock. With
// no argument they never stop. The program aborts if it loses an entry.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { BUCKETS = 512, SEARCHES = 40 };

struct entry {
	unsigned key;
	char cold[100];
	unsigned check;
};

static struct entry *table[BUCKETS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long rounds = -1;
static unsigned long found;

static void
replace(unsigned key)
{
	struct entry *entry = malloc(sizeof *entry);

	entry->key = key;
	entry->check = ~key;
	free(table[key % BUCKETS]);
	table[key % BUCKETS] = entry;
}

static void
search(unsigned key)
{
	const struct entry *entry = table[key % BUCKETS];

	if (entry != NULL && entry->check != ~entry->key)
		abort();
	found += entry != NULL;
}

static void *
work(void *first_key)
{
	unsigned key = first_key != NULL;

	for (long round = 0; round != rounds; round++) {
		pthread_mutex_lock(&lock);
		key = key * 1103515245 + 12345;
		replace(key >> 8);
		for (unsigned step = 0; step < SEARCHES; step++)
			search((key >> 8) + step * 7);
		pthread_mutex_unlock(&lock);
	}
	return NULL;
}

int
main(int argc, char **argv)
{
	pthread_t thread;

	if (argc > 1)
		rounds = strtol(argv[1], NULL, 10);
	pthread_create(&thread, NULL, work, &thread);
	work(NULL);
	pthread_join(thread, NULL);
	puts(found != 0 ? "finished" : "empty");
}
