/* Reads a loose trace in every way, and checks what the library promises. */

#include <assert.h>
#include <mttrace.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "debug_state.h"
#include "loose.h"

/* A few bytes of log can stand for very many events. */
#define BATCHES_MAX 200

static volatile uint64_t sink;
static char last_name[MT_NAME_SIZE];

static void
touch_bytes(const void *bytes, size_t size)
{
	if (size != 0)
		sink +=
		    ((const char *)bytes)[0] + ((const char *)bytes)[size - 1];
}

static void
touch_value(const struct mt_value *value)
{
	assert(value->element_size <= value->size);
	sink += strlen(value->type);
	touch_bytes(value->bytes, value->size);
}

static void
touch_type(const struct mt_type *type)
{
	if (type == NULL)
		return;
	sink += strlen(type->name) + strlen(type->keyword) + strlen(type->file);
	for (size_t i = 0; i < type->member_count; i++)
		sink += strlen(type->members[i].name) +
		    strlen(type->declarations[i].text);
}

static void
touch_function(
    const struct mt_program *program, const struct mt_function *function)
{
	struct mt_loops *loops = mt_find_loops(function);

	for (size_t i = 0; i < loops->count; i++)
		sink += loops->loops[i]->position->line +
		    strlen(loops->loops[i]->header->name);
	mt_free_loops(loops);
	for (size_t i = 0; i < function->cost_count; i++)
		sink += strlen(function->costs[i].block->name) +
		    strlen(function->costs[i].position->checksum);
	for (size_t i = 0; i < function->flow_count; i++) {
		const struct mt_flow *flow = &function->flows[i];

		assert(program->sites[flow->site]->owner == function);
		assert(flow->source != MT_FROM_SITE ||
		    program->sites[flow->from]->owner == function);
	}
}

static void
touch_state(struct mt_state state)
{
	for (size_t i = 0; i < state.unit_count; i++) {
		const struct mt_state_unit *unit = &state.units[i];

		touch_bytes(unit->declarations,
		    unit->declaration_count * sizeof(*unit->declarations));
		touch_bytes(unit->addresses,
		    unit->address_count * sizeof(*unit->addresses));
		assert(unit->strings[unit->strings_size - 1] == '\0');
	}
	for (size_t i = 0; i < state.memory_count; i++)
		if (state.memory[i].bytes != NULL)
			touch_bytes(
			    state.memory[i].bytes, state.memory[i].size);
}

static void
touch_program(const struct mt_program *program)
{
	const struct mt_process *process = program->processes[0];

	for (size_t i = 0; i < program->function_count; i++)
		touch_function(program, program->functions[i]);
	for (size_t i = 0; i < program->site_count; i++) {
		touch_type(program->sites[i]->type);
		touch_type(program->sites[i]->result_type);
		sink += mt_state_of_site(program->sites[i]).state;
	}
	for (size_t i = 0; i < process->module_count; i++)
		sink += strlen(process->modules[i]->path) +
		    strlen(process->modules[i]->build_id);
	touch_state(mt_state_of(process));
	sink += strlen(mt_shortfall(process));
}

static void
touch_event(const struct mt_program *program, const struct mt_batch *batch,
    const struct mt_event *event)
{
	struct mt_value value;
	const struct mt_site *site;

	assert(event->site < program->site_count);
	assert(event->kind == MT_CLOCK || event->caller < program->site_count);
	assert(event->kind < MT_KIND_COUNT);
	site = program->sites[event->site];
	assert(
	    site->owner != NULL || (MT_WANT(event->kind) & MT_WANT_STACK) == 0);
	assert(site->edge != NULL ||
	    (event->kind != MT_BRANCH && event->kind != MT_JUMP));
	sink += strlen(site->position->function) + strlen(site->name) +
	    strlen(mt_label(batch, event)) + mt_pc(batch, event) +
	    mt_local_address(batch, event, 0);
	if (event->kind == MT_CONTENTS) {
		const uint8_t *bytes;
		size_t size = mt_state_bytes(batch, event, &bytes);

		touch_bytes(bytes, size);
	}
	if (event->kind == MT_SYNC)
		sink += strlen(mt_sync_name(event->code)) +
		    strlen(mt_order_name(site->order));
	if (mt_result(batch, event, &value))
		touch_value(&value);
	for (size_t n = 0; mt_operand(batch, event, n, &value); n++) {
		touch_value(&value);
		if (mt_pointee(batch, event, n, &value))
			touch_value(&value);
	}
}

static void
touch_copy_of_last(
    const struct mt_program *program, const struct mt_batch *batch)
{
	void *memory = malloc(mt_copy_size(batch, 1));
	const struct mt_batch *copy =
	    mt_copy_batch(memory, batch, &(uint32_t){batch->count - 1}, 1);

	touch_event(program, copy, copy->events);
	free(memory);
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
		touch_copy_of_last(mt_program(reader), batch);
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
	mt_drop_empty_frames(reader, true);
	read_events(reader, wanted, NULL);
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
		struct mt_reader *cursor = mt_cursor(reader);

		touch_program(mt_program(reader));
		read_events(reader, MT_WANT_STACK, NULL);
		mt_tally(reader, 0, counts);
		seek_about(cursor, counts);
		mt_close(cursor);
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
