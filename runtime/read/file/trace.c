#include "file/trace.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/event_id.h"
#include "base/failure.h"
#include "file/scan.h"
#include "log.h"

struct loaded_unit {
	uint32_t id;
	const struct unit *unit;
};

struct unit_list {
	struct loaded_unit *items;
	size_t count;
};

static bool
read_checked(struct trace *trace, const struct stored_chunk *stored)
{
	return trace_file_read_body(&trace->file, stored->offset,
		   &stored->chunk, &trace->buffer) &&
	    chunk_checksum(&stored->chunk, trace->buffer.items) ==
	    stored->chunk.checksum;
}

static struct unit_list
load_units(struct trace *trace, struct program *program)
{
	struct unit_list list = {
	    POOL_NEW(&trace->pool, struct loaded_unit, trace->units.count), 0};

	for (size_t i = 0; i < trace->units.count; i++) {
		const struct stored_chunk *stored = &trace->units.items[i];
		enum plan_result result = PLAN_DAMAGED;
		const struct unit *unit;

		if (read_checked(trace, stored))
			result = program_add(program, trace->buffer.items,
			    trace->buffer.count, &unit);
		if (result == PLAN_TOO_NEW)
			trace_file_fail_too_new(&trace->file, "a plan");
		if (result == PLAN_DAMAGED)
			trace->is_damaged = true;
		else
			list.items[list.count++] =
			    (struct loaded_unit){stored->chunk.id, unit};
	}
	return list;
}

static int
compare_unit_ids(const void *id, const void *item)
{
	uint32_t x = *(const uint32_t *)id;
	uint32_t y = ((const struct loaded_unit *)item)->id;

	return (x > y) - (x < y);
}

static const struct function *
find_function(struct unit_list units, const struct chunk_function *head)
{
	const struct loaded_unit *found = bsearch(&head->unit, units.items,
	    units.count, sizeof(*found), compare_unit_ids);

	if (found == NULL ||
	    head->index >= found->unit->plan.count[PLAN_FUNCTIONS])
		return NULL;
	return &found->unit->functions[head->index];
}

static bool
load_state_unit(struct mt_state_unit *unit, struct unit_list units, uint32_t id)
{
	const struct loaded_unit *found = bsearch(
	    &id, units.items, units.count, sizeof(*found), compare_unit_ids);

	if (found == NULL)
		return false;
	unit->declarations = found->unit->plan.declarations;
	unit->declaration_count = found->unit->plan.count[PLAN_DECLARATIONS];
	unit->strings = found->unit->plan.strings;
	unit->strings_size = found->unit->plan.count[PLAN_STRINGS];
	return true;
}

static bool
load_memory(struct mt_state_memory *memory, const uint8_t *body, size_t size)
{
	struct chunk_memory head;

	if (size < sizeof(head))
		return false;
	memcpy(&head, body, sizeof(head));
	*memory = (struct mt_state_memory){head.address, head.size,
	    size > sizeof(head) ? body + sizeof(head) : NULL,
	    head.is_constant != 0};
	return memory->bytes == NULL || head.size == size - sizeof(head);
}

static void
load_state(struct trace *trace, struct unit_list units)
{
	size_t count = trace->state_chunks.count;
	struct mt_state_unit *loaded =
	    POOL_NEW(&trace->pool, struct mt_state_unit, count);
	struct mt_state_memory *memory =
	    POOL_NEW(&trace->pool, struct mt_state_memory, count);
	struct mt_state *state = &trace->state;

	*state = (struct mt_state){.units = loaded, .memory = memory};
	for (size_t i = 0; i < count; i++) {
		const struct stored_chunk *stored =
		    &trace->state_chunks.items[i];

		if (!read_checked(trace, stored)) {
			trace->is_damaged = true;
			continue;
		}
		size_t size = trace->buffer.count,
		       words = size / sizeof(uint64_t);
		uint64_t *body = POOL_NEW(&trace->pool, uint64_t, words + 1);

		if (size != 0)
			memcpy(body, trace->buffer.items, size);
		loaded[state->unit_count].addresses = body;
		loaded[state->unit_count].address_count = words;
		if (stored->chunk.type == CHUNK_MEMORY)
			state->memory_count +=
			    load_memory(&memory[state->memory_count],
				(uint8_t *)body, size);
		else
			state->unit_count +=
			    load_state_unit(&loaded[state->unit_count], units,
				stored->chunk.id);
	}
}

/* The file has the globals first; a plan numbers the locals first. */
static const uint64_t *
load_symbols(
    struct trace *trace, const struct tables *plan, const uint8_t *bytes)
{
	uint32_t locals = plan->count[PLAN_LOCALS];
	size_t globals_size = plan->count[PLAN_SYMBOLS] * sizeof(uint64_t);
	uint64_t *symbols =
	    POOL_NEW(&trace->pool, uint64_t, tables_symbol_count(plan));

