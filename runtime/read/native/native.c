#include "native/native.h"

#include <string.h>
#include <sys/param.h>

#include "log.h"
#include "native/exits.h"
#include "native/frames.h"
#include "native/routines.h"
#include "native/steps.h"

/* Choosing registers takes time that is quadratic in this. */
#define INSTRUCTIONS_MAX 1024

/* These bound the code or data that is made for an instruction and a path. */
#define BYTES_PER_INSTRUCTION 192
#define BYTES_PER_PATH 16384

/* A path that has run this share of the threshold is compiled with another. */
#define LIKELY_DIVISOR 8

/* How far the code may have gone since it last checked. */
struct unchecked {
	size_t bytes, events;
};

static bool
prepare(struct native *native, struct code_cache *cache)
{
	if (native->cache == NULL) {
		native->cache = cache;
		native->is_unavailable =
		    !output_open(native) || !routines_make(native);
	}
	return !native->is_unavailable;
}

/* Leaves the path's instructions in the cache's `code`, and its extent here. */
static bool
can_compile(
    struct native *native, const struct path *path, struct unchecked *extent)
{
	const instruction_vector *list = &native->cache->code;

	/* Entering, leaving and an external call make an event each. */
	*extent = (struct unchecked){
	    path->size, code_cache_translate(native->cache, path) + 3};
	for (size_t i = 0; i < list->count; i++)
		if (!can_compile_step(&list->items[i]))
			return false;
	return list->count <= INSTRUCTIONS_MAX &&
	    extent->bytes <= UNCHECKED_BYTES &&
	    extent->events <= UNCHECKED_EVENTS &&
	    output_has_room(native,
		list->count * BYTES_PER_INSTRUCTION + BYTES_PER_PATH +
		    exit_table_size(path));
}

static struct path *
likely_successor(const struct native *native, const struct path *path)
{
	struct path *best = NULL;

	for (uint32_t i = 0; path->next != NULL && i < path->next->tag_count;
	    i++) {
		struct path *other = path->next->by_tag[i];

		if (other != NULL && (best == NULL || other->hits > best->hits))
			best = other;
	}
	return best != NULL &&
		best->hits >= native->cache->hot_hits / LIKELY_DIVISOR ?
	    best :
	    NULL;
}

/* Compiles all but the exit, and returns where code should come in. */
static label
compile_start(struct native *native, struct path *path)
{
	struct section *code = &native->hot;
	label start = code->at;

	path->native.number = native->paths.count;
	VECTOR_PUSH(&native->paths, path);
	native->most_slots =
	    MAX(native->most_slots, path->route->image->function->slot_count);
	if (path->node->tag >= TAG_ENTRY) {
		compile_checks(native, code, native->routines.stop_at_entry);
		x86_arithmetic(code, CMP, WIDE, SLOTS, STATE(slots_limit));
		x86_jump(code, IF_ABOVE, native->routines.stop_at_entry);
		compile_enter(native, path);
	}
	path->native.steps = code->at;
	compile_steps(native, path);
	return start;
}

static void
publish(struct native *native, struct path *path, label start,
    const struct path *from)
{
	path->hot_hits = 0;
	if (from != NULL)
		output_link(native, from->native.ways,
		    path->node->target - from->native.first_way, start);
	else
		output_link(native, path->route->native.table,
		    path->node->tag - path->route->first_tag, start);
}

/* Continues into a path whose tag is next. True if its code must follow. */
static bool
go_on(struct native *native, const struct path *last, struct path *next,
    struct unchecked *unchecked)
{
	label stop = next->route->native.stop;
	struct unchecked extent;

	if (next->native.steps != 0) {
		compile_checks(native, &native->hot, stop);
		x86_jump(&native->hot, ALWAYS, next->native.steps);
		return false;
	}
	if (!can_compile(native, next, &extent)) {
		x86_jump(&native->hot, ALWAYS, stop);
		return false;
	}
	unchecked->bytes += extent.bytes;
	unchecked->events += extent.events;
	if (last->node->exit == EXIT_CALL ||
	    unchecked->bytes > UNCHECKED_BYTES ||
	    unchecked->events > UNCHECKED_EVENTS) {
		compile_checks(native, &native->hot, stop);
		*unchecked = extent;
	}
	return true;
}

void
native_compile(struct native *native, struct code_cache *cache,
    struct path *path, const struct path *from)
{
	struct unchecked unchecked;

	if (!prepare(native, cache) || !can_compile(native, path, &unchecked)) {
		path->hot_hits = UINT64_MAX;
		return;
	}
	for (;;) {
		struct path *next = likely_successor(native, path);
		label start;
		bool falls_through;

		compile_route(native, path->route);
		start = compile_start(native, path);
		falls_through = compile_exit(native, path, next);
		publish(native, path, start, from);
		if (!falls_through || !go_on(native, path, next, &unchecked))
			return;
		path = next;
		from = NULL;
	}
}

void
native_run(struct native *native, const struct path *path)
{
	const uint8_t *start = native->executable + native->routines.enter;
	void (*enter)(struct native_state *, const void *);

	memcpy((void *)&enter, (const void *)&start, sizeof(enter));
	native_state(native)->stop = STOP_RETURNED;
	enter(native_state(native), native->executable + path->native.steps);
}

static uint64_t *
value_of(const struct native *native, const struct counter *counter)
{
	return (uint64_t *)(native->data + counter->offset);
}

void
native_collect(struct native *native, uint64_t *counts)
{
	for (size_t i = 0; counts != NULL && i < native->counters.count; i++) {
		const struct counter *counter = &native->counters.items[i];
		uint64_t value = *value_of(native, counter) * counter->weight;

		if (counter->path != NULL)
			counter->path->hits += value;
		else
			counts[counter->site] += value;
	}
	for (size_t i = 0; i < native->counters.count; i++)
		*value_of(native, &native->counters.items[i]) = 0;
}
