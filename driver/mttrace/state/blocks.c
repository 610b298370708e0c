/*
 * Each depth of nesting has a set of ranges that do not overlap. Mappings are a
 * set apart, since an allocator may carve one block from two of them.
 *
 * Processes are read one after another. So once a process has forked, the
 * blocks that it had then are kept in an archive for its children.
 */
#include "state/blocks.h"

#include <glib.h>
#include <sys/param.h>

#include "libc_table.h"

enum { MAPPINGS, OUTERMOST, LEVELS = 8 };

/* The least that any system maps or unmaps. */
#define PAGE_BYTES 4096

struct archived {
	struct range range;
	uint64_t ended; /* A serial. */
};

struct fork {
	GArray *archive; /* The parent's. */
	uint64_t serial;
	uint64_t stack_start; /* An exec moves it. */
};

struct blocks {
	struct ranges *levels[LEVELS]; /* Inner ones are made at need. */
	uint64_t serial;
	block_listener *listener;
	void *listener_data;

	const struct mt_process *process;
	GHashTable *forks; /* By the child's pid. */
	GArray *archive;   /* NULL until this process forks. */
	uint64_t last_fork;
};

static void
free_fork(void *data)
{
	g_array_unref(((struct fork *)data)->archive);
	g_free(data);
}

struct blocks *
blocks_new(void)
{
	struct blocks *blocks = g_new0(struct blocks, 1);

	blocks->forks = g_hash_table_new_full(NULL, NULL, NULL, free_fork);
	return blocks;
}

static void
drop_process(struct blocks *blocks)
{
	for (int level = 0; level < LEVELS; level++)
		g_clear_pointer(&blocks->levels[level], ranges_free);
	g_clear_pointer(&blocks->archive, g_array_unref);
	blocks->last_fork = 0;
}

void
blocks_free(struct blocks *blocks)
{
	drop_process(blocks);
	g_hash_table_unref(blocks->forks);
	g_free(blocks);
}

void
blocks_listen(struct blocks *blocks, block_listener *listener, void *data)
{
	blocks->listener = listener;
	blocks->listener_data = data;
}

uint64_t
blocks_next_serial(struct blocks *blocks)
{
	return ++blocks->serial;
}

static uint64_t
end_of(const struct range *range)
{
	return range->base + range->size;
}

/* The last range of a level that has any byte from `low` up to `high`. */
static struct range *
last_within(struct blocks *blocks, int level, uint64_t low, uint64_t high)
{
	struct range *range =
	    level < LEVELS && blocks->levels[level] != NULL && high > low ?
	    ranges_last_from(blocks->levels[level], high - 1) :
	    NULL;

	return range != NULL && end_of(range) > low ? range : NULL;
}

static struct range *
place(struct blocks *blocks, int level, const struct range *model)
{
	struct range *range;

	if (blocks->levels[level] == NULL)
		blocks->levels[level] = ranges_new();
	range = ranges_add(blocks->levels[level], model->base, model->size);
	if (range != NULL) {
		uint64_t size = range->size;

		*range = *model;
		range->size = size;
		range->level = level;
		range->key = 0;
	}
	return range;
}

static void
archive(void *data, const struct range *range)
{
	struct blocks *blocks = data;

	if (range->serial <= blocks->last_fork) {
		struct archived entry = {*range, blocks->serial + 1};

		g_array_append_val(blocks->archive, entry);
	}
}

static void
end_block(struct blocks *blocks, struct range *range)
{
	if (blocks->listener != NULL)
		blocks->listener(blocks->listener_data, range);
	archive(blocks, range);
	ranges_remove(blocks->levels[range->level], range->base);
}

void
blocks_remove(struct blocks *blocks, struct range *range)
{
	struct range *inner;

	while (range->has_children &&
	    (inner = last_within(
		 blocks, range->level + 1, range->base, end_of(range))) != NULL)
		blocks_remove(blocks, inner);
	end_block(blocks, range);
}

/*
 * A pool that is reused without frees leaves stale blocks, and a new block may
 * have been taken to be carved from a stale one. So when a stale pool block is
 * removed, the blocks inside it move out a level and are kept.
 */
static void
evict(struct blocks *blocks, struct range *stale)
{
	struct range old = *stale, *inner;

	if (!old.has_children || old.family != MT_POOL) {
		blocks_remove(blocks, stale);
		return;
	}
	end_block(blocks, stale);
	for (int level = old.level + 1; level < LEVELS; level++) {
		while ((inner = last_within(
			    blocks, level, old.base, end_of(&old))) != NULL) {
			place(blocks, level - 1, inner);
			ranges_remove(blocks->levels[level], inner->base);
		}
	}
}

