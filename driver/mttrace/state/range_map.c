/*
 * A balanced tree holds the truth, and a table of hints spares most searches.
 * Hints are never withdrawn: a removed range is emptied and kept for reuse, so
 * a stale hint merely fails to hold the address.
 */
#include "state/range_map.h"

#include <glib.h>

enum {
	GRAIN_SHIFT = 4, /* Allocators put no two blocks closer. */
	PAGE_SHIFT = 12,
	PAGE_HINTS = 1 << 12,
	FEWEST_GRAIN_HINTS = 1 << 10,
	GRAIN_HINTS_PER_RANGE = 4
};

struct ranges {
	GTree *tree;
	GPtrArray *all, *spare;
	uint64_t low, high; /* No range has ever been outside these. */
	struct range **by_grain;
	size_t grain_mask;
	struct range *by_page[PAGE_HINTS]; /* For those of a page or more. */
};

static int
compare_bases(const void *left, const void *right)
{
	uintptr_t a = (uintptr_t)left, b = (uintptr_t)right;

	return (a > b) - (a < b);
}

static void
set_grain_hints(struct ranges *ranges, size_t count)
{
	g_free(ranges->by_grain);
	ranges->by_grain = g_new0(struct range *, count);
	ranges->grain_mask = count - 1;
}

struct ranges *
ranges_new(void)
{
	struct ranges *ranges = g_new0(struct ranges, 1);

	ranges->tree = g_tree_new(compare_bases);
	ranges->all = g_ptr_array_new_with_free_func(g_free);
	ranges->spare = g_ptr_array_new();
	ranges->low = UINT64_MAX;
	set_grain_hints(ranges, FEWEST_GRAIN_HINTS);
	return ranges;
}

void
ranges_free(struct ranges *ranges)
{
	g_tree_unref(ranges->tree);
	g_ptr_array_unref(ranges->all);
	g_ptr_array_unref(ranges->spare);
	g_free(ranges->by_grain);
	g_free(ranges);
}

/* The last range that starts at or before an address, or NULL. */
static struct range *
search(const struct ranges *ranges, uint64_t address)
{
	GTreeNode *after = g_tree_upper_bound(ranges->tree, (void *)address);
	GTreeNode *node = after != NULL ? g_tree_node_previous(after) :
					  g_tree_node_last(ranges->tree);

	return node != NULL ? g_tree_node_value(node) : NULL;
}

static void
retire(struct ranges *ranges, struct range *range)
{
	g_tree_remove(ranges->tree, (void *)range->base);
	range->size = 0;
	g_ptr_array_add(ranges->spare, range);
}

static struct range *
take_range(struct ranges *ranges)
{
	if (ranges->spare->len > 0)
		return g_ptr_array_steal_index(
		    ranges->spare, ranges->spare->len - 1);

	struct range *range = g_new(struct range, 1);

	g_ptr_array_add(ranges->all, range);
	if ((size_t)ranges->all->len * GRAIN_HINTS_PER_RANGE >
	    ranges->grain_mask)
		set_grain_hints(ranges, 2 * (ranges->grain_mask + 1));
	return range;
}

static struct range **
grain_hint(struct ranges *ranges, uint64_t address)
{
	return &ranges->by_grain[address >> GRAIN_SHIFT & ranges->grain_mask];
}

struct range *
ranges_add(struct ranges *ranges, uint64_t base, uint64_t size)
{
	struct range *range;

	size = MIN(size, UINT64_MAX - base);
	if (size == 0)
		return NULL;
	while ((range = search(ranges, base + size - 1)) != NULL &&
	    range->base + range->size > base)
		retire(ranges, range);
	range = take_range(ranges);
	*range = (struct range){.base = base, .size = size};
	g_tree_insert(ranges->tree, (void *)base, range);
	*grain_hint(ranges, base) = range;
	ranges->low = MIN(ranges->low, base);
	ranges->high = MAX(ranges->high, base + size);
	return range;
}

struct range *
ranges_find(struct ranges *ranges, uint64_t address)
{
	if (address < ranges->low || address >= ranges->high)
		return NULL;

	struct range **page =
	    &ranges->by_page[(address >> PAGE_SHIFT) % PAGE_HINTS];
	struct range **grain = grain_hint(ranges, address);

	if (*page != NULL && range_holds(*page, address))
		return *page;
	if (*grain != NULL && range_holds(*grain, address))
		return *grain;

	struct range *range = search(ranges, address);

	if (range == NULL || !range_holds(range, address))
		return NULL;
	if (range->size >> PAGE_SHIFT != 0)
		*page = range;
	return *grain = range;
}

bool
ranges_remove(struct ranges *ranges, uint64_t base)
{
	struct range *range = ranges_find(ranges, base);

	if (range == NULL || range->base != base)
		return false;
	retire(ranges, range);
	return true;
}
