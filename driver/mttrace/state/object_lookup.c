/*
 * Answers questions about addresses. A site nearly always touches the same
 * field as it did last time, so state/access_memo.h spares most of the work.
 */
#include "base/fingerprint.h"
#include "input/session.h"
#include "state/access_memo.h"
#include "state/extent.h"
#include "state/object_state.h"
#include "state/object_uses.h"
#include "state/state.h"

enum {
	AHEAD_BYTES = 1024, /* Another core wrote the events. */
	AHEAD = 8	    /* A site's memo is fetched so many events early. */
};

/* The last field that a site was found to touch. */
struct field_memo {
	uintptr_t type; /* As from type_of(). */
	struct field field;
};

struct lookup {
	struct access_memos memos;
	struct fields *fields;
	struct uses *uses;
	struct field_memo *by_site;
};

static struct object unknown = {OBJECT_UNKNOWN, "(unknown)", "(unknown)",
    .brief = "(unknown)", .index = UINT32_MAX};

/* It stands for every address that nothing holds. */
static const struct range nowhere = {.object = &unknown};

struct lookup *
lookup_new(const struct mt_program *program)
{
	struct lookup *lookup = g_new0(struct lookup, 1);

	lookup->fields = fields_new();
	lookup->uses = uses_new();
	lookup->by_site = g_new0(struct field_memo, site_capacity(program));
	memos_init(&lookup->memos, site_capacity(program));
	return lookup;
}

void
lookup_free(struct lookup *lookup)
{
	fields_free(lookup->fields);
	uses_free(lookup->uses);
	memos_clear(&lookup->memos);
	g_free(lookup->by_site);
	g_free(lookup);
}

void
lookup_forget_frames(struct lookup *lookup)
{
	memos_forget_holders(&lookup->memos);
}

void
lookup_forget(struct lookup *lookup)
{
	memos_forget_holders(&lookup->memos);
	memset(lookup->memos.near, 0, sizeof(lookup->memos.near));
}

/* Ranges of one type have the same fields. */
static inline uintptr_t
type_of(const struct range *range)
{
	return range->variable != NULL ?
	    (uintptr_t)range->variable :
	    (uintptr_t)range->type + range->repeats;
}

static inline uint64_t
shape_of(const struct range *range)
{
	return fingerprint_pair((uintptr_t)range->object, type_of(range));
}

/* A pool may lie in a global or a mapping, so blocks come first. */
static __attribute__((noinline)) struct range *
search_ranges(struct object_map *map, uint64_t address)
{
	struct range *range = blocks_find(map->blocks, address);
	struct near_range near;

	if (range == NULL) {
		if ((range = ranges_find(map->globals, address)) == NULL)
			range = blocks_find_mapping(map->blocks, address);
		if (range == NULL ||
		    (range->key == 0 && blocks_overlap(map->blocks, range)))
			return range;
	} else if (range->has_children) {
		return range;
	}
	if (range->key == 0)
		range->key = shape_of(range) ^
		    fingerprint_pair(range->base, range->size);
	near = (struct near_range){
	    range, range->base, MIN(range->size, UINT32_MAX)};
	*memos_near(&map->lookup->memos, false, address) = near;
	if (range->size > 128)
		*memos_near(&map->lookup->memos, true, address) = near;
	return range;
}

/* Returns NULL unless the range is still the sole holder of the address. */
static inline struct range *
recall_range(const struct near_range *near, uint64_t address)
{
	return (uint32_t)address - near->base < near->size &&
		range_holds(near->range, address) && near->range->key != 0 ?
	    near->range :
	    NULL;
}

/* The block, global or mapping that holds an address, or NULL. */
static inline struct range *
find_range(struct object_map *map, uint64_t address)
{
	struct access_memos *memos = &map->lookup->memos;
	struct range *range =
	    recall_range(memos_near(memos, true, address), address);

	if (range == NULL)
		range =
		    recall_range(memos_near(memos, false, address), address);
	return range != NULL ? range : search_ranges(map, address);
}

static struct range *
find_nonlocal(struct object_map *map, uint64_t address)
{
	struct range *range = find_range(map, address);

	if (range == NULL && range_holds(&map->arguments, address))
		return &map->arguments;
	for (unsigned n = 0; range == NULL && n < map->waiting->len; n++)
		range = locals_find(map->waiting->pdata[n], address);
	return range;
}

