/* Reads a loose trace in every way, and checks what the library promises. */

#include <assert.h>
#include <mttrace.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "loose.h"

/* A few bytes of log can stand for very many events. */
#define BATCHES_MAX 200

static volatile uint64_t sink;
static char last_name[MT_NAME_SIZE];

static void
touch_value(const struct mt_value *value)
{
	assert(value->element_size <= value->size);
	sink += strlen(value->type);
	if (value->size != 0)
		sink += value->bytes[0] + value->bytes[value->size - 1];
}

static void
touch_event(const struct mt_program *program, const struct mt_batch *batch,
    const struct mt_event *event)
{
	struct mt_value value;
	const struct mt_site *site;

	assert(event->site < program->site_count);
	assert(event->caller < program->site_count);
	assert(event->kind < MT_KIND_COUNT);
	site = program->sites[event->site];
	assert(
	    site->owner != NULL || (MT_WANT(event->kind) & MT_WANT_STACK) == 0);
	assert(site->edge != NULL ||
	    (event->kind != MT_BRANCH && event->kind != MT_JUMP));
	sink += strlen(site->position->function) + strlen(site->name) +
	    strlen(mt_label(batch, event)) + mt_pc(batch, event) +
	    mt_local_address(batch, event, 0);
	if (mt_result(batch, event, &value))
		touch_value(&value);
	for (size_t n = 0; mt_operand(batch, event, n, &value); n++) {
		touch_value(&value);
		if (mt_pointee(batch, event, n, &value))
			touch_value(&value);
	}
}

/* Returns whether it reached the end. */
static bool
read_events(
    struct mt_reader *reader, unsigned wanted, const struct mt_moment *from)
{
	const struct mt_batch *batch;

	mt_seek(reader, wanted, from, NULL);
	for (int i = 0; i < BATCHES_MAX; i++) {
		if (mt_next(reader, &batch) != 1)
			return true;
		assert(batch->count != 0);
		assert(batch->thread - 1 < batch->process->threads);
		if ((wanted & MT_WANT_IDS) != 0)
			mt_event_name(batch->process,
			    mt_event_id(batch, batch->events), last_name);
		for (size_t j = 0; j < batch->count; j++) {
			assert((wanted & MT_WANT(batch->events[j].kind)) != 0);
			touch_event(
			    mt_program(reader), batch, &batch->events[j]);
		}
	}
	return false;
}

static void
seek_about(struct mt_reader *reader, uint64_t *counts)
{
	const struct mt_process *process = mt_program(reader)->processes[0];
	unsigned wanted = MT_WANT_KNOWN | MT_WANT_OPEN_FRAMES;
	struct mt_moment moment, cut;

	if (mt_find_name(reader, last_name, &moment))
		read_events(reader, wanted, &moment);
	if (mt_find_share(reader, 0.6, &moment) &&
	    mt_find_cut(reader, &moment, -1, &cut))
		mt_tally_between(reader, 0, &cut, &moment, counts);
	mt_drop_repeats(reader, 6, 63, counts);
	if (mt_find_time(reader, process, process->end_time - 1000, &moment) &&
	    mt_find_cut(reader, &moment, 1, &cut))
		read_events(reader, wanted, &cut);
}

static void
read_trace(const char *path)
{
	struct mt_reader *reader = mt_open();

	if (mt_add(reader, path) &&
	    read_events(reader, MT_WANT_KNOWN | MT_WANT_IDS, NULL)) {
		uint64_t *counts =
		    calloc(mt_program(reader)->site_count, sizeof(*counts));

		read_events(reader, MT_WANT_STACK, NULL);
		for (size_t i = 0; i < mt_program(reader)->function_count; i++)
			mt_free_loops(
			    mt_find_loops(mt_program(reader)->functions[i]));
		mt_tally(reader, 0, counts);
		sink += strlen(mt_shortfall(mt_program(reader)->processes[0]));
		seek_about(reader, counts);
		free(counts);
	}
	mt_close(reader);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	FILE *file = fdopen(memfd_create("trace", 0), "w");
	char path[64];

	setenv("MTTRACE_JIT", "2", 0);
	write_sealed(file, bytes, size);
	fflush(file);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(file));
	read_trace(path);
	fclose(file);
	return 0;
}
