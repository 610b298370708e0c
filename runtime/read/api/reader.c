/* The library's entry points: a set of traces, read one after another. */

#include <stdlib.h>

#include "base/failure.h"
#include "event_kinds.h"
#include "replay/tally.h"

#define TALLIED_KINDS                                               \
	(MT_WANT_ACCESSES | MT_WANT(MT_BRANCH) | MT_WANT(MT_JUMP) | \
	    MT_WANT(MT_ALLOC) | MT_WANT(MT_FREE) | MT_WANT(MT_OP) | \
	    MT_WANT(MT_SELECT))

struct mt_reader {
	struct mt_program program;
	struct catalog catalog;
	VECTOR(struct mt_process *) processes; /* Each begins a struct trace. */
	struct trace *opening;
	struct merge merge;
	struct parcel parcel;
	size_t next_trace;
	uint64_t bytes, bytes_done;
	char error[FAILURE_SIZE];

	/* The arguments and the result of the call in progress. */
	const char *path;
	uint32_t thread;
	bool has_batch;
};

static void
publish_program(struct mt_reader *reader)
{
	const struct catalog *catalog = &reader->catalog;

	reader->program = (struct mt_program){
	    .processes =
		(const struct mt_process *const *)reader->processes.items,
	    .functions = catalog->functions.items,
	    .sites = catalog->sites.items,
	    .process_count = reader->processes.count,
	    .function_count = catalog->functions.count,
	    .site_count = catalog->sites.count,
	    .kinds = catalog->kinds};
}

static void
prepare(void *argument)
{
	struct mt_reader *reader = argument;

	catalog_init(&reader->catalog);
	reader->parcel.catalog = &reader->catalog;
	reader->parcel.wanted = FIRST_KINDS;
	publish_program(reader);
}

struct mt_reader *
mt_open(void)
{
	struct mt_reader *reader = calloc(1, sizeof(*reader));

	if (reader != NULL && !attempt(prepare, reader, reader->error)) {
		mt_close(reader);
		return NULL;
	}
	return reader;
}

static struct trace *
trace_at(const struct mt_reader *reader, size_t index)
{
	return (struct trace *)reader->processes.items[index];
}

static void
free_trace(struct trace *trace)
{
	if (trace != NULL)
		trace_clear(trace);
	free(trace);
}

void
mt_close(struct mt_reader *reader)
{
	if (reader == NULL)
		return;
	merge_close(&reader->merge);
	for (size_t i = 0; i < reader->processes.count; i++)
		free_trace(trace_at(reader, i));
	VECTOR_CLEAR(&reader->processes);
	parcel_clear(&reader->parcel);
	catalog_clear(&reader->catalog);
	free(reader);
}

const char *
mt_error(const struct mt_reader *reader)
{
	return reader->error;
}

static void
insert_process(struct mt_reader *reader, struct mt_process *process)
{
	size_t i = reader->processes.count;
	struct mt_process **list;

	VECTOR_PUSH(&reader->processes, process);
	list = reader->processes.items;
	for (; i != 0 && list[i - 1]->start_time > process->start_time; i--) {
		list[i] = list[i - 1];
		list[i]->index = i;
	}
	list[i] = process;
	process->index = i;
	reader->bytes += process->bytes;
}

static void
add_trace(void *argument)
{
	struct mt_reader *reader = argument;

	reader->opening = calloc(1, sizeof(struct trace));
	if (reader->opening == NULL)
		fail_for_memory();
	trace_open(reader->opening, &reader->catalog, reader->path);
	insert_process(reader, &reader->opening->about);
}

bool
mt_add(struct mt_reader *reader, const char *path)
{
	bool is_added;

	reader->path = path;
	reader->opening = NULL;
	is_added = attempt(add_trace, reader, reader->error);
	if (!is_added)
		free_trace(reader->opening);
	publish_program(reader);
	return is_added;
}

const struct mt_program *
mt_program(const struct mt_reader *reader)
{
	return &reader->program;
}

void
mt_start(struct mt_reader *reader, unsigned wanted)
{
	merge_close(&reader->merge);
	reader->parcel.wanted =
	    wanted >> 31 != 0 ? wanted & FIRST_KINDS : wanted;
	reader->parcel.tally = NULL;
	reader->next_trace = 0;
	reader->bytes_done = 0;
}

static void
find_batch(void *argument)
{
	struct mt_reader *reader = argument;
	struct merge *merge = &reader->merge;

	reader->has_batch = false;
	while (!reader->has_batch) {
		if (merge->decoder.trace == NULL) {
			if (reader->next_trace == reader->processes.count)
				return;
			merge_open(merge,
			    trace_at(reader, reader->next_trace++),
			    &reader->parcel, 0);
		}
		if (merge_next(merge)) {
			reader->has_batch = reader->parcel.batch.count != 0;
		} else {
			reader->bytes_done += merge->decoder.trace->about.bytes;
			merge_close(merge);
		}
	}
}

int
mt_next(struct mt_reader *reader, const struct mt_batch **batch)
{
	if (!attempt(find_batch, reader, reader->error)) {
		merge_close(&reader->merge);
		return -1;
	}
	*batch = &reader->parcel.batch;
	return reader->has_batch;
}

static void
tally_all(void *argument)
{
	struct mt_reader *reader = argument;

	while (reader->next_trace < reader->processes.count) {
		struct trace *trace = trace_at(reader, reader->next_trace++);

		tally_trace(
		    &reader->merge, trace, &reader->parcel, reader->thread);
		reader->bytes_done += trace->about.bytes;
	}
}

bool
mt_tally(struct mt_reader *reader, uint32_t thread, uint64_t *counts)
{
	bool is_counted;

	mt_start(reader, TALLIED_KINDS);
	reader->parcel.tally = counts;
	reader->thread = thread;
	is_counted = attempt(tally_all, reader, reader->error);
	merge_close(&reader->merge);
	reader->parcel.tally = NULL;
	return is_counted;
}

double
mt_progress(const struct mt_reader *reader)
{
	const struct trace *trace = reader->merge.decoder.trace;
	double done = (double)reader->bytes_done;

	if (trace != NULL)
		done +=
		    merge_progress(&reader->merge) * (double)trace->about.bytes;
	return reader->bytes != 0 ? done / (double)reader->bytes : 1;
}