/*
 * `local` is the variable that the code was compiled to use, or NULL. It tells
 * apart those that share a slot.
 */
static struct range *
find_in_frame(struct object_map *map, struct local_frame *frame,
    uint64_t address, const struct mt_variable *local)
{
	const struct locals *locals = &map->stream->locals;
	struct range *range = locals_find_in(locals, frame, address), *inner;

	if (range != NULL && local != NULL && local != range->variable) {
		locals_claim(locals, frame, range, local);
		range = locals_find_in(locals, frame, address);
	}
	if (range != NULL && range->has_children &&
	    (inner = blocks_find(map->blocks, address)) != NULL)
		return inner;
	return range;
}

static inline struct range *
find_any(struct object_map *map, uint64_t address, uint32_t site)
{
	const struct locals *locals = &map->stream->locals;
	struct local_frame *frame;
	struct range *range;

	if (locals_may_hold(locals, address) &&
	    (frame = locals_find_frame(locals, address)) != NULL &&
	    (range = find_in_frame(map, frame, address,
		 map->program->sites[site]->local)) != NULL)
		return range;
	return find_nonlocal(map, address);
}

static void
set_place(struct place *place, struct range *range, uint64_t address)
{
	if (range == NULL)
		*place = (struct place){.object = &unknown, .offset = address};
	else
		*place = (struct place){range->object, range->variable,
		    range->base, range->size - range->is_empty,
		    address - range->base, range->serial, range};
}

void
object_map_find(struct object_map *map, uint64_t address, struct place *place)
{
	set_place(place, find_any(map, address, 0), address);
}

void
object_map_find_access(
    struct object_map *map, const struct mt_event *access, struct place *place)
{
	set_place(place, find_any(map, access->address, access->site),
	    access->address);
}

bool
object_map_find_freed(
    struct object_map *map, const struct mt_event *event, struct place *place)
{
	set_place(place,
	    blocks_find_freed(map->blocks, event->address,
		site_family(map->program->sites[event->site])),
	    event->address);
	return place->range != NULL;
}

static const struct field *
find_field(struct object_map *map, const struct range *range, uint64_t offset,
    uint64_t size, uint32_t site)
{
	struct fields *fields = map->lookup->fields;
	struct field_memo *memo = &map->lookup->by_site[site];
	struct field_query query = {offset, size, map->program->sites[site]};

	if (memo->type != type_of(range) ||
	    !field_covers(&memo->field, offset, size))
		*memo = (struct field_memo){type_of(range),
		    range->variable != NULL ?
			field_of_variable(fields, range->variable, query) :
			field_of_block(
			    fields, range->type, range->repeats, query)};
	return &memo->field;
}

const char *
object_map_field(struct object_map *map, const struct place *place,
    uint64_t size, uint32_t site)
{
	return find_field(map, place->range != NULL ? place->range : &nowhere,
	    place->offset, size, site)
	    ->name;
}

/* The answer for an access, as it would be for any range of this shape. */
static struct shape_memo
work_out(struct object_map *map, const struct range *range,
    const struct mt_event *access)
{
	const struct field *field = find_field(map, range,
	    access->address - range->base, access->size, access->site);

	return (struct shape_memo){.count = UINT64_MAX,
	    .field = *field,
	    .data = uses_find(map->lookup->uses, range, field->name,
		map->program->sites[access->site])};
}

static inline struct holder
holder_of_frame(const struct local_frame *frame)
{
	return (struct holder){&frame->key, frame->shape, frame->low,
	    frame->size, .is_on_stack = true};
}

/* Returns NULL if the access is between the frame's variables. */
static __attribute__((noinline)) struct object_field *
learn_local(struct object_map *map, struct local_frame *frame,
    const struct mt_event *access)
{
	const struct range *range = find_in_frame(map, frame, access->address,
	    map->program->sites[access->site]->local);
	struct holder holder = holder_of_frame(frame);
	struct shape_memo memo;
	uint64_t first, end;

	if (range == NULL)
		return NULL;
	memo = work_out(map, range, access);
	if (range->has_children || range->family != MT_NO_FAMILY)
		return memo.data;
	first = range->base;
	end = first + range->size;
	locals_narrow(&map->stream->locals, frame, range, &first, &end);
	memo.first = first - holder.base;
	memo.count = end - first;
	memo.origin = range->base - holder.base;
	memos_learn(&map->lookup->memos, &holder, access, memo);
	return memo.data;
}

