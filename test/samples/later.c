/* Makes the kinds of event that came after the first release. */
#include <mtcc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define KEPT __attribute__((noinline))

struct entry {
	struct entry *next;
	char name[12];
	unsigned length : 7;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry *first;
static _Thread_local int added;
static void *(*volatile allocate)(size_t) = malloc;

KEPT static void
add(int number)
{
	struct entry *entry = allocate(sizeof(*entry));

	entry->length =
	    snprintf(entry->name, sizeof(entry->name), "%d", number);
	pthread_mutex_lock(&lock);
	entry->next = first;
	first = entry;
	pthread_mutex_unlock(&lock);
	added++;
}

static void *
worker(void *unused)
{
	for (int i = 0; i < ROUNDS; i++)
		add(i);
	return unused;
}

KEPT static int
count_digits(int base)
{
	volatile char seen[base];
	int total = 0;

	for (const struct entry *at = first; at != NULL; at = at->next) {
		__builtin_prefetch(at->next);
		total += seen[at->name[at->length - 1] % base] = at->length;
	}
	return total;
}

int
main(int argc, char **argv)
{
	char *page =
	    mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
	char *volatile unseen;
	pthread_t thread;

	mtcc_pause();
	unseen = malloc(32);
	mtcc_resume();
	strncpy(unseen, argv[0], 32);
	pthread_create(&thread, NULL, worker, NULL);
	worker(NULL);
	pthread_join(thread, NULL);
	page[0] = (char)count_digits(9 + argc);
	munmap(page, 4096);
	free(unseen);
	return added != ROUNDS;
}
