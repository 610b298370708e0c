#include "file/descriptions.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "file/modules.h"
#include "log.h"

#define LIVE_IDS_MIN 4096

static bool
read_checked(struct trace *trace, const struct stored_chunk *stored)
{
	return trace_file_read_body(&trace->file, stored->offset,
		   &stored->chunk, &trace->buffer) &&
	    chunk_checksum(&stored->chunk, trace->buffer.items) ==
	    stored->chunk.checksum;
}

static void
load_modules(struct trace *trace)
{
	for (size_t i = 0; i < trace->module_chunks.count; i++)
		if (!read_checked(trace, &trace->module_chunks.items[i]) ||
		    !trace_add_module(
			trace, trace->buffer.items, trace->buffer.count))
			trace->is_damaged = true;
}

static int
compare_units(const void *a, const void *b)
{
	uint32_t x = ((const struct loaded_unit *)a)->id;
	uint32_t y = ((const struct loaded_unit *)b)->id;

	return (x > y) - (x < y);
}

static void
load_units(struct trace *trace, struct program *program)
{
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
			VECTOR_PUSH(&trace->loaded_units,
			    (struct loaded_unit){stored->chunk.id, unit});
	}
	if (trace->units.count != 0 && trace->loaded_units.count != 0)
		qsort(trace->loaded_units.items, trace->loaded_units.count,
		    sizeof(struct loaded_unit), compare_units);
}

static const struct loaded_unit *
find_unit(const struct trace *trace, uint32_t id)
{
	if (trace->loaded_units.count == 0)
		return NULL;
	return bsearch(&(struct loaded_unit){.id = id},
	    trace->loaded_units.items, trace->loaded_units.count,
	    sizeof(struct loaded_unit), compare_units);
}

static bool
load_state_unit(
    struct mt_state_unit *unit, const struct trace *trace, uint32_t id)
{
	const struct loaded_unit *found = find_unit(trace, id);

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
load_state(struct trace *trace)
{
	size_t count = trace->state_chunks.count;
	struct mt_state *state = &trace->state;
	struct mt_state_unit *loaded;
	struct mt_state_memory *memory;

	if (count == 0)
		return;
	loaded = POOL_NEW(&trace->pool, struct mt_state_unit, count);
	memory = POOL_NEW(&trace->pool, struct mt_state_memory, count);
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
			    load_state_unit(&loaded[state->unit_count], trace,
				stored->chunk.id);
	}
}

static const struct function *
find_function(const struct trace *trace, const struct chunk_function *head)
{
	const struct loaded_unit *found = find_unit(trace, head->unit);

	if (found == NULL ||
	    head->index >= found->unit->plan.count[PLAN_FUNCTIONS])
		return NULL;
	return &found->unit->functions[head->index];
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
load_image(struct trace *trace, const struct stored_chunk *stored)
{
	const struct function *function;
	struct chunk_function head;
	struct image *image;

	if (!read_checked(trace, stored) || trace->buffer.count < sizeof(head))
		return NULL;
	memcpy(&head, trace->buffer.items, sizeof(head));
	function = find_function(trace, &head);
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

/*
 * A cursor drops its translated paths when this table moves. A live trace gains
 * functions in many rounds, so it is given room to spare.
 */
static void
make_room_for_id(struct trace *trace, uint32_t id)
{
	uint32_t count = id - trace->first_id + 1;
	struct image **images;

	if (count <= trace->id_count)
		return;
	if (trace->file.header.state & FILE_IS_LIVE)
		count = MAX(2 * count, LIVE_IDS_MIN);
	images = POOL_NEW(&trace->pool, struct image *, count);
	for (uint32_t i = 0; i < trace->id_count; i++)
		images[i] = trace->images[i];
	trace->images = images;
	trace->id_count = count;
}

static void
load_images(struct trace *trace)
{
	chunk_vector *chunks = &trace->functions;

	while (chunks->count != 0 &&
	    chunks->items[chunks->count - 1].chunk.id > LOG_NAME_MAX) {
		chunks->count--;
		trace->is_damaged = true;
	}
	if (chunks->count == 0)
		return;
	if (trace->id_count == 0)
		trace->first_id = chunks->items[0].chunk.id;
	make_room_for_id(trace,
	    MAX(trace->first_id, chunks->items[chunks->count - 1].chunk.id));
	for (size_t i = 0; i < chunks->count; i++) {
		struct image *image = load_image(trace, &chunks->items[i]);

		if (image == NULL || image->id < trace->first_id) {
			trace->is_damaged = true;
			continue;
		}
		trace->images[image->id - trace->first_id] = image;
		trace->may_switch_stacks |= image->function->switches_stacks;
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
	trace->globals.count = kept;
	if (kept == trace->about.global_count)
		return;
	/* A live trace's list will move, so callers are given a copy. */
	if (trace->rounds != NULL)
		globals = memcpy(POOL_NEW(&trace->pool, struct mt_global, kept),
		    globals, kept * sizeof(*globals));
	trace->about.globals = globals;
	trace->about.global_count = kept;
}

void
trace_load_descriptions(struct trace *trace, struct program *program)
{
	load_modules(trace);
	load_units(trace, program);
	load_images(trace);
	load_state(trace);
	if (trace->functions.count != 0)
		sort_globals(trace);
	VECTOR_CLEAR(&trace->module_chunks);
	VECTOR_CLEAR(&trace->state_chunks);
	VECTOR_CLEAR(&trace->units);
	VECTOR_CLEAR(&trace->functions);
	VECTOR_CLEAR(&trace->buffer);
}