static inline struct object_field *
resolve_local(struct object_map *map, const struct mt_event *access)
{
	struct local_frame *frame =
	    locals_find_frame(&map->stream->locals, access->address);
	struct object_field *data;
	struct holder holder;

	if (frame == NULL)
		return NULL;
	holder = holder_of_frame(frame);
	data = memos_recall_shape(&map->lookup->memos, &holder, access);
	return data != NULL ? data : learn_local(map, frame, access);
}

/*
 * Frames may come to lie in a block, as on a coroutine's stack. So its memo is
 * for addresses outside the stack, unless the block is a part of a frame.
 */
static inline struct object_field *
resolve_nonlocal(struct object_map *map, const struct mt_event *access)
{
	const struct range *range = find_range(map, access->address);
	struct object_field *data;
	struct shape_memo memo;
	struct holder holder;

	if (range == NULL || range->key == 0) {
		if (range == NULL)
			range = find_nonlocal(map, access->address);
		return work_out(map, range != NULL ? range : &nowhere, access)
		    .data;
	}
	holder = (struct holder){&range->key, shape_of(range), range->base,
	    range->size, range->family == MT_ALLOCA && !range->is_inherited};
	if ((data = memos_recall_shape(&map->lookup->memos, &holder, access)) !=
	    NULL)
		return data;
	memo = work_out(map, range, access);
	memos_learn(&map->lookup->memos, &holder, access, memo);
	return memo.data;
}

static __attribute__((noinline)) struct object_field *
resolve_anew(
    struct object_map *map, const struct mt_event *access, bool is_on_stack)
{
	struct object_field *data =
	    is_on_stack ? resolve_local(map, access) : NULL;

	return data != NULL ? data : resolve_nonlocal(map, access);
}

static inline struct object_field *
resolve(struct object_map *map, const struct locals *locals,
    const struct site_memo *memos, const struct mt_event *access)
{
	const struct site_memo *memo = &memos[access->site];
	bool is_on_stack = locals_may_hold(locals, access->address);

	return site_memo_covers(memo, access, is_on_stack) ?
	    memo->data :
	    resolve_anew(map, access, is_on_stack);
}

const struct object_field *
object_map_resolve(struct object_map *map, const struct mt_event *access)
{
	struct object_field *data = resolve(
	    map, &map->stream->locals, map->lookup->memos.by_site, access);

	data->uses++;
	return data;
}

static __attribute__((noinline)) void
count_anew(
    struct object_map *map, const struct mt_event *access, bool is_on_stack)
{
	struct traffic_count *count =
	    &resolve_anew(map, access, is_on_stack)->counted[access->kind];

	count->accesses++;
	count->bytes += access->size;
}

/* Counting in the site's memo spares the host another line of its cache. */
void
object_map_count(struct state *state, const struct span *span)
{
	const struct mt_event *event = span->events, *end = event + span->count;
	struct object_map *map = state->objects;
	const struct locals *locals = &map->stream->locals;
	struct site_memo *memos = map->lookup->memos.by_site;
	const bool *passes = span->passes, passes_all = span->passes_all;

	for (; event != end; event++) {
		struct site_memo *memo = &memos[event->site];
		bool is_on_stack = locals_may_hold(locals, event->address);

		__builtin_prefetch((char *)event + AHEAD_BYTES);
		if (G_LIKELY(end - event > AHEAD))
			__builtin_prefetch(&memos[event[AHEAD].site]);
		if (!is_access(event)) {
			state_before(state, event);
			state_after(state, event);
		} else if (G_UNLIKELY(!passes_all) && !passes[event->site]) {
			object_map_resolve(map, event);
		} else if (!site_memo_covers(memo, event, is_on_stack)) {
			count_anew(map, event, is_on_stack);
		} else if (G_UNLIKELY(++memo->hits == UINT32_MAX)) {
			site_memo_add_hits(memo);
		}
	}
}

void
object_map_end_count(struct object_map *map)
{
	memos_add_hits(&map->lookup->memos);
}

const struct object_field *
object_map_nth_field(const struct object_map *map, size_t n)
{
	return uses_nth(map->lookup->uses, n);
}

struct coverage
object_map_coverage(const struct object_map *map)
{
	return uses_coverage(map->lookup->uses);
}
