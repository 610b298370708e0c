/* Calls work() 1, 10 and 100 times in three threads, and 1000 in a child. */
#include <pthread.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

static _Thread_local volatile int total;

static __attribute__((noinline)) void
work(int n)
{
	if (n % 2 == 0)
		total++; /* even */
}

static void *
repeat(void *times)
{
	for (int i = 0; i < (intptr_t)times; i++)
		work(i);
	return NULL;
}

int
main(void)
{
	pthread_t thread;

	repeat((void *)1);
	pthread_create(&thread, NULL, repeat, (void *)10);
	pthread_join(thread, NULL);
	pthread_create(&thread, NULL, repeat, (void *)100);
	pthread_join(thread, NULL);
	if (fork() == 0)
		repeat((void *)1000);
	wait(NULL);
	return 0;
}
