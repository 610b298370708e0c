#include "compress/compressor.h"

#include <sched.h>

#include "compress/jobs.h"
#include "helper/helper.h"
#include "state/recording.h"

/* About as long as it takes to be put to sleep and woken. */
enum { SPIN_MICROSECONDS = 20 };

/* The program may lower its limit on processes at any time. */
enum { WAKES_PER_CHECK = 32 };

static void run(void);

static struct helper compressor = {
    .name = "mtcc-compress", .run = run, .dies_with_thread = true};
static struct packer *packer;

/* Returns false if no job came in time. */
static bool
await_job(void)
{
	uint64_t start = arch_ticks();

	while (!jobs_are_waiting() &&
	    arch_ticks() - start < arch_ticks_in(SPIN_MICROSECONDS))
		arch_pause();
	return helper_sleep(&compressor, jobs_are_waiting, HELPER_IDLE_TIME);
}

static void
run(void)
{
	if (!helper_isolate(&compressor))
		return;
	jobs_recover();
	while (!compressor.must_stop && (jobs_do_next(packer) || await_job()))
		continue;
}

static bool
has_other_core(void)
{
	uint64_t cores[sizeof(cpu_set_t) / sizeof(uint64_t)] = {0};
	int count = 0;

	if (SYSCALL(SYS_sched_getaffinity, 0, sizeof(cores), cores) < 0)
		return true;
	for (size_t i = 0; i < sizeof(cores) / sizeof(*cores); i++)
		count += __builtin_popcountll(cores[i]);
	return count > 1;
}

bool
compressor_is_possible(void)
{
	return !compressor.is_impossible && helpers_are_possible() &&
	    has_other_core();
}

static bool
start(void)
{
	if (packer == NULL)
		packer = sys_map(sizeof(*packer));
	return packer != NULL && compressor_is_possible() &&
	    helper_start(&compressor);
}

void
compressor_wake(void)
{
	static _Atomic unsigned wakes;

	if (compressor.is_alive && ++wakes % WAKES_PER_CHECK == 0 &&
	    helpers_are_in_the_way())
		helper_stop(&compressor);
	if (compressor.is_alive) {
		helper_wake(&compressor);
	} else if (!compressor.is_impossible) {
		recording_lock();
		if (!compressor.is_alive && !start())
			compressor.is_impossible = true;
		recording_unlock();
	}
}

bool
compressor_exists(void)
{
	return compressor.pid != 0;
}

void
compressor_stop(void)
{
	helper_stop(&compressor);
}

void
compressor_forget_parent(void)
{
	helper_forget_parent(&compressor);
	jobs_forget_parent();
}