	memcpy(symbols + locals, bytes, globals_size);
	for (uint32_t i = 0; i < locals; i++) {
		int32_t offset;

		memcpy(&offset, bytes + globals_size + i * sizeof(offset),
		    sizeof(offset));
		symbols[i] = offset;
	}
	return symbols;
}

static struct image *
load_image(struct trace *trace, struct unit_list units,
    const struct stored_chunk *stored)
{
	const struct function *function;
	struct chunk_function head;
	struct image *image;

	if (!read_checked(trace, stored) || trace->buffer.count < sizeof(head))
		return NULL;
	memcpy(&head, trace->buffer.items, sizeof(head));
	function = find_function(units, &head);
	if (function == NULL ||
	    trace->buffer.count < sizeof(head) +
		    function->plan.count[PLAN_SYMBOLS] * sizeof(uint64_t) +
		    function->plan.count[PLAN_LOCALS] * sizeof(int32_t))
		return NULL;
	image = POOL_NEW(&trace->pool, struct image, 1);
	*image = (struct image){.function = function,
	    .symbols = load_symbols(
		trace, &function->plan, trace->buffer.items + sizeof(head)),
	    .id = stored->chunk.id,
	    .first_counter = head.first_counter};
	return image;
}

static void
add_globals(struct trace *trace, const struct image *image)
{
	const struct function *function = image->function;
	const struct tables *plan = &function->plan;

	for (uint32_t i = 0; i < plan->count[PLAN_SYMBOLS]; i++) {
		uint64_t address = image->symbols[plan->count[PLAN_LOCALS] + i];

		if (plan->symbols[i] != PLAN_NONE && address != 0)
			VECTOR_PUSH(&trace->globals,
			    (struct mt_global){
				function->unit->globals[plan->symbols[i]],
				address});
	}
}

static void
load_images(struct trace *trace, struct unit_list units)
{
	chunk_vector *chunks = &trace->functions;

	while (chunks->count != 0 &&
	    chunks->items[chunks->count - 1].chunk.id > LOG_NAME_MAX) {
		chunks->count--;
		trace->is_damaged = true;
	}
	if (chunks->count == 0)
		return;
	trace->first_id = chunks->items[0].chunk.id;
	trace->id_count =
	    chunks->items[chunks->count - 1].chunk.id - trace->first_id + 1;
	trace->images = POOL_NEW(&trace->pool, struct image *, trace->id_count);
	for (size_t i = 0; i < chunks->count; i++) {
		struct image *image =
		    load_image(trace, units, &chunks->items[i]);

		if (image == NULL) {
			trace->is_damaged = true;
			continue;
		}
		trace->images[image->id - trace->first_id] = image;
		trace->switches_stacks |= image->function->switches_stacks;
		add_globals(trace, image);
	}
}

/* Of those at one address, the best described comes first. */
static int
compare_globals(const void *a, const void *b)
{
	const struct mt_global *x = a, *y = b;

	if (x->address != y->address)
		return x->address < y->address ? -1 : 1;
	if (x->variable.size != y->variable.size)
		return x->variable.size > y->variable.size ? -1 : 1;
	if ((x->variable.type == NULL) != (y->variable.type == NULL))
		return x->variable.type != NULL ? -1 : 1;
	return strcmp(x->variable.name, y->variable.name);
}

static void
sort_globals(struct trace *trace)
{
	struct mt_global *globals = trace->globals.items;
	size_t kept = 0;

	if (globals == NULL)
		return;
	qsort(globals, trace->globals.count, sizeof(*globals), compare_globals);
	for (size_t i = 0; i < trace->globals.count; i++)
		if (kept == 0 ||
		    globals[i].address != globals[kept - 1].address)
			globals[kept++] = globals[i];
	trace->about.globals = globals;
	trace->about.global_count = kept;
}

static void
find_missing_chunks(struct trace *trace)
{
	for (size_t i = 0; i < trace->log.count; i++) {
		const struct chunk *chunk = &trace->log.items[i].chunk;
		const struct chunk *previous =
		    i != 0 ? &trace->log.items[i - 1].chunk : NULL;
		uint32_t reached =
		    previous != NULL && previous->id == chunk->id ?
		    previous->sequence :
		    0;

		if (chunk->sequence - reached <= 1)
			continue;
		if ((trace->file.header.state & FILE_IS_RING) != 0)
			trace->has_wrapped = true;
		else
			trace->is_damaged = true;
	}
}

