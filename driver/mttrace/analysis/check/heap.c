#include "analysis/check/heap.h"

#include "state/blocks.h"

/* glibc keeps a word before each block, in chunks of these sizes. */
#define HEADER_SIZE 8
#define CHUNK_ALIGNMENT 16
#define MIN_CHUNK 32

/* So much past the highest block is known to be unused. */
#define TOP_MARGIN (UINT64_C(16) << 10)

/* The data segment ends below this address, and mappings start above it. */
#define FIRST_MAPPING (UINT64_C(0x66) << 40)

/* The bytes of a larger block are not followed. */
#define MAX_BLOCK (UINT64_C(1) << 32)

#define ROUND_UP(size, unit) (((size) + (unit) - 1) / (unit) * (unit))

struct heap *
heap_new(bool is_complete)
{
	struct heap *heap = g_new0(struct heap, 1);

	heap->blocks = g_hash_table_new(NULL, NULL);
	heap->pool_blocks = g_hash_table_new(NULL, NULL);
	heap->records = record_pool_make(sizeof(struct block));
	heap->is_complete = is_complete;
	return heap;
}

void
heap_free(struct heap *heap)
{
	g_hash_table_unref(heap->blocks);
	g_hash_table_unref(heap->pool_blocks);
	record_pool_clear(&heap->records);
	g_free(heap);
}

/* Makes bytes red, up to the first that has one of `stops`. */
static void
paint_red(struct byte_states *states, uint64_t address, uint64_t size,
    unsigned stops, unsigned state)
{
	byte_states_change(states, address,
	    byte_states_find(states, address, size, stops),
	    state & BYTE_POOL ? BYTE_UNSET | BYTE_LIVE : 0, state);
}

static void
surround_block(struct checker *checker, const struct block *block)
{
	struct heap *heap = checker->heap;
	struct byte_states *states = checker->states;
	uint64_t end = block->base + block->size;
	uint64_t chunk = MAX(
	    ROUND_UP(block->size + HEADER_SIZE, CHUNK_ALIGNMENT), MIN_CHUNK);

	if (heap->is_packed) {
		paint_red(states, end, -end % HEADER_SIZE, BYTE_LIVE, BYTE_RED);
		return;
	}
	byte_states_set(
	    states, block->base - HEADER_SIZE, HEADER_SIZE, BYTE_RED);
	paint_red(states, end, chunk - block->size, BYTE_LIVE, BYTE_RED);
	if (!heap->is_complete || block->size >= LARGE_BLOCK ||
	    end >= FIRST_MAPPING || end + TOP_MARGIN / 2 <= heap->top)
		return;
	heap->top = end + TOP_MARGIN;
	paint_red(states, end, TOP_MARGIN, BYTE_LIVE | BYTE_FREED, BYTE_RED);
}

/* The bytes up to the next word's end are taken to be padding, or free. */
static void
surround_pool_block(struct checker *checker, const struct block *block)
{
	struct byte_states *states = checker->states;
	uint64_t end = block->base + block->size;
	uint64_t size = byte_states_find(states, end, HEADER_SIZE, BYTE_LAST);

	paint_red(states, end, MIN(size + 1, HEADER_SIZE),
	    BYTE_POOL | BYTE_FORBIDDEN, BYTE_POOL | BYTE_RED);
}

static void
mark_ends(struct checker *checker, const struct block *block)
{
	if (block->size == 0)
		return;
	byte_states_change(checker->states, block->base, 1, ~0u, BYTE_FIRST);
	byte_states_change(
	    checker->states, block->base + block->size - 1, 1, ~0u, BYTE_LAST);
}

static bool
was_just_written(const struct checker *checker, const struct block *block)
{
	for (size_t i = 0; i < RECENT_STORES; i++)
		if (checker->recent_stores[i] - block->base < block->size)
			return true;
	return false;
}

