#include "state/object_map.h"

#include "input/session.h"
#include "libc_table.h"
#include "state/keyed_records.h"
#include "state/locals.h"
#include "state/object_names.h"

/* In the order of searching: an allocator may carve up a mapping. */
enum { GLOBALS, BLOCKS, MAPPINGS, RANGE_SETS };

struct object_field_record {
	struct record_key key;
	struct object_field data;
};

struct object_map {
	const struct mt_program *program;
	struct origins *origins;
	struct fields *fields;
	struct keyed_records *object_fields;
	void **last_by_site;
	size_t frame_offset; /* Where a frame notes how many locals it found. */
	uint64_t serial;

	/* Of the process that is being read. */
	const struct mt_process *process;
	size_t global_count; /* A live process gains globals. */
	struct ranges *ranges[RANGE_SETS];
	GHashTable *locals_by_stream;
	GPtrArray
	    *waiting; /* The other streams' locals, where they have any. */

	/* Of the batch. */
	const struct mt_batch *batch;
	struct stack *stack;
	struct locals *locals;
};

static const struct origin nowhere = {
    .object = {
	.kind = OBJECT_UNKNOWN, .name = "(unknown)", .label = "(unknown)"}};

static void
free_locals(void *locals)
{
	g_free(((struct locals *)locals)->ranges);
	g_free(locals);
}

struct object_map *
object_map_new(const struct mt_program *program, struct stacks *stacks)
{
	struct object_map *map = g_new0(struct object_map, 1);

	map->program = program;
	map->origins = origins_new(program);
	map->fields = fields_new();
	map->object_fields = records_new(sizeof(struct object_field_record));
	map->last_by_site = g_new0(void *, site_capacity(program));
	map->frame_offset = stacks_reserve(stacks, sizeof(size_t));
	map->locals_by_stream =
	    g_hash_table_new_full(NULL, NULL, NULL, free_locals);
	map->waiting = g_ptr_array_new();
	return map;
}

static void
end_process(struct object_map *map)
{
	for (int n = 0; n < RANGE_SETS; n++)
		g_clear_pointer(&map->ranges[n], ranges_free);
	g_hash_table_remove_all(map->locals_by_stream);
	g_ptr_array_set_size(map->waiting, 0);
	map->locals = NULL;
}

void
object_map_free(struct object_map *map)
{
	end_process(map);
	g_hash_table_unref(map->locals_by_stream);
	g_ptr_array_unref(map->waiting);
	records_free(map->object_fields);
	g_free(map->last_by_site);
	fields_free(map->fields);
	origins_free(map->origins);
	g_free(map);
}

static void
add_global(struct object_map *map, const struct mt_global *global)
{
	const struct mt_variable *variable = &global->variable;
	struct range *range =
	    ranges_find(map->ranges[GLOBALS], global->address);

	/* Several units may describe it, and a linker overlaps strings. */
	if (range != NULL) {
		if (range->base == global->address &&
		    range->variable->type == NULL && variable->type != NULL)
			range->variable = variable;
		return;
	}
	range =
	    ranges_add(map->ranges[GLOBALS], global->address, variable->size);
	if (range != NULL) {
		range->variable = variable;
		range->object =
		    origin_of_global(map->origins, map->process, variable);
	}
}

static void
begin_process(struct object_map *map, const struct mt_process *process)
{
	end_process(map);
	map->process = process;
	for (int n = 0; n < RANGE_SETS; n++)
		map->ranges[n] = ranges_new();
	map->global_count = 0;
}

static void
add_globals(struct object_map *map)
{
	map->global_count = map->process->global_count;
	for (size_t n = 0; n < map->global_count; n++)
		add_global(map, &map->process->globals[n]);
}

void
object_map_begin(
    struct object_map *map, const struct mt_batch *batch, struct stack *stack)
{
	if (batch->process != map->process)
		begin_process(map, batch->process);
	if (map->global_count != batch->process->global_count)
		add_globals(map);
	map->batch = batch;
	map->stack = stack;

	void *stream = GUINT_TO_POINTER(batch->stream);
	struct locals *locals =
	    g_hash_table_lookup(map->locals_by_stream, stream);

	if (locals == NULL) {
		locals = g_new0(struct locals, 1);
		g_hash_table_insert(map->locals_by_stream, stream, locals);
	}
	if (locals == map->locals)
		return;
	if (locals->count > 0)
		g_ptr_array_remove_fast(map->waiting, locals);
	if (map->locals != NULL && map->locals->count > 0)
		g_ptr_array_add(map->waiting, map->locals);
	map->locals = locals;
}

