/* Applies to the object map the events that make and end blocks and regions. */
#include <string.h>

#include "state/field_names.h"
#include "state/object_state.h"

static void
tie_to_frame(struct object_map *map, size_t n, const struct range *range)
{
	struct frame_objects *frame = frame_objects(map, n);

	frame->low = MIN(frame->low, range->base);
	frame->high = MAX(frame->high, range->base + range->size);
}

/* A pool may hand out the bytes of a local. */
static void
note_carved_variable(struct object_map *map, uint64_t address)
{
	struct locals *locals = &map->stream->locals;
	struct local_frame *frame = locals_find_frame(locals, address);
	struct range *range =
	    frame != NULL ? locals_find_in(locals, frame, address) : NULL;

	if (range != NULL && !range->has_children) {
		tie_to_frame(map, frame->depth, range);
		locals_carve(frame, range);
	}
}

static struct range *
add_block(struct object_map *map, const struct range *model)
{
	struct range *global = ranges_find(map->globals, model->base);

	if (global != NULL)
		global->key = 0;
	return blocks_add(map->blocks, model);
}

/* mtcc_alloc() is called by the allocator, and other sites name it. */
static uint32_t
allocator_of(struct object_map *map, uint32_t number)
{
	const struct mt_site *site = map->program->sites[number];

	if (map->allocators[number] == 0)
		map->allocators[number] =
		    g_str_hash(strcmp(site->name, "mtcc_alloc") == 0 ?
			    site->position->symbol :
			    site->name);
	return map->allocators[number];
}

static struct object *
name_block(struct object_map *map, const struct stack *stack, uint32_t site,
    enum mt_family family)
{
	struct call_path *path = call_path_to(map->paths, stack, site);
	unsigned wrappers = call_path_wrappers(map->paths, stack, site);
	struct mapped mapped = map->stream->next_mapping;

	if (family != MT_MAPPING)
		return origin_of_allocation(map->origins, path, wrappers);
	map->stream->next_mapping = (struct mapped){0};
	return origin_of_mapping(map->origins, path, wrappers, mapped);
}

/* `stack` is NULL for a block that was allocated while nothing was recorded. */
static void
allocate(struct object_map *map, const struct mt_event *event,
    const struct stack *stack)
{
	const struct mt_site *site = map->program->sites[event->site];
	struct range block = {event->address, event->size,
	    .family = site_family(site), .site = event->site,
	    .requested = event->size};
	bool is_pool = block.family == MT_POOL || block.family == MT_DECLARED;
	bool is_array;

	block.object = name_block(map, stack, event->site, block.family);
	block.object->allocations += stack != NULL;
	block.object->bytes += event->size;
	block.type = call_path_type(map->paths, stack, event->site, &is_array);
	if (block.type != NULL)
		block.repeats =
		    type_repetition(block.type, block.size, is_array);
	if (is_pool) {
		block.allocator = allocator_of(map, event->site);
		note_carved_variable(map, block.base);
	} else if (block.size == 0) {
		block.size = 1;
		block.is_empty = true;
	}
	map->newest = add_block(map, &block);
}

static void
release(struct object_map *map, const struct mt_event *event)
{
	const struct mt_site *site = map->program->sites[event->site];
	enum mt_family family = site_family(site);
	struct range *range =
	    blocks_find_freed(map->blocks, event->address, family);

	if (family != MT_MAPPING) {
		if (range != NULL)
			blocks_remove(map->blocks, range);
		return;
	}
	if (range != NULL && (site->effects & MT_RESIZES))
		map->stream->next_mapping = (struct mapped){
		    range->object->mapped_file, range->object->is_shared};
	/* Format 1 has no size, so the whole mapping goes. */
	if (event->size != 0)
		blocks_unmap(map->blocks, event->address, event->size);
	else if (range != NULL && range->base == event->address)
		blocks_unmap(map->blocks, range->base, range->size);
}

static void
recall(struct object_map *map, const struct mt_event *event)
{
	enum mt_family family = site_family(map->program->sites[event->site]);
	struct range *range =
	    blocks_find_freed(map->blocks, event->address, family);

	if (event->size != 0) {
		allocate(map, event, NULL);
	} else if (range != NULL) {
		blocks_remove(map->blocks, range);
	} else if ((range = blocks_find_mapping(map->blocks, event->address)) !=
		NULL &&
	    range->base == event->address && range->site == event->site) {
		blocks_unmap(map->blocks, range->base, range->size);
	}
}

static const struct mt_variable *
region_variable(struct object_map *map, const struct mt_event *event)
{
	const struct mt_site *site = map->program->sites[event->site];
	struct mt_variable *variable = g_hash_table_lookup(map->regions, site);

	if (variable == NULL) {
		variable = g_new(struct mt_variable, 1);
		*variable = (struct mt_variable){
		    site->name, event->size, site->result_type};
		g_hash_table_insert(map->regions, (void *)site, variable);
	}
	return variable;
}

static void
add_variable(struct object_map *map, const struct mt_event *event)
{
	const struct mt_site *site = map->program->sites[event->site];
	struct range model = {event->address, event->size,
	    .family = site->family, .site = event->site};

	/* Code announces a thread-local variable each time that it uses it. */
	if (site->family != MT_ALLOCA &&
	    blocks_has(map->blocks, model.base, site->family, model.size))
		return;
	/* A library may return NULL, or a string that it has allocated. */
	if (site->family == MT_LIBRARY_DATA &&
	    (model.base == 0 || blocks_find(map->blocks, model.base) != NULL))
		return;
	model.variable = region_variable(map, event);
	model.object = site->family == MT_ALLOCA ?
	    origin_of_frame(map->origins, site->owner) :
	    origin_of_name(map->origins, site->name, event->size);
	if (add_block(map, &model) != NULL && site->family == MT_ALLOCA &&
	    map->stack->depth != 0)
		tie_to_frame(map, map->stack->depth - 1, &model);
}

static void
apply_region(struct object_map *map, const struct mt_event *event)
{
	const struct locals *locals = &map->stream->locals;
	const char *label = mt_label(map->batch, event);

	switch (map->program->sites[event->site]->family) {
	case MT_ALLOCA:
	case MT_THREAD_LOCAL:
	case MT_LIBRARY_DATA:
		add_variable(map, event);
		break;
	case MT_USABLE:
		blocks_extend(map->blocks, event->address, event->size);
		break;
	case MT_MAPPED_FILE:
		map->stream->next_mapping = (struct mapped){
		    *label != '\0' ? g_intern_string(label) : NULL,
		    event->code != 0};
		break;
	case MT_CHILD:
		blocks_fork(map->blocks, event->address, locals_list(locals),
		    locals->range_count);
		break;
	default:
		break;
	}
}

void
block_event_apply(struct object_map *map, const struct mt_event *event)
{
	if (event->kind == MT_ALLOC)
		allocate(map, event, map->stack);
	else if (event->kind == MT_FREE)
		release(map, event);
	else if (event->kind == MT_BLOCK)
		recall(map, event);
	else if (event->kind == MT_REGION)
		apply_region(map, event);
}