/* A pool may clear a block before it says that it has allocated it. */
static void
fill_pool_block(struct checker *checker, const struct block *block)
{
	struct byte_states *states = checker->states;
	uint64_t last = block->base + block->size - 1;
	unsigned old = *byte_states_at(states, last);
	bool ends_arena = (old & BYTE_LAST) && !(old & BYTE_POOL);
	bool is_reused =
	    (*byte_states_at(states, block->base) & BYTE_FREED) != 0;

	byte_states_change(states, block->base, block->size,
	    BYTE_LIVE | BYTE_UNSET,
	    BYTE_POOL |
		(is_reused || was_just_written(checker, block) ? 0 :
								 BYTE_UNSET));
	if (!ends_arena)
		surround_pool_block(checker, block);
}

static unsigned
fresh_state(const struct checker *checker, const struct mt_site *site)
{
	if ((site->effects & MT_ZEROED) || site->owner == NULL ||
	    site->owner->flow_count == 0 ||
	    !(checker->problems & PROBLEM_BIT(PROBLEM_UNINITIALISED)) ||
	    ((site->effects & MT_INNER) && !checker->stream->calls_malloc))
		return BYTE_LIVE;
	return BYTE_LIVE | BYTE_UNSET;
}

static void
poison(struct checker *checker, const struct block *block, uint64_t offset)
{
	uint64_t base = block->base + offset, size = block->size - offset;

	if (block->family == MT_MAPPING || block->size > MAX_BLOCK)
		return;
	if (block->family == MT_POOL)
		byte_states_change(checker->states, base, size, BYTE_LIVE,
		    BYTE_POOL | BYTE_FREED | BYTE_UNSET);
	else
		byte_states_set(checker->states, base, size, BYTE_FREED);
	if (offset == 0 && size != 0)
		byte_states_change(checker->states, base, 1, ~0u, BYTE_FIRST);
	if (block->family == MT_POOL || block->size < LARGE_BLOCK)
		return;
	/* Its pages may become anything. */
	byte_states_set(
	    checker->states, block->base - HEADER_SIZE, HEADER_SIZE, 0);
	byte_states_set(checker->states, base + size,
	    byte_states_find(
		checker->states, base + size, MIN_CHUNK, BYTE_LIVE),
	    0);
}

void
heap_end_resize(struct checker *checker)
{
	struct heap *heap = checker->heap;

	heap->resizer->resized_bytes = heap->resized->size;
	poison(checker, heap->resized, 0);
	heap->resized = NULL;
}

/* Growing a block where it is costs only as much as is added. */
static void
fill_resized(struct checker *checker, const struct block *block,
    const struct block *old, unsigned state)
{
	struct byte_states *states = checker->states;
	uint64_t kept = MIN(old->size, block->size);

	if (old->base != block->base) {
		byte_states_set(states, block->base, kept, BYTE_LIVE);
		if (byte_states_union(states, old->base, kept) & BYTE_UNSET)
			byte_states_copy_unset(
			    states, block->base, old->base, kept);
		if (block->base - old->base >= old->size &&
		    old->base - block->base >= block->size)
			poison(checker, old, 0);
	} else if (kept != 0) {
		byte_states_change(
		    states, old->base + kept - 1, 1, ~BYTE_LAST, 0);
		if (old->size > kept && old->size < LARGE_BLOCK)
			poison(checker, old, kept);
		else
			byte_states_set(
			    states, old->base + kept, old->size - kept, 0);
	}
	byte_states_set(states, block->base + kept, block->size - kept, state);
}

static void
fill_block(struct checker *checker, const struct block *block,
    const struct block *old, const struct mt_site *site)
{
	struct stream_checks *stream = checker->stream;
	unsigned state = fresh_state(checker, site);
	uint64_t kept = site->effects & MT_RESIZES ? stream->resized_bytes : 0;

	stream->resized_bytes = 0;
	if (block->family == MT_MAPPING || block->size > MAX_BLOCK) {
		byte_states_set(checker->states, block->base, block->size, 0);
		return;
	}
	if (block->family == MT_POOL) {
		if (old != NULL && old->base != block->base)
			poison(checker, old, 0);
		if (block->size != 0)
			fill_pool_block(checker, block);
		if (site->effects & MT_RESIZES)
			byte_states_change(checker->states, block->base,
			    block->size, ~BYTE_UNSET, 0);
	} else if (old != NULL && old->size <= MAX_BLOCK) {
		fill_resized(checker, block, old, state);
	} else {
		byte_states_set(
		    checker->states, block->base, block->size, state);
		byte_states_set(checker->states, block->base,
		    MIN(kept, block->size), BYTE_LIVE);
	}
	mark_ends(checker, block);
	if (block->family != MT_POOL)
		surround_block(checker, block);
}