static void
allocate(struct object_map *map, const struct mt_event *event)
{
	if (event->address == 0)
		return;

	const struct libc_function *callee =
	    libc_find(map->program->sites[event->site]->name);
	bool is_mapping =
	    callee != NULL && callee->block.family == LIBC_MAPPING;
	struct object *object =
	    origin_of_allocation(map->origins, map->stack, event->site);
	const struct origin *origin = (const struct origin *)object;
	struct range *range =
	    ranges_add(map->ranges[is_mapping ? MAPPINGS : BLOCKS],
		event->address, event->size);

	object->allocations++;
	object->bytes += event->size;
	if (range == NULL)
		return;
	range->object = object;
	range->serial = ++map->serial;
	if (range->size == origin->layout_size)
		range->layout = origin->layout;
}

static void
release(struct object_map *map, const struct mt_event *event)
{
	if (!ranges_remove(map->ranges[BLOCKS], event->address))
		ranges_remove(map->ranges[MAPPINGS], event->address);
}

static size_t *
outer_locals(const struct object_map *map)
{
	return frame_data(map->stack, map->stack->depth - 1, map->frame_offset);
}

static void
enter(struct object_map *map, const struct mt_event *event)
{
	const struct mt_function *function =
	    map->program->sites[event->site]->owner;

	*outer_locals(map) = map->locals->count;
	if (function != NULL && function->local_count > 0)
		locals_push(map->locals, map->batch, event, function,
		    origin_of_frame(map->origins, function), ++map->serial);
}

static void
leave(struct object_map *map)
{
	if (map->stack->depth != 0)
		map->locals->count = *outer_locals(map);
}

void
object_map_apply(struct object_map *map, const struct mt_event *event)
{
	if (event->kind == MT_ENTER || event->kind == MT_PUSH)
		enter(map, event);
	else if (event->kind == MT_LEAVE || event->kind == MT_POP)
		leave(map);
	else if (event->kind == MT_ALLOC)
		allocate(map, event);
	else if (event->kind == MT_FREE)
		release(map, event);
}

static struct range *
find_range(struct object_map *map, uint64_t address)
{
	struct range *range = locals_find(map->locals, address);

	for (int n = 0; range == NULL && n < RANGE_SETS; n++)
		range = ranges_find(map->ranges[n], address);
	for (unsigned n = 0; range == NULL && n < map->waiting->len; n++)
		range = locals_find(map->waiting->pdata[n], address);
	return range;
}

void
object_map_find(struct object_map *map, uint64_t address, struct place *place)
{
	struct range *range = find_range(map, address);

	if (range == NULL)
		*place = (struct place){
		    .object = &nowhere.object, .offset = address};
	else
		*place = (struct place){range->object, range->variable,
		    range->base, range->size, address - range->base,
		    range->serial, range};
}

void
object_map_find_access(
    struct object_map *map, const struct mt_event *access, struct place *place)
{
	const struct mt_variable *local =
	    map->program->sites[access->site]->local;

	object_map_find(map, access->address, place);
	if (local != NULL && local != place->variable) {
		locals_claim(map->locals, access->address, local);
		object_map_find(map, access->address, place);
	}
}

const char *
object_map_field(struct object_map *map, const struct place *place,
    uint64_t size, uint32_t site)
{
	struct field_query query = {
	    place->offset, size, map->program->sites[site]};
	struct range *range = place->range;

	if (range == NULL)
		return field_of_site(map->fields, query);
	if (range->variable != NULL)
		return field_of_variable(map->fields, range->variable, query);

	const char *name = field_of_allocation(
	    map->fields, &range->layout, range->size, query);

	if (query.site->type != NULL) {
		struct origin *origin = (struct origin *)range->object;

		origin->layout = range->layout;
		origin->layout_size = range->size;
	}
	return name;
}

const struct object_field *
object_map_resolve(struct object_map *map, const struct mt_event *access)
{
	struct record_key key = {0};
	struct object_field_record *record;
	struct place place;

	object_map_find_access(map, access, &place);
	key.data = place.object;
	key.detail = object_map_field(map, &place, access->size, access->site);
	record = records_find_near(
	    map->object_fields, key, &map->last_by_site[access->site]);
	if (record->data.object == NULL)
		record->data = (struct object_field){
		    key.data, key.detail, map->object_fields->records->len - 1};
	return &record->data;
}

const char *
object_kind_name(enum object_kind kind)
{
	static const char *const names[] = {[OBJECT_UNKNOWN] = "unknown",
	    [OBJECT_GLOBAL] = "global",
	    [OBJECT_STACK] = "stack",
	    [OBJECT_HEAP] = "heap"};

	return names[kind];
}

const char *
object_brief(const struct object *object)
{
	const struct origin *origin = (const struct origin *)object;

	return origin->brief != NULL ? origin->brief : object->name;
}
