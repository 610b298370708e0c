/*
 * usage: seek TRACE...
 *
 * Reads the traces from start to end, and then checks that every way of seeking
 * gives exactly the same events, ids and call stacks. Each check has a reader
 * of its own, which has no checkpoints from the ones before.
 */
#include <err.h>
#include <mttrace.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ALL (MT_WANT_KNOWN | MT_WANT_IDS)
#define STREAMS 256
#define DEPTH 65536
#define CUTS_MAX 4096
#define CUT_BYTES 40000

/* What the run was like just before one of its events. */
struct entry {
	struct mt_moment moment;
	uint64_t event, stacks; /* Hashes. */
	uint32_t site;
	uint8_t kind;
};

/* A hash of each stream's frames, by depth. */
struct stacks {
	uint64_t hashes[STREAMS][DEPTH], sum;
	size_t depths[STREAMS];
	uint32_t process;
};

static char **paths;
static struct entry *run;
static size_t length;

static uint64_t
mix(uint64_t hash, uint64_t value)
{
	return ((hash << 5 | hash >> 59) ^ value) * 0x9e3779b97f4a7c15;
}

static size_t
random_below(size_t limit)
{
	static uint64_t state = 1;

	state = mix(state, 1);
	return (state >> 20) % limit;
}

static struct mt_reader *
open_traces(void)
{
	struct mt_reader *reader = mt_open();

	for (char **path = paths; *path != NULL; path++)
		if (!mt_add(reader, *path))
			errx(2, "%s", mt_error(reader));
	return reader;
}

static uint64_t
hash_event(const struct mt_batch *batch, const struct mt_event *event)
{
	return mix(mix(mix(mix(event->address, event->size),
			   (uint64_t)event->site << 32 | event->caller),
		       event->kind << 16 | event->flags << 8 | event->code),
	    batch->stream);
}

static void
begin_batch(struct stacks *stacks, const struct mt_batch *batch)
{
	if (stacks->process == batch->process->index)
		return;
	stacks->process = batch->process->index;
	stacks->sum = 0;
	memset(stacks->depths, 0, sizeof(stacks->depths));
}

static void
follow_stack(struct stacks *stacks, const struct mt_batch *batch,
    const struct mt_event *event)
{
	uint64_t *hashes = stacks->hashes[batch->stream % STREAMS];
	size_t *depth = &stacks->depths[batch->stream % STREAMS];

	if (event->kind == MT_ENTER || event->kind == MT_PUSH)
		stacks->sum += hashes[(*depth)++ % DEPTH] =
		    mix(mix(event->address, event->site), event->caller);
	if (event->kind == MT_LEAVE || event->kind == MT_POP)
		stacks->sum -= hashes[--*depth % DEPTH];
}

static void
read_whole_run(void)
{
	struct stacks *stacks = calloc(1, sizeof(*stacks));
	struct mt_reader *reader = open_traces();
	const struct mt_batch *batch;

	mt_start(reader, ALL);
	while (mt_next(reader, &batch) == 1) {
		struct entry *longer =
		    realloc(run, (length + batch->count + 1) * sizeof(*run));

		if (longer == NULL)
			abort();
		run = longer;
		begin_batch(stacks, batch);
		for (size_t i = 0; i < batch->count; i++, length++) {
			const struct mt_event *event = &batch->events[i];

			run[length] = (struct entry){mt_moment_of(batch, event),
			    hash_event(batch, event), stacks->sum, event->site,
			    event->kind};
			follow_stack(stacks, batch, event);
			if (length != 0 &&
			    mt_compare(&run[length - 1].moment,
				&run[length].moment) >= 0)
				errx(1, "event %zu is out of order", length);
		}
	}
	if (length == 0)
		errx(1, "there are no events");
	run[length].moment = mt_end(reader);
	mt_close(reader);
	free(stacks);
}