/* A thread number that no thread had is from a damaged chunk. */
static void
find_streams(struct trace *trace)
{
	const struct stored_chunk *log = trace->log.items;

	if (trace->log.count > ID_PARTS_MAX)
		fail(
		    "%s: the trace has more than %d parts; record a shorter run",
		    trace->file.path, (int)ID_PARTS_MAX);
	trace->notes =
	    POOL_NEW(&trace->pool, struct part_notes, trace->log.count);
	for (size_t first = 0, end; first < trace->log.count; first = end) {
		end = first + 1;
		while (end < trace->log.count &&
		    log[end].chunk.id == log[first].chunk.id)
			end++;
		if (log[first].chunk.thread - 1 >=
		    MAX(trace->file.header.threads, 1))
			trace->is_damaged = true;
		else
			VECTOR_PUSH(&trace->streams,
			    (struct stream_parts){.first = first, .end = end});
	}
}

static void
describe_process(struct trace *trace)
{
	const struct file_header *header = &trace->file.header;
	struct mt_process *process = &trace->about;

	process->path = trace->file.path;
	process->command = trace->file.command;
	process->pid = header->pid;
	process->parent_pid = header->parent_pid;
	process->threads = MAX(header->threads, 1);
	process->bytes = trace->file.size;
	process->start_time = header->start.nanoseconds;
	process->end_time =
	    MAX(header->latest.nanoseconds, process->start_time);
	process->signal = (uint8_t)header->signal;
	process->stack_start = header->stack_start;
	process->complete = (trace_has_exited(trace) || process->signal != 0) &&
	    (header->state &
		(FILE_AT_LIMIT | FILE_UNWRITABLE | FILE_LOST_EVENTS)) == 0 &&
	    !trace->is_cut && !trace->is_damaged && !trace->has_wrapped;
}

static void
finish_opening(struct trace *trace)
{
	VECTOR_CLEAR(&trace->units);
	VECTOR_CLEAR(&trace->functions);
	VECTOR_CLEAR(&trace->state_chunks);
	VECTOR_CLEAR(&trace->buffer);
	trace_file_close(&trace->file);
}

void
trace_open(struct trace *trace, struct program *program, const char *path)
{
	trace->file.fd = -1;
	trace_file_open(
	    &trace->file, pool_string(&trace->pool, path, strlen(path)));
	trace_scan(trace);
	struct unit_list units = load_units(trace, program);

	load_images(trace, units);
	load_state(trace, units);
	sort_globals(trace);
	find_missing_chunks(trace);
	find_streams(trace);
	describe_process(trace);
	finish_opening(trace);
}

void
trace_clear(struct trace *trace)
{
	finish_opening(trace);
	for (size_t i = 0; trace->notes != NULL && i < trace->log.count; i++)
		free(trace->notes[i].checkpoint);
	VECTOR_CLEAR(&trace->log);
	VECTOR_CLEAR(&trace->streams);
	VECTOR_CLEAR(&trace->counters);
	VECTOR_CLEAR(&trace->globals);
	pool_clear(&trace->pool);
}

void
trace_note_damage(struct trace *trace)
{
	trace->found_damage = true;
	__atomic_store_n(&trace->about.complete, false, __ATOMIC_RELAXED);
}

static bool
are_one_part(const struct trace *trace, size_t a, size_t b)
{
	const struct chunk *x = &trace->log.items[a].chunk;
	const struct chunk *y = &trace->log.items[b].chunk;

	return x->id == y->id && x->sequence == y->sequence;
}

size_t
trace_next_part(const struct trace *trace, size_t part)
{
	size_t next = part + 1;

	while (next < trace->log.count && are_one_part(trace, part, next))
		next++;
	return next;
}

size_t
trace_part_of(const struct trace *trace, size_t chunk)
{
	while (chunk != 0 && are_one_part(trace, chunk - 1, chunk))
		chunk--;
	return chunk;
}

const char *
mt_shortfall(const struct mt_process *process)
{
	const struct trace *trace = (const struct trace *)process;
	uint32_t state = trace->file.header.state;

	if (process->complete)
		return "";
	if (trace->is_cut)
		return "the file is cut short";
	if (trace->is_damaged || trace->found_damage)
		return "part of the file is damaged";
	if ((state & FILE_AT_LIMIT) != 0)
		return "recording stopped at the size limit";
	if ((state & FILE_UNWRITABLE) != 0)
		return "recording stopped when the file could not be written";
	if (trace->has_wrapped)
		return "the ring kept only the last events";
	if ((state & FILE_LOST_EVENTS) != 0)
		return "the recorder had to drop some events";
	return "the process was killed, or is still running";
}
