#include "log/clocks.h"

#include <sys/param.h>
#include <time.h>

#include "state/thread.h"

#define CALIBRATION_ROUNDS 8

static atomic_bool are_on;
static atomic_uint stamps_ticks;

void
clocks_note_function(const struct abi_function *function)
{
	if (function->index & ABI_FUNCTION_IS_TIMED && !are_on)
		are_on = true;
}

bool
clocks_are_on(void)
{
	return are_on;
}

struct log_reading
clocks_read(void)
{
	uint64_t ticks = arch_ticks();

	return (struct log_reading){ticks, sys_clock(CLOCK_THREAD_CPUTIME_ID)};
}

/* The quickest round is the one that nothing interrupted. */
static uint32_t
measure_stamps(void)
{
	uint64_t least = UINT32_MAX;

	for (int round = 0; round < CALIBRATION_ROUNDS; round++) {
		uint64_t start = arch_ticks_unordered();
		volatile uint64_t end;

		for (int i = 0; i < LOG_STAMPS_MEASURED; i++)
			end = arch_ticks_unordered();
		least = MIN(least, end - start);
	}
	return MAX(least, 1);
}

uint8_t *
clocks_log(uint8_t *at, struct log_reading begin)
{
	struct log_clocks record = {.head = {TAG_RECORD, RECORD_CLOCKS,
					sizeof(record) - sizeof(record.head)},
	    .begin = begin};

	if (stamps_ticks == 0)
		stamps_ticks = measure_stamps();
	record.stamps_ticks = stamps_ticks;
	record.end.cpu_nanoseconds = sys_clock(CLOCK_THREAD_CPUTIME_ID);
	record.end.ticks = arch_ticks();
	return log_put(at, &record, sizeof(record));
}

void
clocks_log_last(struct stream *stream, uint8_t *cursor)
{
	struct log_reading begin;

	if (!are_on || stream->is_in_gap)
		return;
	begin = clocks_read();
	if (stream_make_room(stream, cursor)) {
		stream->saved_end = clocks_log(stream->saved_end, begin);
		stream_commit(stream, NULL);
	}
}
