/* Writes whose values and order are known. */
#include <mtcc.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "common.h"

struct {
	int width, limit;
	long slots[32];
} config;

time_t now;

OPAQUE void
set_limit(int limit)
{
	config.limit = limit; /* limiting */
}

OPAQUE int
get_limit(void)
{
	return config.limit; /* reading */
}

OPAQUE long
limits(long count)
{
	printf("%p\n", (void *)&config.limit);
	config.width = 80;
	for (int i = 1; i <= count; i++)
		set_limit(i);
	count = get_limit();
	set_limit(0);
	return count;
}

OPAQUE long
paused(long limit)
{
	set_limit(1);
	mtcc_pause();
	set_limit(limit);
	mtcc_resume();
	return get_limit();
}

OPAQUE long
untraced(long unused)
{
	now = unused;
	syscall(SYS_getrandom, &now, sizeof(now), 0);
	return now; /* timing */
}

OPAQUE void
put(int slot, long value)
{
	config.slots[slot] = value;
}

/* Prints each write, for the trace's account to be compared with. */
OPAQUE long
scatter(long seed)
{
	srandom(seed);
	for (int i = 0; i < 500; i++) {
		int slot = random() % 32;
		long value = random() | 1L << 62;

		put(slot, value);
		printf("%d %#lx\n", slot, value);
	}
	return 0;
}

int
main(int argc, char **argv)
{
	static const struct scene scenes[] = {{"limits", limits},
	    {"paused", paused}, {"untraced", untraced}, {"scatter", scatter}};

	return play(scenes, argc, argv);
}
