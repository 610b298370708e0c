#include "process/sampler.h"

#include <sys/param.h>
#include <time.h>

#include "file/output.h"
#include "helper/timer.h"
#include "state/settings.h"

/*
 * The first bursts are short, so that a short run has some. Later ones are
 * long, since each starts with cold caches and has to name its call stack.
 */
#define BURST_FIRST (16 * KIB)
#define BURST_USUAL (128 * KIB)
#define BURST_TIMED (256 * KIB)
#define BURST_MAX MIB
#define GROWTH_DIVISOR 16

/*
 * A timed burst also ends after this much CPU time. Otherwise one burst could
 * cover all of a phase that logs little, such as a copy of large blocks, and
 * the phase would count for many times its share.
 */
#define BURST_MICROSECONDS 800
#define BURST_NANOSECONDS (BURST_MICROSECONDS * UINT64_C(1000))

/*
 * About this much of a typical burst's time goes on logging, and little code is
 * slowed more than so many times.
 */
enum { LOGGING_PERCENT = 60, SLOWDOWN_MAX = 4 };

/* A gap with less than this left is not worth setting the timer for. */
#define TIMER_MIN (SECOND / 5000)
#define TIMER_MAX SECOND

#define RANDOM_FACTOR UINT64_C(6364136223846793005)

static struct sampler {
	_Atomic uint64_t bytes, due; /* The burst or the gap ends at `due`. */
	_Atomic uint64_t due_ticks;  /* When to check a timed burst's length. */
	atomic_bool is_in_burst, is_timed;
	uint64_t bytes_before; /* Before this burst. */
	uint64_t recorded_bytes, random;

	/* In bytes of log, or if `is_timed`, in nanoseconds of CPU time. */
	uint64_t start, burst_start, recorded, gap_end;
	uint64_t start_by_wall_clock;
	/* Totals of the bursts: see weigh_burst(). */
	uint64_t logged, plain_time, weight;
	bool is_resuming;
} sampler;

static uint64_t
now(void)
{
	return sampler.is_timed ? sys_clock(CLOCK_PROCESS_CPUTIME_ID) :
				  sampler.bytes;
}

bool
sampler_is_due(uint64_t bytes)
{
	if (sampler.is_timed && !sampler.is_in_burst)
		return !timer_is_running();
	return (sampler.bytes += bytes) >= sampler.due ||
	    (sampler.is_timed && arch_ticks_unordered() >= sampler.due_ticks);
}

bool
sampler_is_in_burst(void)
{
	return sampler.is_in_burst;
}

bool
sampler_has_timer(void)
{
	return sampler.is_timed && timer_is_running();
}

static void
measure_by(bool is_timed)
{
	sampler.is_timed = is_timed;
	sampler.start = now();
	sampler.start_by_wall_clock = sys_nanoseconds();
	sampler.recorded = sampler.weight = 0;
}

/*
 * Timed bursts do not go on growing. The traced code starts each one cold, so a
 * longer burst does more work in its time, and late work would count for more.
 */
static uint64_t
burst_size(void)
{
	if (sampler.is_timed)
		return MIN(sampler.recorded_bytes, BURST_TIMED);
	return MAX(MIN(sampler.recorded_bytes, BURST_USUAL),
	    MIN(sampler.recorded_bytes / GROWTH_DIVISOR, BURST_MAX));
}

static void
check_burst_later(void)
{
	sampler.due_ticks = arch_ticks() + arch_ticks_in(BURST_MICROSECONDS);
}

static void
begin_burst(void)
{
	uint64_t size = MAX(burst_size(), BURST_FIRST);

	sampler.recorded_bytes += size;
	sampler.bytes_before = sampler.bytes;
	sampler.due = sampler.bytes_before + size;
	sampler.burst_start = now();
	check_burst_later();
	sampler.is_in_burst = sampler.is_resuming = true;
}

/*
 * Returns the length that a timed burst counts for. Code that logs much is
 * slowed most, so less of its work fits in a burst, and it must be sampled more
 * often to make up for that. The plain time of a burst is estimated by taking
 * out a cost for each byte, and is then scaled to the bursts' real total.
 */