static void
clear_level(struct blocks *blocks, int level, uint64_t low, uint64_t high)
{
	struct range *range;

	while ((range = last_within(blocks, level, low, high)) != NULL) {
		uint64_t base = range->base;

		if (base >= low && end_of(range) <= high)
			blocks_remove(blocks, range);
		else if (range->has_children)
			clear_level(blocks, level + 1, MAX(base, low), high);
		high = base;
	}
}

void
blocks_clear(struct blocks *blocks, uint64_t low, uint64_t high)
{
	clear_level(blocks, OUTERMOST, low, high);
}

static void
keep_piece(
    struct blocks *blocks, struct range piece, uint64_t low, uint64_t high)
{
	piece.base = low;
	piece.requested = piece.size = high - low;
	piece.serial = blocks_next_serial(blocks);
	piece.type = NULL;
	place(blocks, MAPPINGS, &piece);
}

void
blocks_unmap(struct blocks *blocks, uint64_t base, uint64_t size)
{
	uint64_t end = base + MIN(roundup(size, PAGE_BYTES), UINT64_MAX - base);
	struct range *range;

	if (base % PAGE_BYTES != 0)
		return;
	blocks_clear(blocks, base, end);
	while ((range = last_within(blocks, MAPPINGS, base, end)) != NULL) {
		struct range whole = *range;

		end_block(blocks, range);
		if (whole.base < base)
			keep_piece(blocks, whole, whole.base, base);
		if (end_of(&whole) > end)
			keep_piece(blocks, whole, end, end_of(&whole));
	}
}

/* Otherwise the free of `outer` was missed, and the new block replaces it. */
static bool
is_carved_from(const struct range *block, const struct range *outer)
{
	if (block->base < outer->base || end_of(block) > end_of(outer) ||
	    outer->level + 1 == LEVELS)
		return false;
	if (block->family == outer->family &&
	    block->allocator == outer->allocator)
		return block->family == MT_POOL && block->size < outer->size;
	if (block->family == MT_POOL || block->family == MT_DECLARED)
		return true;
	return block->family != MT_MALLOC && family_is_heap(outer->family) &&
	    block->size < outer->size;
}

bool
blocks_overlap(struct blocks *blocks, struct range *range)
{
	if (!range->has_held_blocks)
		range->has_held_blocks =
		    last_within(
			blocks, OUTERMOST, range->base, end_of(range)) != NULL;
	return range->has_held_blocks;
}

/* A block has come to lie from `low` up to `high`. */
static void
cover_mappings(struct blocks *blocks, uint64_t low, uint64_t high)
{
	struct range *mapping;

	for (; (mapping = last_within(blocks, MAPPINGS, low, high)) != NULL;
	    high = mapping->base)
		mapping->key = 0;
}

struct range *
blocks_add(struct blocks *blocks, const struct range *model)
{
	uint64_t end = model->base + MIN(model->size, UINT64_MAX - model->base);
	int level = model->family == MT_MAPPING ? MAPPINGS : OUTERMOST;
	struct range *range;

	if (level == MAPPINGS)
		blocks_unmap(blocks, model->base, model->size);
	while ((range = last_within(blocks, level, model->base, end)) != NULL) {
		if (level != MAPPINGS && is_carved_from(model, range)) {
			range->has_children = true;
			range->key = 0;
			level++;
		} else {
			evict(blocks, range);
		}
	}
	if ((range = place(blocks, level, model)) != NULL) {
		range->serial = blocks_next_serial(blocks);
		range->is_carved = level > OUTERMOST;
		if (level == OUTERMOST)
			cover_mappings(blocks, model->base, end);
	}
	return range;
}

static struct range *
inner_at(struct blocks *blocks, const struct range *outer, uint64_t address)
{
	struct ranges *level =
	    outer->has_children ? blocks->levels[outer->level + 1] : NULL;

	return level != NULL ? ranges_find(level, address) : NULL;
}

struct range *
blocks_find(struct blocks *blocks, uint64_t address)
{
	struct range *range = ranges_find(blocks->levels[OUTERMOST], address);

	for (struct range *inner; range != NULL &&
	    (inner = inner_at(blocks, range, address)) != NULL;)
		range = inner;
	return range;
}

