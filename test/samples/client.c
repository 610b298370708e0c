/*
 * usage: client TRACE
 *
 * A client of libmttrace that relies on all that the first release promised.
 * Like many, it has arrays with an element for each kind that it knows.
 */
#include <assert.h>
#include <inttypes.h>
#include <mttrace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KINDS (MT_CALL + 1)

static uint64_t sum;

static void
add(uint64_t number)
{
	sum = sum * 1000003 + number;
}

static void
add_type(const struct mt_type *type)
{
	for (size_t i = 0; type != NULL && i < type->member_count; i++)
		add(type->members[i].offset + strlen(type->members[i].name));
}

static void
add_function(const struct mt_function *function)
{
	add(strlen(function->position->function) + function->position->line);
	for (size_t i = 0; i < function->block_count; i++)
		add(strlen(function->blocks[i].name));
	for (size_t i = 0; i < function->edge_count; i++)
		add(function->edges[i].to - function->blocks);
	for (size_t i = 0; i < function->local_count; i++)
		add(function->locals[i].size);
}

static void
add_program(const struct mt_program *program)
{
	const struct mt_process *process = program->processes[0];

	for (size_t i = 0; i < program->function_count; i++)
		add_function(program->functions[i]);
	for (size_t i = 0; i < program->site_count; i++) {
		assert(program->sites[i]->kind < KINDS);
		add(program->sites[i]->kind);
		add_type(program->sites[i]->type);
	}
	for (size_t i = 0; i < process->global_count; i++)
		add(process->globals[i].address);
	add(process->threads + process->signal + strlen(mt_shortfall(process)));
}

static void
add_event(const struct mt_batch *batch, const struct mt_event *event)
{
	struct mt_value value;

	add(event->address + event->size + event->site + event->caller);
	add(event->flags + event->code + batch->thread);
	add(mt_pc(batch, event) + mt_local_address(batch, event, 0) +
	    strlen(mt_label(batch, event)));
	if (mt_result(batch, event, &value) ||
	    mt_operand(batch, event, 0, &value))
		add(value.bytes[0]);
}

int
main(int argc, char **argv)
{
	struct mt_reader *reader = mt_open();
	uint64_t by_kind[KINDS] = {0}, *counts;
	const struct mt_program *program;
	const struct mt_batch *batch;

	if (argc != 2 || !mt_add(reader, argv[1]))
		return 2;
	add_program(program = mt_program(reader));
	mt_start(reader, MT_WANT_ALL);
	while (mt_next(reader, &batch) == 1)
		for (size_t i = 0; i < batch->count; i++) {
			assert(batch->events[i].kind < KINDS);
			by_kind[batch->events[i].kind]++;
			add_event(batch, &batch->events[i]);
		}
	counts = calloc(program->site_count, sizeof(*counts));
	if (!mt_tally(reader, 0, counts))
		return 2;
	for (size_t i = 0; i < program->site_count; i++)
		add(counts[i]);
	for (int kind = 0; kind < KINDS; kind++)
		printf("%s=%" PRIu64 " ", mt_kind_name(kind), by_kind[kind]);
	printf("%016" PRIx64 "\n", sum);
	free(counts);
	mt_close(reader);
	return 0;
}
