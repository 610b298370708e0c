/* Threads that are ordered by the kernel or the C library, with no plain
 * unlock. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include "scene.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static sem_t handled;
static atomic_int turn;
static long data;
static int ends[2];

/* Relaxed atomics fix the schedule, but order nothing. */
static void
await_turn(int number)
{
	while (atomic_load_explicit(&turn, memory_order_relaxed) < number)
		usleep(200);
}

static void
end_turn(void)
{
	atomic_fetch_add_explicit(&turn, 1, memory_order_relaxed);
}

APART static void
count(void)
{
	/* race_cancelled race_robust race_handler */
	/* race_epoll race_stream race_last_exit */
	data++;
}

static pthread_t
start(void *(*body)(void *))
{
	pthread_t thread;

	pthread_create(&thread, NULL, body, NULL);
	return thread;
}

/* Hands the data to a thread, and in the mistake goes on using it. */
static void
hand_over(void *(*receiver)(void *), void (*send)(pthread_t))
{
	pthread_t thread = start(receiver);

	await_turn(1);
	if (!wrong)
		count();
	send(thread);
	if (wrong)
		count();
	pthread_join(thread, NULL);
}

static void
clean_up(void *unused)
{
	count();
	pthread_mutex_unlock(&lock);
}

static void *
wait_for_ever(void *unused)
{
	pthread_mutex_lock(&lock);
	end_turn();
	pthread_cleanup_push(clean_up, NULL);
	for (;;)
		pthread_cond_wait(&condition, &lock);
	pthread_cleanup_pop(0);
}

SCENE(race_cancelled, "race")
{
	pthread_t thread = start(wait_for_ever);

	await_turn(1);
	pthread_mutex_lock(&lock);
	if (!wrong)
		count();
	pthread_mutex_unlock(&lock);
	if (wrong)
		count();
	pthread_cancel(thread);
	pthread_join(thread, NULL);
}

static void *
die_with_lock(void *unused)
{
	pthread_mutex_lock(&lock);
	count();
	end_turn();
	return NULL;
}

SCENE(race_robust, "race")
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(&lock, &attributes);
	pthread_t thread = start(die_with_lock);

	await_turn(1);
	if (wrong || pthread_mutex_lock(&lock) == EOWNERDEAD)
		count();
	pthread_join(thread, NULL);
}

static void
handle(int number)
{
	count();
	sem_post(&handled);
}

static void *
wait_for_handler(void *unused)
{
	end_turn();
	while (sem_wait(&handled) != 0)
		continue;
	return NULL;
}

static void
interrupt(pthread_t thread)
{
	pthread_kill(thread, SIGUSR1);
}

SCENE(race_handler, "race")
{
	sem_init(&handled, 0, 0);
	signal(SIGUSR1, handle);
	hand_over(wait_for_handler, interrupt);
}

static void *
wait_for_event(void *unused)
{
	struct epoll_event event;

	end_turn();
	epoll_wait(ends[0], &event, 1, -1);
	count();
	return NULL;
}

static void
add_event(pthread_t unused)
{
	epoll_ctl(ends[0], EPOLL_CTL_ADD, ends[1],
	    &(struct epoll_event){.events = EPOLLIN});
}

SCENE(race_epoll, "race")
{
	ends[0] = epoll_create1(0);
	ends[1] = eventfd(1, 0);
	hand_over(wait_for_event, add_event);
}

static void *
wait_for_line(void *unused)
{
	char first;

	end_turn();
	if (read(ends[0], &first, 1) == 1)
		count();
	return NULL;
}

static void
print_line(pthread_t unused)
{
	dprintf(ends[1], "ready\n");
}

SCENE(race_stream, "race")
{
	if (pipe(ends) == 0)
		hand_over(wait_for_line, print_line);
}

static void *
count_and_end(void *unused)
{
	count();
	end_turn();
	return NULL;
}

SCENE(race_last_exit, "race")
{
	atexit(count);
	pthread_detach(start(count_and_end));
	await_turn(1);
	if (wrong)
		count();
	usleep(5000);
	pthread_exit(NULL);
}