static uint64_t
weigh_burst(uint64_t time, uint64_t bytes)
{
	uint64_t time_per_kib, cost, plain_time;

	sampler.logged += bytes;
	time_per_kib = sampler.recorded / (1 + sampler.logged / KIB);
	cost = time_per_kib * (bytes / KIB) * LOGGING_PERCENT / 100;
	plain_time = MAX(time - MIN(time, cost), time / SLOWDOWN_MAX);
	sampler.plain_time += plain_time;
	return plain_time *
	    (sampler.recorded / (1 + sampler.plain_time / KIB)) / KIB;
}

/*
 * Finds the gap that would bring the recorded share to its target, which makes
 * up, within bounds, for earlier gaps that were too long or too short. Returns
 * a random length from half of that to one and a half times it.
 */
static uint64_t
gap_after(uint64_t burst)
{
	uint64_t usual =
	    burst * (SAMPLE_WHOLE - settings.sample) / settings.sample;
	uint64_t end = sampler.start +
	    sampler.weight / settings.sample * SAMPLE_WHOLE +
	    sampler.weight % settings.sample * SAMPLE_WHOLE / settings.sample;
	uint64_t gap = MIN(MAX(end - MIN(end, now()), usual / 2), 2 * usual);

	sampler.random = sampler.random * RANDOM_FACTOR + arch_ticks();
	return gap / 2 + gap / 256 * (sampler.random >> 56);
}

/* Several busy threads use CPU time faster than the timer runs. */
static bool
set_timer(uint64_t cpu_time)
{
	uint64_t cores = (now() - sampler.start) /
	    (1 + sys_nanoseconds() - sampler.start_by_wall_clock);

	return timer_set(MIN(cpu_time / MAX(cores, 1), TIMER_MAX));
}

/* The program may have slept, or waited for a core, while the timer ran. */
static bool
extend_gap(void)
{
	uint64_t time = now();

	return sampler.is_timed && time + TIMER_MIN < sampler.gap_end &&
	    set_timer(sampler.gap_end - time);
}

/*
 * The program may have slept during the burst, too. Ticks are only a rough
 * measure of time, so half of the burst's CPU time is enough.
 */
static bool
extend_burst(void)
{
	check_burst_later();
	return sampler.bytes < sampler.due &&
	    now() - sampler.burst_start < BURST_NANOSECONDS / 2;
}

static void
end_burst(void)
{
	uint64_t burst = now() - sampler.burst_start;
	uint64_t weight = burst, gap;

	sampler.recorded += burst;
	if (sampler.is_timed)
		weight =
		    weigh_burst(burst, sampler.bytes - sampler.bytes_before);
	sampler.weight += weight;
	gap = gap_after(MIN(weight, SECOND));
	sampler.gap_end = sampler.burst_start + burst + gap;
	if (sampler.is_timed && !set_timer(gap)) {
		measure_by(false);
		sampler.start -= BURST_FIRST;
		gap =
		    gap_after(sampler.recorded = sampler.weight = BURST_FIRST);
	}
	sampler.due = sampler.bytes + gap;
	sampler.is_in_burst = sampler.is_resuming = false;
}

void
sampler_advance(bool is_standby)
{
	if (sampler.recorded_bytes == 0)
		measure_by(is_standby);
	else if (!sampler_is_due(0))
		return;
	if (!sampler.is_in_burst) {
		if (!extend_gap())
			begin_burst();
	} else if (!extend_burst()) {
		end_burst();
	}
}

/* The time that it took to write the heap's blocks is no part of the run. */
void
sampler_note_resumed(void)
{
	uint64_t delay;

	if (!sampler.is_resuming)
		return;
	sampler.is_resuming = false;
	delay = now() - sampler.burst_start;
	sampler.burst_start += delay;
	sampler.start += delay;
	check_burst_later();
}

void
sampler_note_share(void)
{
	struct file_header *header = output_headers[OUTPUT_OWN];
	uint64_t time;

	if (header == NULL || settings.sample == 0)
		return;
	time = now();
	header->sampled_part = 1 + sampler.recorded +
	    (sampler.is_in_burst ? time - sampler.burst_start : 0);
	header->sampled_whole = 1 + time - sampler.start;
}

void
sampler_forget_parent(void)
{
	sampler = (struct sampler){0};
}
