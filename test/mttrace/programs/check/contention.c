/* One lock that a thread has to wait for, and one that it never does. */
#include <pthread.h>
#include <unistd.h>

static struct queue {
	long length;
	pthread_mutex_t lock;
} queue = {0, PTHREAD_MUTEX_INITIALIZER};

static pthread_mutex_t quiet = PTHREAD_MUTEX_INITIALIZER;

static void *
wait_for_queue(void *unused)
{
	pthread_mutex_lock(&queue.lock);
	pthread_mutex_unlock(&queue.lock);
	for (int i = 0; i < 100; i++) {
		pthread_mutex_lock(&quiet);
		pthread_mutex_unlock(&quiet);
	}
	return unused;
}

int
main(void)
{
	pthread_t thread;

	pthread_mutex_lock(&queue.lock);
	pthread_create(&thread, NULL, wait_for_queue, NULL);
	/* glibc makes this word 2 once a thread is waiting. */
	while (
	    __atomic_load_n(&queue.lock.__data.__lock, __ATOMIC_RELAXED) != 2)
		usleep(1000);
	usleep(50000);
	pthread_mutex_unlock(&queue.lock);
	return pthread_join(thread, NULL);
}
