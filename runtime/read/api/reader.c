/* The library's entry points: a set of traces, read one after another. */
#include "api/reader.h"

#include <stdlib.h>
#include <sys/param.h>

#include "event_kinds.h"
#include "file/open.h"
#include "live/rounds.h"

struct addition {
	struct mt_reader *reader;
	const char *path, *name;
	bool is_last;
};

static void
publish_program(struct trace_set *set)
{
	const struct program *program = &set->program;

	set->about = (struct mt_program){
	    .processes = (const struct mt_process *const *)set->processes.items,
	    .functions = program->functions.items,
	    .sites = program->sites.items,
	    .process_count = set->processes.count,
	    .function_count = program->functions.count,
	    .site_count = program->sites.count,
	    .kinds = program->kinds,
	    .is_live = set->about.is_live};
}

static void
prepare(void *argument)
{
	struct mt_reader *reader = argument;

	if (!reader->is_cursor) {
		if ((reader->set = calloc(1, sizeof(*reader->set))) == NULL)
			fail_for_memory();
		program_init(&reader->set->program);
		publish_program(reader->set);
	}
	reader->batch.program = &reader->set->program;
	mt_start(reader, MT_WANT_ALL);
}

static struct mt_reader *
new_reader(struct trace_set *set)
{
	struct mt_reader *reader = calloc(1, sizeof(*reader));

	if (reader == NULL)
		return NULL;
	reader->set = set;
	reader->is_cursor = set != NULL;
	if (attempt(prepare, reader, reader->error))
		return reader;
	mt_close(reader);
	return NULL;
}

struct mt_reader *
mt_open(void)
{
	return new_reader(NULL);
}

struct mt_reader *
mt_cursor(const struct mt_reader *reader)
{
	return new_reader(reader->set);
}

static void
free_trace(struct trace *trace)
{
	if (trace == NULL)
		return;
	rounds_close(trace);
	trace_clear(trace);
	free(trace);
}

static void
free_set(struct trace_set *set)
{
	for (size_t i = 0; i < set->processes.count; i++)
		free_trace((struct trace *)set->processes.items[i]);
	VECTOR_CLEAR(&set->processes);
	program_clear(&set->program);
	free(set);
}

void
mt_close(struct mt_reader *reader)
{
	if (reader == NULL)
		return;
	merge_close(&reader->merge);
	log_source_close(&reader->finder);
	batch_clear(&reader->batch);
	if (!reader->is_cursor && reader->set != NULL)
		free_set(reader->set);
	free(reader);
}

const char *
mt_error(const struct mt_reader *reader)
{
	return reader->error;
}

static void
insert_process(struct trace_set *set, struct mt_process *process)
{
	size_t i = set->processes.count;
	struct mt_process **list;

	VECTOR_PUSH(&set->processes, process);
	list = set->processes.items;
	for (; i != 0 && list[i - 1]->start_time > process->start_time &&
	    ((struct trace *)list[i - 1])->rounds == NULL;
	    i--) {
		list[i] = list[i - 1];
		list[i]->index = i;
	}
	list[i] = process;
	process->index = i;
	set->bytes += process->bytes;
}

static void
add_trace(void *argument)
{
	const struct addition *addition = argument;
	struct mt_reader *reader = addition->reader;

	if (reader->is_cursor)
		fail("%s: a cursor cannot add a trace; add it to the reader "
		     "before making cursors",
		    addition->path);
	reader->opening = calloc(1, sizeof(struct trace));
	if (reader->opening == NULL)
		fail_for_memory();
	trace_open(reader->opening, &reader->set->program, addition->path);
	insert_process(reader->set, &reader->opening->about);
}

bool
mt_add(struct mt_reader *reader, const char *path)
{
	bool is_added;

	reader->opening = NULL;
	is_added = attempt(add_trace,
	    &(struct addition){.reader = reader, .path = path}, reader->error);
	if (!is_added)
		free_trace(reader->opening);
	if (!reader->is_cursor)
		publish_program(reader->set);
	return is_added;
}

static void
add_round(void *argument)
{
	const struct addition *addition = argument;
	struct mt_reader *reader = addition->reader;
	struct trace_set *set = reader->set;

	if (set->processes.count == 0) {
		if ((reader->opening = calloc(1, sizeof(struct trace))) == NULL)
			fail_for_memory();
		rounds_open(reader->opening, addition->path, addition->name);
		insert_process(set, &reader->opening->about);
		reader->opening = NULL;
	}
	if (reader->is_cursor || trace_at(reader, 0)->rounds == NULL)
		fail("%s: a live trace must be its reader's first",
		    addition->name);
	rounds_advance(trace_at(reader, 0), &set->program, addition->is_last);
	set->bytes = trace_at(reader, 0)->about.bytes;
	set->about.is_live |= !addition->is_last;
}

bool
mt_add_round(
    struct mt_reader *reader, const char *path, const char *name, bool is_last)
{
	bool is_added;