/* The number of events before a moment. */
static size_t
index_of(const struct mt_moment *moment)
{
	size_t low = 0, high = length;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (mt_compare(&run[middle].moment, moment) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static size_t
next_wanted(size_t index, size_t end, unsigned wanted)
{
	while (index < end && (wanted & MT_WANT(run[index].kind)) == 0)
		index++;
	return index;
}

static void
check_slice(struct mt_reader *reader, unsigned wanted,
    const struct mt_moment *from, const struct mt_moment *to)
{
	struct stacks *stacks = calloc(1, sizeof(*stacks));
	size_t end = index_of(to), next = index_of(from);
	const struct mt_batch *batch;

	mt_seek(reader, wanted, from, to);
	while (mt_next(reader, &batch) == 1) {
		begin_batch(stacks, batch);
		for (size_t i = 0; i < batch->count; i++) {
			const struct mt_event *event = &batch->events[i];

			if (batch->is_open_frames) {
				follow_stack(stacks, batch, event);
				continue;
			}
			next = next_wanted(next, end, wanted);
			if (next == end ||
			    run[next].event != hash_event(batch, event) ||
			    ((wanted & MT_WANT_IDS) != 0 &&
				run[next].moment.id !=
				    mt_event_id(batch, event)))
				errx(1,
				    "event %zu differs in the slice %zu..%zu",
				    next, index_of(from), end);
			if ((wanted & MT_WANT_OPEN_FRAMES) != 0 &&
			    run[next].stacks != stacks->sum)
				errx(1, "the stacks differ at event %zu", next);
			follow_stack(stacks, batch, event);
			next++;
		}
	}
	if (next_wanted(next, end, wanted) != end)
		errx(1, "a slice ends at event %zu, not at %zu", next, end);
	free(stacks);
}

static void
check_tally(struct mt_reader *reader, size_t first, size_t end)
{
	const struct mt_program *program = mt_program(reader);
	uint64_t *counts = calloc(program->site_count, sizeof(*counts));

	if (!mt_tally_between(
		reader, 0, &run[first].moment, &run[end].moment, counts))
		errx(1, "%s", mt_error(reader));
	for (size_t i = first; i < end; i++)
		counts[run[i].site] -= run[i].kind <= MT_SELECT;
	for (size_t i = 1; i < program->site_count; i++)
		if (program->sites[i]->kind <= MT_SELECT && counts[i] != 0)
			errx(1, "the tally of %zu..%zu differs", first, end);
	free(counts);
}

static struct mt_moment
by_name(struct mt_reader *reader, size_t index)
{
	struct mt_moment moment = run[index].moment;
	char name[MT_NAME_SIZE];

	mt_event_name(
	    mt_program(reader)->processes[moment.process], moment.id, name);
	if (!mt_find_name(reader, name, &moment))
		errx(1, "%s", mt_error(reader));
	if (index_of(&moment) != index)
		errx(1, "%s is not event %zu", name, index);
	return moment;
}

static void
check_window(size_t first)
{
	size_t end = first + random_below(3000);
	struct mt_reader *reader = open_traces();
	struct mt_moment from = by_name(reader, first);

	end = end < length ? end : length;
	check_slice(reader, ALL | MT_WANT_OPEN_FRAMES, &from, &run[end].moment);
	check_slice(reader, MT_WANT(MT_STORE) | MT_WANT(MT_LEAVE) | MT_WANT_IDS,
	    &from, &run[end].moment);
	check_tally(reader, first, end);
	mt_close(reader);
}

static void
check_shares_and_times(void)
{
	struct mt_reader *reader = open_traces();
	const struct mt_process *process = mt_program(reader)->processes[0];
	struct mt_moment shares[8], times[8];

	for (int i = 7; i >= 0; i--)
		if (!mt_find_share(reader, i / 7.0, &shares[i]) ||
		    !mt_find_time(reader, process,
			process->start_time +
			    (process->end_time - process->start_time) * i / 6,
			&times[i]))
			errx(1, "%s", mt_error(reader));
	for (int i = 0; i < 7; i++) {
		if (mt_compare(&shares[i], &shares[i + 1]) > 0 ||
		    mt_compare(&times[i], &times[i + 1]) > 0)
			errx(1, "shares or times are out of order");
		if (length > 100000 &&
		    index_of(&shares[i + 1]) - index_of(&shares[i]) >
			length / 3)
			errx(1,
			    "a seventh of the log has a third of the events");
		check_slice(reader, ALL, &shares[i], &shares[i + 1]);
		check_slice(reader, MT_WANT_ACCESSES, &times[i], &times[i + 1]);
	}
	mt_close(reader);
}

struct worker {
	pthread_t thread;
	struct mt_reader *cursor;
	const struct mt_moment *cuts;
	size_t first, count;
};

static void *
read_alternate_slices(void *argument)
{
	const struct worker *worker = argument;

	for (size_t i = worker->first; i + 1 < worker->count; i += 2) {
		const struct mt_moment *a = &worker->cuts[i], *b = a + 1;
		bool is_forward = mt_compare(a, b) < 0;

		check_slice(worker->cursor, MT_WANT_KNOWN | MT_WANT_OPEN_FRAMES,
		    is_forward ? a : b, is_forward ? b : a);
	}
	return NULL;
}

/* Returns the number of slices. */
static size_t
check_cuts(int64_t bytes)
{
	static struct mt_moment cuts[CUTS_MAX];
	struct mt_reader *reader = open_traces();
	struct mt_moment ends[] = {{0}, mt_end(reader)};
	struct worker workers[2];
	size_t count = 1;

	cuts[0] = ends[bytes < 0];
	for (; mt_compare(&cuts[count - 1], &ends[bytes > 0]) != 0; count++)
		if (count == CUTS_MAX ||
		    !mt_find_cut(reader, &cuts[count - 1], bytes, &cuts[count]))
			errx(1, "the cuts do not reach the end");
	for (size_t i = 0; i < 2; i++) {
		workers[i] = (struct worker){
		    .cursor = mt_cursor(reader), cuts, i, count};
		pthread_create(&workers[i].thread, NULL, read_alternate_slices,
		    &workers[i]);
	}
	for (size_t i = 0; i < 2; i++) {
		pthread_join(workers[i].thread, NULL);
		mt_close(workers[i].cursor);
	}
	mt_close(reader);
	return count - 1;
}

int
main(int argc, char **argv)
{
	size_t slices;

	if (argc < 2)
		errx(2, "usage: seek TRACE...");
	paths = argv + 1;
	read_whole_run();
	check_window(0);
	check_window(length - 1);
	for (int i = 0; i < 12; i++)
		check_window(random_below(length));
	check_shares_and_times();
	check_cuts(-CUT_BYTES);
	slices = check_cuts(CUT_BYTES);
	printf("%zu events, %zu slices\n", length, slices);
	return 0;
}
