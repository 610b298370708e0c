// Has one finding of each kind for the report. An argument makes the run long.
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t started;
static volatile int sink;

static void *
latecomer(void *unused)
{
	pthread_barrier_wait(&started);
	pthread_mutex_lock(&lock); /* Waits. */
	pthread_mutex_unlock(&lock);
	return unused;
}

static void
keep_waiting(void)
{
	pthread_t thread;

	pthread_barrier_init(&started, NULL, 2);
	pthread_mutex_lock(&lock);
	pthread_create(&thread, NULL, latecomer, NULL);
	pthread_barrier_wait(&started);
	usleep(400000);
	pthread_mutex_unlock(&lock);
	pthread_join(thread, NULL);
}

static void
misuse(void)
{
	int *block = calloc(8, sizeof(int));

	free(block);	 /* Freed. */
	sink = block[6]; /* Stale. */
	for (int i = 0; i < 100; i++)
		sink = malloc(200) != NULL; /* Lost. */
}

int
main(int argc, char **argv)
{
	char *idle = malloc(4 << 20); /* Idle. */

	(void)argv;
	misuse();
	for (int i = 0; i < 20000; i++)
		free(malloc(16)); /* Temporary. */
	keep_waiting();
	for (int i = 0; argc > 1 && i < 3100000; i++)
		sink = sink + i;
	free(idle);
	return 0;
}
