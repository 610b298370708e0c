/* Mistakes in which it matters whether two events are about the same thing. */
#include <pthread.h>

#include "scene.h"

static char *
filled(size_t size)
{
	char *block = malloc(size);

	memset(block, 'x', size);
	keep(block);
	return block;
}

/* Returns true in the child. The parent waits for it. */
static int
is_child(void)
{
	if (fork() == 0)
		return 1;
	wait(NULL);
	return 0;
}

SCENE(child_overruns, "overrun")
{
	char *volatile block = filled(10);

	if (is_child()) {
		block[9 + wrong] = 1; /* child_overruns */
		exit(0);
	}
	free(block);
}

SCENE(child_uses_freed, "use-after-free")
{
	char *volatile block = filled(100);

	if (is_child()) {
		if (wrong)
			free(block);
		sink = (unsigned char)block[50]; /* child_uses_freed */
		exit(0);
	}
	sink = (unsigned char)block[50];
	free(block);
}

SCENE(short_by_one, "overrun")
{
	char *volatile block = filled(11 - wrong);

	block[10] = '\0'; /* short_by_one */
	sink = (long)strlen(block);
	block[10] = '\n';
	sink = (unsigned char)block[10];
	free(block);
}

SCENE(unset_in_two_locals, "uninitialised")
{
	long *volatile block = wrong ? malloc(16) : calloc(1, 16);
	long first = block[0], second = block[1];

	if (first > 3) /* unset_in_two_locals */
		keep(block);
	if (second > 3)
		keep(block);
	free(block);
}

static void *
lock_both(void *pair)
{
	pthread_mutex_t **locks = pair;

	pthread_mutex_lock(locks[0]);
	pthread_mutex_lock(locks[1]); /* order_of_remade_locks */
	pthread_mutex_unlock(locks[1]);
	pthread_mutex_unlock(locks[0]);
	return NULL;
}

SCENE(order_of_remade_locks, "lock-order")
{
	static pthread_mutex_t kept[2];

	for (int turn = 0; turn < 2; turn++) {
		pthread_mutex_t remade[2] = {
		    PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
		pthread_mutex_t *locks = wrong ? kept : remade;
		pthread_mutex_t *pair[] = {&locks[turn], &locks[1 - turn]};
		pthread_t thread;

		pthread_create(&thread, NULL, lock_both, pair);
		pthread_join(thread, NULL);
	}
}
