/* Follows processes, streams and frames, with their globals and locals. */
#include "state/object_map.h"

#include "input/session.h"
#include "input/symbol_size.h"
#include "state/object_state.h"

/* The kernel allows a program's arguments and environment about this much. */
#define ARGUMENTS_SIZE (UINT64_C(2) << 20)

static void
free_stream(void *stream)
{
	locals_clear(&((struct stream_objects *)stream)->locals);
	g_free(stream);
}

struct object_map *
object_map_new(const struct mt_program *program, struct stacks *stacks)
{
	struct object_map *map = g_new0(struct object_map, 1);

	map->program = program;
	map->origins = origins_new(program);
	map->paths = call_paths_new(program, stacks);
	map->blocks = blocks_new();
	map->lookup = lookup_new(program);
	map->regions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	map->layouts = g_new0(struct frame_layout *, site_capacity(program));
	map->allocators = g_new0(uint32_t, site_capacity(program));
	map->frame_offset =
	    stacks_reserve(stacks, sizeof(struct frame_objects));
	map->by_stream = g_hash_table_new_full(NULL, NULL, NULL, free_stream);
	map->waiting = g_ptr_array_new();
	return map;
}

static void
free_layouts(struct object_map *map)
{
	for (size_t site = 0; site < map->program->site_count; site++)
		for (struct frame_layout *layout = map->layouts[site], *next;
		    layout != NULL; layout = next) {
			next = layout->next;
			g_free(layout);
		}
	g_free(map->layouts);
}

void
object_map_free(struct object_map *map)
{
	free_layouts(map);
	g_free(map->allocators);
	g_clear_pointer(&map->globals, ranges_free);
	g_ptr_array_unref(map->waiting);
	g_hash_table_unref(map->by_stream);
	g_hash_table_unref(map->regions);
	lookup_free(map->lookup);
	blocks_free(map->blocks);
	call_paths_free(map->paths);
	origins_free(map->origins);
	g_free(map);
}

static void
add_global(struct object_map *map, const struct mt_global *global)
{
	const struct mt_variable *variable = &global->variable;
	struct range *range = ranges_find(map->globals, global->address);

	/* Several units may describe it, and a linker overlaps strings. */
	if (range != NULL) {
		if (range->base == global->address &&
		    range->variable->type == NULL && variable->type != NULL) {
			range->variable = variable;
			range->key = 0;
		}
		return;
	}
	/* An array may be declared with no length, and defined apart from all
	 * code. */
	range = ranges_add(map->globals, global->address,
	    variable->size != 0 ? variable->size :
				  symbol_size(map->process, global));
	if (range != NULL) {
		range->variable = variable;
		range->object =
		    origin_of_global(map->origins, map->process, variable);
		range->object->bytes = range->size;
	}
}

static void
begin_process(struct object_map *map, const struct mt_process *process)
{
	static const struct mt_variable unnamed = {.name = ""};

	lookup_forget(map->lookup);
	g_hash_table_remove_all(map->by_stream);
	g_ptr_array_set_size(map->waiting, 0);
	g_clear_pointer(&map->globals, ranges_free);
	map->stream = NULL;
	map->process = process;
	map->globals = ranges_new();
	map->global_count = 0;
	map->arguments = (struct range){process->stack_start,
	    process->stack_start != 0 ? ARGUMENTS_SIZE : 0,
	    origin_of_name(map->origins, "(arguments and environment)", 0),
	    .variable = &unnamed};
	blocks_begin_process(map->blocks, process);
}

static void
turn_to_stream(struct object_map *map, uint32_t number)
{
	struct stream_objects *stream =
	    g_hash_table_lookup(map->by_stream, GUINT_TO_POINTER(number));

	if (stream == NULL) {
		stream = g_new0(struct stream_objects, 1);
		g_hash_table_insert(
		    map->by_stream, GUINT_TO_POINTER(number), stream);
	}
	if (stream == map->stream)
		return;
	if (stream->locals.count > 0)
		g_ptr_array_remove_fast(map->waiting, &stream->locals);
	if (map->stream != NULL && map->stream->locals.count > 0)
		g_ptr_array_add(map->waiting, &map->stream->locals);
	map->stream = stream;
}

void
object_map_begin(
    struct object_map *map, const struct mt_batch *batch, struct stack *stack)
{
	const struct mt_process *process = batch->process;

	if (process != map->process)
		begin_process(map, process);
	/* A program that is still running may have gained some. */
	for (size_t n = 0; map->global_count != process->global_count &&
	    n < process->global_count;
	    n++)
		add_global(map, &process->globals[n]);
	map->global_count = process->global_count;
	map->batch = batch;
	map->stack = stack;
	turn_to_stream(map, batch->stream);
}

static __attribute__((noinline)) const struct frame_layout *
prepare_frame(struct object_map *map, const struct mt_event *event)
{
	const struct mt_function *function =
	    map->program->sites[event->site]->owner;
	struct locals *locals = &map->stream->locals;
	struct frame_layout *layout;

	if (function == NULL)
		return NULL;
	layout = frame_layout_find(
	    &map->layouts[event->site], map->batch, event, function);
	if (layout->object == NULL)
		layout->object = origin_of_frame(map->origins, function);
	if (locals->count == locals->capacity && locals->count != 0)
		lookup_forget_frames(map->lookup);
	locals_make_room(locals, layout);
	return layout;
}

static inline void
enter(struct object_map *map, const struct mt_event *event)
{
	const struct frame_layout *layout = map->layouts[event->site];
	struct locals *locals = &map->stream->locals;
	size_t depth = map->stack->depth - 1;

	*frame_objects(map, depth) = (struct frame_objects){UINT64_MAX, 0};
	call_paths_enter(map->paths, map->stack);
	if (event->address == 0)
		return;
	if (!frame_layout_suits(layout, event) ||
	    !locals_have_room(locals, layout))
		layout = prepare_frame(map, event);
	if (layout != NULL && layout->count != 0)
		locals_push(locals, layout, event->address,
		    blocks_next_serial(map->blocks), depth);
}

static inline void
leave(struct object_map *map)
{
	if (map->stack->depth == 0)
		return;
	const struct frame_objects *frame =
	    frame_objects(map, map->stack->depth - 1);

	locals_pop(&map->stream->locals, map->stack->depth - 1);
	if (frame->high != 0)
		blocks_clear(map->blocks, frame->low, frame->high);
}

void
object_map_apply(struct object_map *map, const struct mt_event *event)
{
	if (event->kind == MT_ENTER || event->kind == MT_PUSH)
		enter(map, event);
	else if (event->kind == MT_LEAVE || event->kind == MT_POP)
		leave(map);
	else
		block_event_apply(map, event);
}

struct range *
object_map_newest(const struct object_map *map)
{
	return map->newest;
}

struct blocks *
object_map_blocks(const struct object_map *map)
{
	return map->blocks;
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
	return object->brief;
}
