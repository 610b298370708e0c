/*
 * The ranges are filed by their first address in a radix tree. A leaf has a
 * sorted list of those that start in its kilobyte, and a node has a bit for
 * each child under which any starts. The range that holds an address can only
 * be the last that starts at or before it, and the bits lead straight to that
 * one. In most leaves, another word of bits gives its place in the list.
 *
 * A small table remembers the lowest node for recent addresses, and the range
 * that reached into it from before. That memory is never withdrawn: a removed
 * range is emptied and kept for reuse, so it merely fails to hold the address.
 */
#include "state/maps/range_map.h"

#include <glib.h>
#include <stdalign.h>
#include <string.h>

enum {
	FAN_SHIFT = 6,
	FAN = 1 << FAN_SHIFT,
	LEAF_SHIFT = 10,
	GRANULE_SHIFT = LEAF_SHIFT - FAN_SHIFT,
	BOTTOM_SHIFT = LEAF_SHIFT + FAN_SHIFT,
	ROOT_SHIFT = 64 - FAN_SHIFT,
	RECENT_COUNT = 1 << 11
};

struct entry {
	uint64_t base;
	struct range *range;
};

struct leaf {
	uint16_t count, capacity;
	bool is_crowded; /* Two ranges have started in one of its granules. */
	struct entry entries[];
};

struct child {
	union {
		struct node *node;
		struct leaf *leaf;
	};
	/* Unless the leaf is crowded, the granules in which a range starts. */
	uint64_t granules;
};

/* Its children are leaves if `shift` is LEAF_SHIFT, and else nodes. */
struct node {
	uint64_t occupied;
	struct node *parent;
	unsigned shift; /* From an address to the number of its child. */
	alignas(sizeof(struct child)) struct child children[FAN];
};

struct recent {
	uint64_t tag; /* The complement of address >> BOTTOM_SHIFT, or 0. */
	struct node *bottom; /* NULL if there is none. */
	struct range *earlier;
	/* While `crossings` is this, no other range reaches in from before. */
	uint64_t crossings;
};

struct ranges {
	struct node *root;
	GPtrArray *all, *spare;
	uint64_t low, high; /* No range has ever been outside these. */
	/* From 1: how often a range has come to reach past its lowest node. */
	uint64_t crossings;
	struct recent recent[RECENT_COUNT];
};

static struct node *
new_node(struct node *parent, unsigned shift)
{
	struct node *node = g_new0(struct node, 1);

	node->parent = parent;
	node->shift = shift;
	return node;
}

static void
free_node(struct node *node)
{
	for (size_t n = 0; n < FAN; n++) {
		if (node->shift == LEAF_SHIFT)
			g_free(node->children[n].leaf);
		else if (node->children[n].node != NULL)
			free_node(node->children[n].node);
	}
	g_free(node);
}

struct ranges *
ranges_new(void)
{
	struct ranges *ranges = g_new0(struct ranges, 1);

	ranges->root = new_node(NULL, ROOT_SHIFT);
	ranges->all = g_ptr_array_new_with_free_func(g_free);
	ranges->spare = g_ptr_array_new();
	ranges->low = UINT64_MAX;
	ranges->crossings = 1;
	return ranges;
}

void
ranges_free(struct ranges *ranges)
{
	free_node(ranges->root);
	g_ptr_array_unref(ranges->all);
	g_ptr_array_unref(ranges->spare);
	g_free(ranges);
}

static inline unsigned
child_index(const struct node *node, uint64_t address)
{
	return address >> node->shift & (FAN - 1);
}

static inline uint64_t
granule_bit(uint64_t address)
{
	return UINT64_C(1) << (address >> GRANULE_SHIFT) % FAN;
}

static size_t
count_in_crowd(const struct leaf *leaf, uint64_t address)
{
	const struct entry *low = leaf->entries;

	for (size_t left = leaf->count; left > 1; left -= left / 2)
		low += __builtin_unpredictable(low[left / 2].base <= address) ?
		    left / 2 :
		    0;
	return low - leaf->entries + (low->base <= address);
}

/* How many of a leaf's ranges start at or before an address. */
static inline size_t
count_up_to(const struct child *child, uint64_t address)
{
	const struct leaf *leaf = child->leaf;
	size_t count = __builtin_popcountll(
	    child->granules & (2 * granule_bit(address) - 1));

	if (leaf->is_crowded)
		return count_in_crowd(leaf, address);
	return count - (count != 0 && leaf->entries[count - 1].base > address);
}

/* The last range under a node that starts at or before an address, or NULL. */
static struct range *
last_under(const struct node *node, uint64_t address)
{
	unsigned index = child_index(node, address);
	uint64_t candidates = node->occupied & UINT64_MAX >> (FAN - 1 - index);

	while (candidates != 0) {
		unsigned n = FAN - 1 - __builtin_clzll(candidates);
		uint64_t limit = n == index ? address : UINT64_MAX;

		if (node->shift == LEAF_SHIFT) {
			size_t count = count_up_to(&node->children[n], limit);

			if (count != 0)
				return node->children[n]
				    .leaf->entries[count - 1]
				    .range;
		} else {
			struct range *range =
			    last_under(node->children[n].node, limit);

			if (range != NULL)
				return range;
		}
		candidates ^= UINT64_C(1) << n;
	}
	return NULL;
}

