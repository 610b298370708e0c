/* Works until it is killed, and keeps count in the file `count`. */
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>

#include "modes.h"

static NOINLINE void
count_for_ever(volatile unsigned long *count)
{
	for (unsigned long x = 1, done = 1;; done++) {
		volatile unsigned long *hidden = count;

		x = x * 6364136223846793005 + 1442695040888963;
		unsigned short slot = x >> 48;

		__asm__ volatile("" : "+r"(slot), "+r"(hidden));
		(void)cells[slot];
		*hidden = done;
	}
}

/* The argument is how many microseconds it has. */
int
main(int argc, char **argv)
{
	long life = atol(argv[1]);
	struct itimerspec when = {
	    .it_value = {life / 1000000, life % 1000000 * 1000}};
	int fd = open("count", O_RDWR | O_CREAT | O_TRUNC, 0600);
	static struct sigevent death = {
	    .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
	timer_t timer;

	REQUIRE(ftruncate(fd, sizeof(long)) == 0);
	void *count = mmap(NULL, sizeof(long), PROT_WRITE, MAP_SHARED, fd, 0);

	REQUIRE(timer_create(CLOCK_MONOTONIC, &death, &timer) == 0);
	REQUIRE(timer_settime(timer, 0, &when, NULL) == 0);
	count_for_ever(count);
}