/* It replaces any earlier block at its address. */
static struct block *
put_block(struct heap *heap, struct block model)
{
	GHashTable *table = heap_table(heap, model.family == MT_POOL);
	struct block *block = g_hash_table_lookup(table, (void *)model.base);

	if (block == NULL) {
		block = record_pool_take(&heap->records);
		g_hash_table_insert(table, (void *)model.base, block);
	}
	*block = model;
	return block;
}

static struct block *
add_block(struct checker *checker, const struct mt_event *event,
    enum mt_family family)
{
	const struct range *range = object_map_newest(checker_objects(checker));

	return put_block(checker->heap,
	    (struct block){.base = event->address,
		.size = event->size,
		.object = range != NULL ? range->object : NULL,
		.serial = range != NULL ? range->serial : 0,
		.family = family,
		.passes = checker->span->passes[event->site],
		.allocation = checker_ref(checker, event),
		.opaque_calls = checker->opaque_calls});
}

/* Only glibc's own malloc() is known to put headers between its blocks. */
static bool
has_no_headers(struct checker *checker, const struct mt_event *event)
{
	const char *name = checker_site(checker, event->site)->name;

	return event->address % CHUNK_ALIGNMENT != 0 ||
	    g_str_has_prefix(name, "je_") || g_str_has_prefix(name, "tc_") ||
	    g_str_has_prefix(name, "mi_") || checker->sites.has_own_malloc ||
	    (*byte_states_at(checker->states, event->address - 1) & BYTE_LAST);
}

void
heap_allocate(struct checker *checker, const struct mt_event *event)
{
	const struct mt_site *site = checker_site(checker, event->site);
	enum mt_family family = site_family(site);
	struct heap *heap = checker->heap;
	struct block old =
	    heap->resized != NULL ? *heap->resized : (struct block){0};

	heap->resized = NULL;
	if (family == MT_DECLARED ||
	    event->address + event->size < event->address)
		return;
	if (family != MT_POOL && family != MT_MAPPING && !heap->is_packed)
		heap->is_packed = has_no_headers(checker, event);
	fill_block(checker, add_block(checker, event, family),
	    old.base != 0 ? &old : NULL, site);
	checker->stream->calls_malloc = false;
}

/* Its bytes are taken to be set, and only its allocation's site is known. */
static void
inherit_block(void *context, const struct range *range)
{
	struct checker *checker = context;

	if (!range->is_inherited || range->is_carved || range->has_children ||
	    range->size > MAX_BLOCK ||
	    (range->family != MT_MALLOC && range->family != MT_NEW &&
		range->family != MT_NEW_ARRAY))
		return;
	const struct block *block = put_block(checker->heap,
	    (struct block){.base = range->base,
		.size = range->is_empty ? 0 : range->size,
		.object = range->object,
		.serial = range->serial,
		.family = range->family,
		.is_inherited = true,
		.allocation = {.site = range->site, .thread = 1},
		.opaque_calls = checker->opaque_calls});

	byte_states_set(checker->states, block->base, block->size, BYTE_LIVE);
	mark_ends(checker, block);
	surround_block(checker, block);
}

void
heap_inherit(struct checker *checker, bool is_packed)
{
	checker->heap->is_packed = is_packed;
	blocks_visit(object_map_blocks(checker_objects(checker)), inherit_block,
	    checker);
}