static inline struct recent *
recent_for(struct ranges *ranges, uint64_t address)
{
	uint64_t number = address >> BOTTOM_SHIFT;
	struct recent *recent = &ranges->recent[number % RECENT_COUNT];

	if (recent->tag != ~number) {
		struct node *node = ranges->root;

		while (node != NULL && node->shift != LEAF_SHIFT)
			node = node->children[child_index(node, address)].node;
		*recent = (struct recent){~number, node, NULL, 0};
	}
	return recent;
}

struct range *
ranges_last_from(struct ranges *ranges, uint64_t address)
{
	struct recent *recent;
	struct range *range;

	if (address < ranges->low)
		return NULL;
	recent = recent_for(ranges, address);
	if (recent->bottom != NULL &&
	    (range = last_under(recent->bottom, address)) != NULL)
		return range;
	if (recent->earlier == NULL || !range_holds(recent->earlier, address)) {
		recent->earlier = last_under(ranges->root, address);
		recent->crossings = ranges->crossings;
	}
	return recent->earlier;
}

struct range *
ranges_find(struct ranges *ranges, uint64_t address)
{
	const struct recent *recent;
	struct range *range;

	if (address < ranges->low || address >= ranges->high)
		return NULL;
	recent = recent_for(ranges, address);
	if (recent->crossings != ranges->crossings)
		range = ranges_last_from(ranges, address);
	else if (recent->bottom == NULL ||
	    (range = last_under(recent->bottom, address)) == NULL)
		range = recent->earlier;
	return range != NULL && range_holds(range, address) ? range : NULL;
}

static struct node *
make_bottom(struct ranges *ranges, uint64_t address)
{
	struct recent *recent = recent_for(ranges, address);
	struct node *node =
	    recent->bottom != NULL ? recent->bottom : ranges->root;

	while (node->shift != LEAF_SHIFT) {
		struct node **child =
		    &node->children[child_index(node, address)].node;

		if (*child == NULL)
			*child = new_node(node, node->shift - FAN_SHIFT);
		node = *child;
	}
	return recent->bottom = node;
}

/* Returns the leaf, or a larger copy, with room for another entry. */
static struct leaf *
make_room(struct leaf *leaf)
{
	struct leaf head = leaf != NULL ? *leaf : (struct leaf){0};

	if (head.count == head.capacity) {
		head.capacity = 2 * head.count + 1;
		leaf = g_realloc(
		    leaf, sizeof(*leaf) + head.capacity * sizeof(struct entry));
		*leaf = head;
	}
	return leaf;
}

static void
insert(struct ranges *ranges, struct range *range)
{
	struct node *node = make_bottom(ranges, range->base);
	struct child *child = &node->children[child_index(node, range->base)];
	struct leaf *leaf = child->leaf = make_room(child->leaf);
	size_t at = count_up_to(child, range->base);

	leaf->is_crowded |= (child->granules & granule_bit(range->base)) != 0;
	child->granules |= granule_bit(range->base);
	memmove(&leaf->entries[at + 1], &leaf->entries[at],
	    (leaf->count++ - at) * sizeof(struct entry));
	leaf->entries[at] = (struct entry){range->base, range};
	for (bool was_empty = true; was_empty && node != NULL;
	    node = node->parent) {
		was_empty = node->occupied == 0;
		node->occupied |= UINT64_C(1) << child_index(node, range->base);
	}
}

static void
retire(struct ranges *ranges, struct range *range)
{
	struct node *node = recent_for(ranges, range->base)->bottom;
	struct child *child = &node->children[child_index(node, range->base)];
	struct leaf *leaf = child->leaf;
	size_t after = count_up_to(child, range->base);

	memmove(&leaf->entries[after - 1], &leaf->entries[after],
	    (leaf->count-- - after) * sizeof(struct entry));
	leaf->is_crowded &= leaf->count != 0;
	child->granules &= ~granule_bit(range->base);
	for (bool is_empty = leaf->count == 0; is_empty && node != NULL;
	    node = node->parent) {
		node->occupied ^= UINT64_C(1) << child_index(node, range->base);
		is_empty = node->occupied == 0;
	}
	range->size = range->key = 0;
	g_ptr_array_add(ranges->spare, range);
}

static void
note_extent(struct ranges *ranges, const struct range *range)
{
	uint64_t end = range->base + range->size;

	ranges->low = MIN(ranges->low, range->base);
	ranges->high = MAX(ranges->high, end);
	ranges->crossings +=
	    range->base >> BOTTOM_SHIFT != (end - 1) >> BOTTOM_SHIFT;
}

struct range *
ranges_add(struct ranges *ranges, uint64_t base, uint64_t size)
{
	struct range *range;

	size = MIN(size, UINT64_MAX - base);
	if (size == 0)
		return NULL;
	while ((range = ranges_last_from(ranges, base + size - 1)) != NULL &&
	    range->base + range->size > base)
		retire(ranges, range);
	if (ranges->spare->len != 0) {
		range = g_ptr_array_steal_index(
		    ranges->spare, ranges->spare->len - 1);
	} else {
		range = g_new(struct range, 1);
		g_ptr_array_add(ranges->all, range);
	}
	*range = (struct range){.base = base, .size = size};
	insert(ranges, range);
	note_extent(ranges, range);
	return range;
}

void
ranges_extend(struct ranges *ranges, struct range *range, uint64_t size)
{
	range->size = size;
	range->key = 0;
	note_extent(ranges, range);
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
