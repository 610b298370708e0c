/* Finds moments by time, by share of the log, and by distance from another. */

#include <sys/param.h>

#include "api/reader.h"
#include "replay/decode.h"
#include "replay/parts.h"

struct search {
	struct mt_reader *reader;
	struct mt_moment moment; /* Where it starts, and then what it found. */
	uint32_t process;
	uint64_t time;
	double share;
	int64_t bytes;
};

static bool
run_search(void (*work)(void *), struct search search, struct mt_moment *moment)
{
	bool is_found = reader_attempt(search.reader, work, &search);

	*moment = search.moment;
	return is_found;
}

static struct merge *
open_at_ticks(
    struct mt_reader *reader, uint32_t process, uint64_t ticks, unsigned wanted)
{
	mt_seek(reader, wanted,
	    &(struct mt_moment){.ticks = ticks, .process = process},
	    &(struct mt_moment){.process = process + 1});
	reader_open_next(reader);
	return &reader->merge;
}

/* When the last part to begin before a moment began. */
static uint64_t
latest_part_ticks(struct log_source *source, const struct mt_moment *moment)
{
	uint64_t ticks = 0;

	for (size_t i = 0; i < source->trace->streams.count; i++) {
		size_t part = part_at(source, i, moment);

		if (part != SIZE_MAX)
			ticks = MAX(ticks, part_ticks(source, part));
	}
	return ticks;
}

/*
 * A stream's time changes only at restarts and stamps, but timed code reads the
 * clock at each entry and exit. So an event before the moment that was found
 * may already be at the time sought. This searches the preceding part for one.
 */
static void
refine_by_events(struct search *search, uint64_t ticks)
{
	struct mt_reader *reader = search->reader;
	const struct mt_batch *batch = &reader->batch.about;
	struct mt_moment from = {.process = search->process, .ticks = ticks};
	struct log_source *source = &reader->finder;

	log_source_open(source, trace_at(reader, search->process));
	from.ticks = latest_part_ticks(source, &from);
	mt_seek(reader, MT_WANT(MT_ENTER) | MT_WANT(MT_LEAVE) | MT_WANT_IDS,
	    &from, &search->moment);
	while (reader_find_batch(reader))
		for (size_t i = 0; i < batch->count; i++)
			if ((batch->events[i].flags & MT_HAS_TIME) != 0 &&
			    batch->events[i].time >= search->time) {
				search->moment =
				    mt_moment_of(batch, &batch->events[i]);
				return;
			}
}

static void
find_time(void *argument)
{
	struct search *search = argument;
	const struct trace *trace = trace_at(search->reader, search->process);
	uint64_t ticks = trace_file_ticks(&trace->file, search->time);

	search->moment.process =
	    search->process + (search->time > trace->about.end_time);
	if (search->time <= trace->about.start_time ||
	    search->time > trace->about.end_time)
		return;
	search->moment = merge_moment(
	    open_at_ticks(search->reader, search->process, ticks, 0));
	if ((search->reader->set->program.kinds & MT_TRACE_TIME) != 0 &&
	    trace->about.threads == 1)
		refine_by_events(search, ticks);
}

bool
mt_find_time(struct mt_reader *reader, const struct mt_process *process,
    uint64_t time, struct mt_moment *moment)
{
	return run_search(find_time,
	    (struct search){
		.reader = reader, .process = process->index, .time = time},
	    moment);
}

static uint64_t
log_length(struct mt_reader *reader, uint32_t process)
{
	struct trace *trace = trace_at(reader, process);

	log_source_open(&reader->finder, trace);
	return parts_size(&reader->finder, 0, trace->log.count);
}

/* The length of all the parts that have begun by this time. */
static uint64_t
length_begun(struct log_source *source, uint64_t ticks)
{
	const struct trace *trace = source->trace;
	uint64_t length = 0;

	for (size_t i = 0; i < trace->streams.count; i++) {
		size_t part =
		    part_at(source, i, &(struct mt_moment){.ticks = ticks});

		if (part != SIZE_MAX)
			length += parts_size(
			    source, trace->streams.items[i].first, part + 1);
	}
	return length;
}

/* The latest time by which surely no more than this has been logged. */
static uint64_t
ticks_before_length(struct log_source *source, uint64_t length)
{
	uint64_t low = 0, high = UINT64_MAX;

	while (high - low > 1) {
		uint64_t middle = low + (high - low) / 2;

		if (length_begun(source, middle) <= length)
			low = middle;
		else
			high = middle;
	}
	return low;
}

static uint64_t
length_passed(struct merge *merge)
{
	const struct trace *trace = merge->decoder.trace;
	uint64_t length = 0;

	for (size_t i = 0; i < merge->streams.count; i++) {
		uint64_t position = stream_position(&merge->streams.items[i]);

		length += id_offset(position) +
		    parts_size(&merge->source, trace->streams.items[i].first,
			id_part(position));
	}
	return length;
}