void
heap_release(
    struct checker *checker, const struct mt_event *event, bool is_sound)
{
	const struct mt_site *site = checker_site(checker, event->site);
	enum mt_family family = site_family(site);
	struct heap *heap = checker->heap;
	struct block *block = g_hash_table_lookup(
	    heap_table(heap, family == MT_POOL), (void *)event->address);

	if (!is_sound) {
		/* realloc() of an unknown block gives bytes that may be set. */
		checker->stream->resized_bytes = UINT64_MAX;
		return;
	}
	if (block == NULL ||
	    (family == MT_MAPPING && block->family != MT_MAPPING))
		return;
	if (family == MT_MAPPING && event->size != 0 &&
	    event->size < block->size) {
		g_hash_table_remove(heap->blocks, (void *)event->address);
		record_pool_return(&heap->records, block);
		return;
	}
	block->is_freed = true;
	block->was_moved = (site->effects & MT_RESIZES) != 0;
	block->was_freed_unordered = checker->stream->is_unordered;
	block->release = checker_ref(checker, event);
	block->untraced_calls = checker->untraced_calls;
	block->opaque_calls = checker->opaque_calls;
	if (block->was_moved) {
		heap->resized = block;
		heap->resizer = checker->stream;
	} else {
		poison(checker, block, 0);
	}
}

void
heap_note_region(struct checker *checker, const struct mt_event *event)
{
	enum mt_family family = checker_site(checker, event->site)->family;
	struct block *block = family != MT_USABLE ?
	    NULL :
	    g_hash_table_lookup(checker->heap->blocks, (void *)event->address);

	if (family == MT_THREAD_LOCAL || family == MT_LIBRARY_DATA)
		byte_states_change(checker->states, event->address,
		    MIN(event->size, MAX_BLOCK), BYTE_LIVE, 0);
	if (block == NULL || block->is_freed || event->size <= block->size ||
	    event->size > MAX_BLOCK)
		return;
	struct block old = *block;

	block->size = event->size;
	fill_resized(checker, block, &old, BYTE_LIVE);
	mark_ends(checker, block);
}

struct block *
heap_block_of(struct checker *checker, uint64_t address)
{
	struct byte_states *states = checker->states;
	unsigned state = *byte_states_at(states, address);
	GHashTable *table = heap_table(checker->heap, state & BYTE_POOL);
	struct place place;

	if (!(state & (BYTE_LIVE | BYTE_FREED | BYTE_POOL)))
		return NULL;
	object_map_find(checker_objects(checker), address, &place);
	struct block *block = state & BYTE_FREED ?
	    NULL :
	    g_hash_table_lookup(table, (void *)place.base);

	if (block == NULL)
		block = g_hash_table_lookup(table,
		    (void *)byte_states_find_below(
			states, address, LARGE_BLOCK, BYTE_FIRST));
	return block != NULL && address - block->base < block->size &&
		block->is_freed == ((state & BYTE_FREED) != 0) ?
	    block :
	    NULL;
}

struct block *
heap_search_freed(const struct heap *heap, uint64_t address)
{
	struct block *latest = NULL, *block;
	GHashTableIter blocks;

	g_hash_table_iter_init(&blocks, heap->blocks);
	while (g_hash_table_iter_next(&blocks, NULL, (void **)&block))
		if (block->is_freed && address - block->base < block->size &&
		    (latest == NULL || block->serial > latest->serial))
			latest = block;
	return latest;
}

void
finding_relate_block(
    struct checker *checker, struct finding *finding, const struct block *block)
{
	if (finding == NULL || block == NULL)
		return;
	struct mt_event event = {
	    .address = block->base, .size = block->size, .kind = MT_FREE};
	struct snapshot at =
	    snapshot_of_ref(checker_state(checker), &block->release, event);

	if (block->is_freed)
		finding_relate(finding, RELATED_FREE, &at);
	event.kind = MT_ALLOC;
	at = snapshot_of_ref(checker_state(checker), &block->allocation, event);
	finding_relate(finding, RELATED_ALLOCATION, &at);
}
