/*
 * Logs how long each network function takes.
 *
 *	mtcc -O2 --mt-trace=none --mt-rules=timing.rules --mt-hooks=timing.c \
 *	    client.c && ./a.out
 */
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include <mtcc.h>

mtcc_enter_hook net_begin;
mtcc_leave_hook net_end;

static uint64_t
nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

void
net_begin(const struct mtcc_site *function, uint64_t *slot)
{
	(void)function;
	*slot = nanoseconds();
}

void
net_end(const struct mtcc_site *function, enum mtcc_exit how, uint64_t *slot)
{
	fprintf(stderr, "%-12s %8" PRIu64 " ns%s\n", function->function,
	    nanoseconds() - *slot, how == MTCC_RETURN ? "" : ", cut short");
}