	reader->opening = NULL;
	is_added = attempt(add_round,
	    &(struct addition){reader, path, name, is_last}, reader->error);
	free_trace(reader->opening);
	if (!reader->is_cursor)
		publish_program(reader->set);
	return is_added;
}

static void
release_round(void *argument)
{
	const struct mt_reader *reader = argument;

	if (reader->set->processes.count != 0 &&
	    trace_at(reader, 0)->has_more_rounds)
		rounds_release(trace_at(reader, 0));
}

bool
mt_release_round(struct mt_reader *reader)
{
	return attempt(release_round, reader, reader->error);
}

const struct mt_program *
mt_program(const struct mt_reader *reader)
{
	return &reader->set->about;
}

static struct trace *
take_next_trace(struct mt_reader *reader)
{
	struct trace *trace = trace_at(reader, reader->next_trace++);

	reader->bytes_opened += trace->about.bytes;
	return trace;
}

static bool
is_inside_item(const struct mt_moment *moment)
{
	return moment->id != id_item(moment->id) && moment->id < ID_OF_SIGNAL;
}

void
mt_seek(struct mt_reader *reader, unsigned wanted, const struct mt_moment *from,
    const struct mt_moment *to)
{
	struct selection *selection = &reader->selection;

	*selection = (struct selection){
	    .from = from != NULL ? *from : (struct mt_moment){.id = 0},
	    .to = to != NULL ? *to : (struct mt_moment){.process = UINT32_MAX},
	    .reads_ahead = !reader->is_cursor};
	if (mt_compare(&selection->to, &selection->from) < 0)
		selection->to = selection->from;
	if (wanted >> 31 != 0)
		wanted &= FIRST_KINDS;
	if (is_inside_item(&selection->from) || is_inside_item(&selection->to))
		wanted |= MT_WANT_IDS;
	reader->batch.wanted = wanted;
	reader->batch.tally = NULL;
	reader->next_trace = 0;
	reader->bytes_opened = 0;
	while (reader->next_trace <
	    MIN(selection->from.process, reader->set->processes.count))
		take_next_trace(reader);
	reader->is_in_trace = false;
}

void
mt_start(struct mt_reader *reader, unsigned wanted)
{
	mt_seek(reader, wanted, NULL, NULL);
}

void
mt_drop_repeats(struct mt_reader *reader, unsigned line_shift,
    uint64_t set_mask, uint64_t *dropped)
{
	struct repeat_geometry geometry = {0, 0};

	if (dropped != NULL && line_shift >= 3 && line_shift <= 12) {
		geometry = (struct repeat_geometry){1u << line_shift, 1};
		while ((set_mask & geometry.sets) != 0 &&
		    geometry.sets * geometry.line < REPEAT_BYTES_MAX)
			geometry.sets *= 2;
	}
	reader->batch.repeats = geometry;
	reader->batch.dropped = dropped;
}

void
mt_filter_lines(struct mt_reader *reader, const struct line_filter *filter)
{
	reader->batch.line_filter = filter;
}

void
mt_drop_empty_frames(struct mt_reader *reader, bool may_drop)
{
	reader->batch.drops_empty_frames = may_drop;
}

bool
reader_open_next(struct mt_reader *reader)
{
	struct mt_moment start = {.process = reader->next_trace};

	reader->is_in_trace =
	    reader->next_trace < reader->set->processes.count &&
	    mt_compare(&start, &reader->selection.to) < 0;
	if (reader->is_in_trace)
		merge_open(&reader->merge, take_next_trace(reader),
		    &reader->batch, &reader->selection);
	return reader->is_in_trace;
}

bool
reader_find_batch(struct mt_reader *reader)
{
	while (reader->is_in_trace || reader_open_next(reader)) {
		reader->is_in_trace = merge_next(&reader->merge);
		if (!reader->is_in_trace && reader->batch.is_counted != NULL)
			decoder_count_hits(
			    &reader->merge.decoder, reader->batch.dropped);
		else if (!reader->is_in_trace)
			native_collect(&reader->merge.decoder.native,
			    reader->batch.dropped);
		if (reader->is_in_trace && reader->batch.about.count != 0)
			return true;
	}
	return false;
}

bool
reader_attempt(struct mt_reader *reader, void (*work)(void *), void *argument)
{
	if (attempt(work, argument, reader->error))
		return true;
	merge_close(&reader->merge);
	log_source_close(&reader->finder);
	reader->is_in_trace = false;
	return false;
}

static void
find_batch(void *reader)
{
	reader_find_batch(reader);
}

int
mt_next(struct mt_reader *reader, const struct mt_batch **batch)
{
	if (!reader_attempt(reader, find_batch, reader))
		return -1;
	*batch = &reader->batch.about;
	return reader->is_in_trace;
}

double
mt_progress(const struct mt_reader *reader)
{
	double done = (double)reader->bytes_opened;

	if (reader->is_in_trace)
		done -= (1 - merge_progress(&reader->merge)) *
		    (double)reader->merge.decoder.trace->about.bytes;
	return reader->set->bytes != 0 ? done / (double)reader->set->bytes : 1;
}