static void
find_share(void *argument)
{
	struct search *search = argument;
	struct mt_reader *reader = search->reader;
	uint32_t count = reader->set->processes.count, process = 0;
	uint64_t length = 0;
	struct merge *merge;

	for (uint32_t i = 0; i < count; i++)
		length += log_length(reader, i);
	length = (uint64_t)((double)length * search->share);
	for (; process < count && length >= log_length(reader, process);
	    process++)
		length -= log_length(reader, process);
	search->moment.process = process;
	if (process == count)
		return;
	merge = open_at_ticks(
	    reader, process, ticks_before_length(&reader->finder, length), 0);
	merge_skip(merge, length - MIN(length, length_passed(merge)));
	search->moment = merge_moment(merge);
}

bool
mt_find_share(struct mt_reader *reader, double share, struct mt_moment *moment)
{
	if (share > 0 && share < 1)
		return run_search(find_share,
		    (struct search){.reader = reader, .share = share}, moment);
	*moment = share >= 1 ? mt_end(reader) : (struct mt_moment){.id = 0};
	return true;
}

/* A search for the nearest start of a part that is far enough away. */
struct cut {
	struct log_source *source;
	struct mt_moment from, best;
	uint64_t bytes;
	int direction;
};

/* Returns false if the part's start is on the wrong side of `from`. */
static bool
propose(struct cut *cut, uint32_t stream, size_t part)
{
	const struct trace *trace = cut->source->trace;
	struct mt_moment start = {.id = id_of_item(part, 0),
	    .process = trace->about.index,
	    .stream = stream};

	/* Ticks only order streams, and finding them takes unpacking. */
	if (trace->streams.count > 1 &&
	    (start.ticks = part_ticks(cut->source, part)) == 0)
		return false;
	if (mt_compare(&start, &cut->from) * cut->direction <= 0)
		return false;
	if (mt_compare(&start, &cut->best) * cut->direction < 0)
		cut->best = start;
	return true;
}

static void
look_ahead(struct cut *cut, uint32_t stream, size_t part)
{
	const struct trace *trace = cut->source->trace;
	uint64_t passed = 0;

	for (; part < trace->streams.items[stream].end;
	    part = trace_next_part(trace, part)) {
		if (passed >= cut->bytes && propose(cut, stream, part))
			return;
		passed += part_size(cut->source, part);
	}
}

static void
look_back(struct cut *cut, uint32_t stream, size_t part)
{
	const struct trace *trace = cut->source->trace;
	uint64_t passed = cut->from.stream == stream ?
	    id_offset(cut->from.id) :
	    part_size(cut->source, part);

	while (part > trace->streams.items[stream].first &&
	    !(passed >= cut->bytes && propose(cut, stream, part))) {
		part = trace_part_of(trace, part - 1);
		passed += part_size(cut->source, part);
	}
}

/* A short stream has no second part to cut at, so its start is proposed. */
static void
look_at_starts(struct cut *cut)
{
	const struct trace *trace = cut->source->trace;
	size_t count = trace->streams.count;
	uint64_t passed = 0;

	for (size_t n = 0; count > 1 && n < count; n++) {
		size_t i = cut->direction > 0 ? n : count - 1 - n;
		size_t first = trace->streams.items[i].first;

		if (is_before_moment(part_ticks(cut->source, first), i,
			&cut->from) == (cut->direction > 0))
			continue;
		if (passed >= cut->bytes && propose(cut, i, first))
			return;
		passed +=
		    parts_size(cut->source, first, trace->streams.items[i].end);
	}
}

static void
search_process(struct cut *cut)
{
	const struct trace *trace = cut->source->trace;

	for (size_t i = 0; i < trace->streams.count; i++) {
		size_t part = part_at(cut->source, i, &cut->from);

		if (cut->direction > 0)
			look_ahead(cut, i,
			    part != SIZE_MAX ? part :
					       trace->streams.items[i].first);
		else if (part != SIZE_MAX)
			look_back(cut, i, part);
	}
	look_at_starts(cut);
}

static void
find_cut(void *argument)
{
	struct search *search = argument;
	struct mt_reader *reader = search->reader;
	struct cut cut = {.source = &reader->finder,
	    .from = search->moment,
	    .bytes = search->bytes < 0 ? -(uint64_t)search->bytes :
					 MAX((uint64_t)search->bytes, 1),
	    .direction = search->bytes < 0 ? -1 : 1};
	struct mt_moment start = {.process = cut.from.process};

	if (cut.direction < 0 && mt_compare(&cut.from, &start) == 0 &&
	    start.process != 0)
		cut.from = moment_of_signal(start.process - 1);
	if (cut.from.process >= reader->set->processes.count)
		return;
	cut.best.process = cut.from.process + (cut.direction > 0);
	log_source_open(cut.source, trace_at(reader, cut.from.process));
	if (trace_has_checkpoints(cut.source->trace))
		search_process(&cut);
	search->moment = cut.best;
}

bool
mt_find_cut(struct mt_reader *reader, const struct mt_moment *from,
    int64_t bytes, struct mt_moment *moment)
{
	return run_search(find_cut,
	    (struct search){.reader = reader, .moment = *from, .bytes = bytes},
	    moment);
}
