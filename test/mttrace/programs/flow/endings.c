/* Does what its argument says, from inside some loops and calls. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int total, *volatile nowhere;
static const char *ending;

static __attribute__((noinline)) void
work(int n)
{
	while (n-- > 0)
		total += n;
}

static __attribute__((noinline)) void
end(void)
{
	if (strcmp(ending, "_exit") == 0)
		_exit(0);
	if (strcmp(ending, "abort") == 0)
		abort();
	if (strcmp(ending, "exec") == 0)
		execlp("true", "true", NULL);
	if (strcmp(ending, "pthread_exit") == 0)
		pthread_exit(NULL);
	if (strcmp(ending, "handler") == 0)
		raise(SIGUSR1);
	if (strcmp(ending, "fork") == 0 && fork() != 0)
		wait(NULL);
	if (strcmp(ending, "fault") == 0)
		*nowhere = 1;
}

static __attribute__((noinline)) void
descend(int depth)
{
	for (int i = 0; i < 5; i++) {
		work(i);
		if (i == 3 && depth > 0)
			descend(depth - 1);
		else if (i == 3)
			end();
	}
}

int
main(int argc, char **argv)
{
	ending = argv[argc - 1];
	signal(SIGUSR1, work);
	descend(3);
	return 0;
}