struct range *
blocks_find_mapping(struct blocks *blocks, uint64_t address)
{
	return ranges_find(blocks->levels[MAPPINGS], address);
}

bool
blocks_has(
    struct blocks *blocks, uint64_t base, enum mt_family family, uint64_t size)
{
	for (const struct range *range =
		 ranges_find(blocks->levels[OUTERMOST], base);
	    range != NULL; range = inner_at(blocks, range, base))
		if (range->base == base && range->family == family &&
		    range->size >= size)
			return true;
	return false;
}

/* A block and the first that is carved from it may start at one address. */
struct range *
blocks_find_freed(
    struct blocks *blocks, uint64_t address, enum mt_family family)
{
	struct range *found = NULL;

	if (family == MT_MAPPING)
		return blocks_find_mapping(blocks, address);
	for (struct range *range =
		 ranges_find(blocks->levels[OUTERMOST], address);
	    range != NULL; range = inner_at(blocks, range, address)) {
		bool is_pool =
		    range->family == MT_POOL || range->family == MT_DECLARED;

		if (range->base != address || !family_is_heap(range->family))
			continue;
		if (family == MT_POOL ?
			is_pool :
			found == NULL || range->family == family)
			found = range;
	}
	return found;
}

void
blocks_extend(struct blocks *blocks, uint64_t base, uint64_t size)
{
	struct range *range = blocks_find_freed(blocks, base, MT_MALLOC);

	if (range != NULL && size > range->size && size <= UINT64_MAX - base &&
	    last_within(blocks, range->level, end_of(range), base + size) ==
		NULL) {
		ranges_extend(blocks->levels[range->level], range, size);
		range->is_empty = false;
	}
}

void
blocks_visit(struct blocks *blocks, block_listener *visit, void *data)
{
	const struct range *range;

	for (int level = LEVELS; level-- > 0;)
		for (uint64_t high = UINT64_MAX;
		    (range = last_within(blocks, level, 0, high)) != NULL;
		    high = range->base)
			visit(data, range);
}

void
blocks_fork(struct blocks *blocks, uint32_t child,
    const struct range *variables, size_t count)
{
	struct fork *fork = g_new(struct fork, 1);

	if (blocks->archive == NULL)
		blocks->archive =
		    g_array_new(false, false, sizeof(struct archived));
	blocks->last_fork = blocks_next_serial(blocks);
	*fork = (struct fork){g_array_ref(blocks->archive), blocks->last_fork,
	    blocks->process->stack_start};
	g_hash_table_insert(blocks->forks, GUINT_TO_POINTER(child), fork);
	for (size_t n = 0; n < count; n++) {
		struct range variable = variables[n];

		if (blocks_find(blocks, variable.base) != NULL)
			continue;
		variable.family = MT_ALLOCA;
		variable.level = OUTERMOST;
		variable.serial = blocks->last_fork;
		archive(blocks, &variable);
	}
}

/* Only a process's first trace inherits: any later one follows an exec. */
static void
inherit(struct blocks *blocks, const struct mt_process *process)
{
	const struct fork *fork =
	    g_hash_table_lookup(blocks->forks, GUINT_TO_POINTER(process->pid));

	if (fork == NULL || fork->stack_start != process->stack_start)
		return;
	for (unsigned n = 0; n < fork->archive->len; n++) {
		struct archived entry =
		    g_array_index(fork->archive, struct archived, n);

		entry.range.is_inherited = true;
		if (entry.range.serial <= fork->serial &&
		    entry.ended > fork->serial)
			place(blocks, entry.range.level, &entry.range);
	}
	g_hash_table_remove(blocks->forks, GUINT_TO_POINTER(process->pid));
}

void
blocks_begin_process(struct blocks *blocks, const struct mt_process *process)
{
	if (blocks->archive != NULL)
		blocks_visit(blocks, archive, blocks);
	drop_process(blocks);
	blocks->process = process;
	blocks->levels[MAPPINGS] = ranges_new();
	blocks->levels[OUTERMOST] = ranges_new();
	inherit(blocks, process);
}

enum mt_family
site_family(const struct mt_site *site)
{
	const struct libc_function *row;

	if (site->family != MT_NO_FAMILY)
		return site->family;
	row = libc_find(site->name);
	return row != NULL && row->block.family != MT_NO_FAMILY ?
	    row->block.family :
	    MT_MALLOC;
}
