/*
 * usage: neighbours PATTERN
 * Two threads use memory in one of several patterns, in step or in turn.
 */
#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { LINE = 64, ROUNDS = 20, STEPS = 20000, RECORDS = 2000 };

struct slot {
	volatile long count;
};

struct settings {
	alignas(LINE) volatile long limit;
	volatile long progress;
} settings;

struct gate {
	alignas(LINE) pthread_mutex_t lock;
	volatile long limit;
} gate = {PTHREAD_MUTEX_INITIALIZER, 1};

struct totals {
	alignas(LINE) volatile long items;
	volatile long bytes;
} totals;

struct record {
	alignas(LINE) volatile long hits[2];
	volatile long stamp;
} records[RECORDS];

static const char *pattern;
static struct slot *slots;
static pthread_barrier_t barrier;

static void
use_slot(long self)
{
	slots[self].count++;
}

static void
only_read(long self)
{
	(void)self;
	(void)settings.limit;
}

static void
read_beside_writer(long self)
{
	if (self == 0)
		settings.progress++;
	else
		(void)settings.limit;
}

static void
lock_beside_data(long self)
{
	static _Thread_local long steps;

	if (steps++ % 100 != self)
		return;
	pthread_mutex_lock(&gate.lock);
	pthread_mutex_unlock(&gate.lock);
	(void)gate.limit;
}

static void
update_both_totals(long self)
{
	totals.items++;
	totals.bytes += self;
}

/* In each round, one hit on each record. A stamp is written only twice. */
static void
visit_records(long self)
{
	static _Thread_local long steps;
	long round = steps / STEPS, n = steps++ % STEPS;

	if (n < RECORDS)
		records[n].hits[self]++;
	if (n < RECORDS && round % 10 == 0)
		records[n].stamp = round;
}

static void
use_own_memory(long self)
{
	volatile long local = self;
	struct slot *own = calloc(1, sizeof *own);

	own->count += local;
	free(own);
}

/* The second thread gets the first one's memory, but uses other bytes of it. */
static void
use_other_half(long self)
{
	static _Thread_local struct slot *own;
	static _Thread_local long steps;

	if (steps++ == 0)
		own = calloc(2, sizeof *own);
	own[self].count++;
	if (steps == ROUNDS * STEPS)
		free(own);
}

static void *
work(void *argument)
{
	void (*step)(long) = use_slot;

	if (strcmp(pattern, "readers") == 0)
		step = only_read;
	else if (strcmp(pattern, "reader-and-writer") == 0)
		step = read_beside_writer;
	else if (strcmp(pattern, "locks") == 0)
		step = lock_beside_data;
	else if (strcmp(pattern, "totals") == 0)
		step = update_both_totals;
	else if (strcmp(pattern, "records") == 0)
		step = visit_records;
	else if (strcmp(pattern, "own-in-turn") == 0)
		step = use_own_memory;
	else if (strcmp(pattern, "halves-in-turn") == 0)
		step = use_other_half;
	for (int round = 0; round < ROUNDS; round++) {
		for (int n = 0; n < STEPS; n++)
			step((long)argument);
		pthread_barrier_wait(&barrier);
	}
	return NULL;
}

int
main(int argc, char **argv)
{
	pthread_t threads[2];

	pattern = argv[argc - 1];

	int in_turn = strstr(pattern, "in-turn") != NULL;

	slots = aligned_alloc(LINE, LINE);
	memset(slots, 0, LINE);
	settings.limit = 1;
	pthread_barrier_init(&barrier, NULL, in_turn ? 1 : 2);
	for (long n = 0; n < 2; n++) {
		pthread_create(&threads[n], NULL, work, (void *)n);
		if (in_turn)
			pthread_join(threads[n], NULL);
	}
	for (long n = 0; n < 2 && !in_turn; n++)
		pthread_join(threads[n], NULL);
	return slots[0].count != slots[1].count;
}
