/*
 * In a server, each thread touches each of many records a few times from many
 * sites. Following all those uses would take gigabytes, and none of them could
 * count as contention. So a pass that only counts them comes first. It also
 * clears the lines on which no two busy uses could be rivals, which is most.
 */
#include "analysis/cache/sharing/use_filter.h"

#include "analysis/event_bits.h"
#include "state/extent.h"

/* Fewer suspects are followed sooner than their uses can be counted. */
#define MANY_SUSPECTS 1024

/* More suspects than this share blocks of counts. */
#define MAX_BLOCKS (1 << 17)

/* A line's counts are fetched so many accesses early. */
enum { AHEAD = 8 };

/* What is known of the uses of a line that have MIN_INTERLEAVED accesses. */
struct busy_uses {
	uint32_t first_thread; /* Or 0. */
	bool has_other_thread, has_store;
};

struct counter {
	struct analysis analysis;
	struct use_filter *filter;
	struct busy_uses lines[LINE_FILTER_SIZE];
};

void
use_filter_pick(
    const struct use_filter *filter, const struct span *span, uint64_t *picks)
{
	const unsigned shift = filter->lines.shift;

	for (size_t first = 0; first < span->count; first += WORD_EVENTS) {
		const struct mt_event *start = &span->events[first];
		const struct mt_event *event =
		    start + MIN(span->count - first, WORD_EVENTS);
		uint64_t bits = 0;

		while (event-- != start)
			bits = 2 * bits +
			    ((int)use_filter_has_line(
				 filter, event->address >> shift) |
				!is_within_line(event, shift));
		*picks++ = bits & event_bits(span, first, MT_WANT_ACCESSES);
	}
}

/* A scan only reads the filter's lines, so the filter serves as every part. */
static void *
new_part(const struct analysis *analysis)
{
	return ((const struct counter *)analysis)->filter;
}

static void
scan(void *part, const struct span *span, uint64_t *picks)
{
	use_filter_pick(part, span, picks);
}

/* Uses may share a count, so every access that finds it full is noted. */
static inline void
count_use(struct counter *counter, const struct mt_batch *batch,
    const struct mt_event *access, uint64_t line)
{
	uint8_t *count = use_filter_count(counter->filter, batch, access, line);
	struct busy_uses *busy = &counter->lines[line % LINE_FILTER_SIZE];
	uint32_t thread = thread_among_processes(batch->process, batch->thread);

	if ((*count += *count < MIN_INTERLEAVED) < MIN_INTERLEAVED)
		return;
	if (busy->first_thread == 0)
		busy->first_thread = thread;
	busy->has_other_thread |= thread != busy->first_thread;
	busy->has_store |= access->kind == MT_STORE;
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct counter *counter = (struct counter *)analysis;
	const struct use_filter *filter = counter->filter;
	const unsigned shift = filter->lines.shift;

	(void)state;
	for (size_t n = 0; n < span->count; n++) {
		const struct mt_event *access = &span->events[n];

		if (n + AHEAD < span->count)
			__builtin_prefetch(use_filter_count(filter, span->batch,
			    access + AHEAD, access[AHEAD].address >> shift));
		for (struct extent lines = extent_of(access, shift);
		    lines.first <= lines.last; lines.first++)
			if (use_filter_has_line(filter, lines.first))
				count_use(
				    counter, span->batch, access, lines.first);
	}
}

static void
count_uses(struct use_filter *filter, struct session *session)
{
	static const struct analysis_methods methods = {
	    .take = take, .scan = scan, .new_part = new_part};
	g_autofree struct counter *counter = g_new0(struct counter, 1);
	uint32_t next = 0;

	for (size_t n = 0; n < LINE_FILTER_SIZE; n++)
		if (filter->lines.is_wanted[n])
			filter->blocks[n] = next++ % MAX_BLOCKS;
	filter->counts = g_new0(count_block, MIN(next, MAX_BLOCKS));
	counter->analysis = (struct analysis){.methods = &methods,
	    .events = MT_WANT_ACCESSES,
	    .line_filter = &filter->lines};
	counter->filter = filter;
	analysis_run(session, &counter->analysis);
	filter->has_lines = false;
	for (size_t n = 0; n < LINE_FILTER_SIZE; n++)
		filter->has_lines |= filter->lines.is_wanted[n] =
		    counter->lines[n].has_other_thread &&
		    counter->lines[n].has_store;
}

struct use_filter *
use_filter_new(struct session *session, const struct suspects *suspects)
{
	struct use_filter *filter = g_new0(struct use_filter, 1);
	size_t count = 0;

	filter->lines.shift = suspects->shift;
	for (size_t i = 0; i < session->program->process_count; i++) {
		const GArray *lines = suspects->by_process[i];

		for (unsigned n = 0; lines != NULL && n < lines->len;
		    n++, count++)
			filter->lines
			    .is_wanted[g_array_index(lines, uint64_t, n) %
				LINE_FILTER_SIZE] = true;
	}
	filter->has_lines = count != 0;
	if (count >= MANY_SUSPECTS)
		count_uses(filter, session);
	return filter;
}

void
use_filter_free(struct use_filter *filter)
{
	g_free(filter->counts);
	g_free(filter);
}
