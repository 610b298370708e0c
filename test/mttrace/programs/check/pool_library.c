/* A library, to be built without mtcc, that runs jobs on a thread of its own.
 */
#include <pthread.h>
#include <semaphore.h>

static sem_t given, done;
static void (*job)(void);

static void *
work(void *unused)
{
	while (sem_wait(&given) == 0) {
		job();
		sem_post(&done);
	}
	return unused;
}

void
run_elsewhere(void (*function)(void))
{
	pthread_t thread;

	if (job == NULL) {
		sem_init(&given, 0, 0);
		sem_init(&done, 0, 0);
		pthread_create(&thread, NULL, work, NULL);
	}
	job = function;
	sem_post(&given);
	sem_wait(&done);
}
