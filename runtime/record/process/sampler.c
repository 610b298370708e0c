#include "process/sampler.h"

#include <sys/param.h>

#include "file/output.h"
#include "helper/timer.h"
#include "state/settings.h"

/*
 * The first bursts are short, so that a short run has some. Later ones are
 * long, since each starts with cold caches and has to name its call stack.
 */
#define BURST_FIRST (16 * KIB)
#define BURST_USUAL (128 * KIB)
#define BURST_MAX MIB
#define GROWTH_DIVISOR 16

/* A burst during which the program slept must not put off the next for long. */
#define GAP_TIME_MAX SECOND

#define RANDOM_FACTOR UINT64_C(6364136223846793005)

static struct sampler {
	_Atomic uint64_t bytes, due; /* The burst or the gap ends at `due`. */
	atomic_bool is_in_burst, is_timed;
	uint64_t recorded_bytes, random;

	/* These are in bytes of log, or in nanoseconds if `is_timed`. */
	uint64_t start, burst_start, recorded;
} sampler;

static uint64_t
now(void)
{
	return sampler.is_timed ? sys_nanoseconds() : sampler.bytes;
}

bool
sampler_is_due(uint64_t bytes)
{
	if (sampler.is_timed && !sampler.is_in_burst)
		return !timer_is_running();
	return (sampler.bytes += bytes) >= sampler.due;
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
	sampler.recorded = 0;
}

static void
begin_burst(void)
{
	uint64_t size = MAX(MIN(sampler.recorded_bytes, BURST_USUAL),
	    MIN(sampler.recorded_bytes / GROWTH_DIVISOR, BURST_MAX));

	size = MAX(size, BURST_FIRST);
	sampler.recorded_bytes += size;
	sampler.due = sampler.bytes + size;
	sampler.burst_start = now();
	sampler.is_in_burst = true;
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
	    sampler.recorded / settings.sample * SAMPLE_WHOLE +
	    sampler.recorded % settings.sample * SAMPLE_WHOLE / settings.sample;
	uint64_t gap = MIN(MAX(end - MIN(end, now()), usual / 2), 2 * usual);

	sampler.random = sampler.random * RANDOM_FACTOR + arch_ticks();
	return gap / 2 + gap / 256 * (sampler.random >> 56);
}

static void
end_burst(void)
{
	uint64_t burst = now() - sampler.burst_start;
	uint64_t gap;

	sampler.recorded += burst;
	gap = gap_after(MIN(burst, SECOND));
	if (sampler.is_timed && !timer_set(MIN(gap, GAP_TIME_MAX))) {
		measure_by(false);
		sampler.start -= BURST_FIRST;
		gap = gap_after(sampler.recorded = BURST_FIRST);
	}
	sampler.due = sampler.bytes + gap;
	sampler.is_in_burst = false;
}

void
sampler_advance(bool is_standby)
{
	if (sampler.recorded_bytes == 0)
		measure_by(is_standby);
	else if (!sampler_is_due(0))
		return;
	if (sampler.is_in_burst)
		end_burst();
	else
		begin_burst();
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
