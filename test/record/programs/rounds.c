/* Runs whose state must last from one round of a live trace to the next. */
#include <signal.h>

#include "modes.h"

enum { THREADS = 3, BLOCK_SIZE = 4096 };

/* It is in another unit, which is not in the trace until it runs. */
void late(void);

static WORKER(spin);
static WORKER(handler_work);

static volatile char *volatile block;

static NOINLINE void
descend(int depth)
{
	volatile char local[16];

	if (depth != 0)
		descend(depth - 1);
	spin(amount / 50);
	local[amount & 15] = 1;
}

static void
recur(void)
{
	descend(49);
	late();
	KEEP_FRAME();
}

static NOINLINE void *
fill_block(void *unused)
{
	for (long i = 0; i < amount / 1000; i++) {
		block[i % BLOCK_SIZE] = 1;
		spin(1000);
	}
	return NULL;
}

/* The first thread sleeps with the allocation still in its open buffer. */
static void
share_block(void)
{
	pthread_t threads[THREADS];

	block = malloc(BLOCK_SIZE);
	for (int i = 0; i < THREADS; i++)
		threads[i] = start_thread(fill_block);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	free((void *)block);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static volatile int unguarded;

static NOINLINE void *
race_at_length(void *unused)
{
	for (int i = 0; i < 100; i++) {
		pthread_mutex_lock(&mutex);
		pthread_mutex_unlock(&mutex);
	}
	spin(amount / 4);
	unguarded = 1;
	return NULL;
}

/* Each error's two halves are several rounds apart. */
static void
misbehave(void)
{
	pthread_t one, other;

	block = malloc(BLOCK_SIZE);
	free((void *)block);
	one = start_thread(race_at_length);
	other = start_thread(race_at_length);
	pthread_join(one, NULL);
	pthread_join(other, NULL);
	(void)block[BLOCK_SIZE / 2];
}

static void
on_signal(int number)
{
	handler_work(7);
}

static void
take_signals(void)
{
	signal(SIGUSR1, on_signal);
	for (int i = 0; i < 100; i++) {
		spin(amount / 100);
		raise(SIGUSR1);
	}
}

/* The parent waits for the child, so the reader must not wait for the parent.
 */
static void
fork_and_wait(void)
{
	pid_t child = fork();

	if (child == 0) {
		spin(1000);
		_exit(0);
	}
	await_success(child);
	recur();
}

static void
crash(void)
{
	recur();
	*block = 1;
}

static void
outlive_reader(void)
{
	alarm(60);
	spin(amount);
	kill(getppid(), SIGKILL);
	spin(amount);
	fclose(fopen("survived", "w"));
}

MAIN_OF(MODE(recur), MODE(share_block), MODE(take_signals), MODE(fork_and_wait),
    MODE(misbehave), MODE(crash), MODE(outlive_reader))
