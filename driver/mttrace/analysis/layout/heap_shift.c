#include "analysis/layout/heap_shift.h"

#include <stdbool.h>
#include <stdlib.h>
#include <sys/param.h>

/* Blocks that are further apart than this are in different mappings. */
#define MAX_GAP (UINT64_C(1) << 20)

enum { RECENT_SHIFT = 8, RECENT_COUNT = 1 << 12 };

/* The sizes that glibc's malloc() works with. */
enum { GLIBC_HEADER = 8, GLIBC_GRANULE = 16, GLIBC_LEAST = 32 };

struct block {
	uint64_t address;
	size_t first; /* The first block of its stretch. */
	bool is_present;
};

struct heap_shift {
	struct block *blocks; /* In order of address. */
	size_t count;
	uint32_t *sums; /* A Fenwick tree of the blocks that are present. */
	uint64_t block_size, granule;
	bool is_glibc;
	/* How many blocks start before some recent stretches of memory. */
	struct {
		uint64_t tag;
		size_t before;
	} recent[RECENT_COUNT];
};

static int
compare_blocks(const void *left, const void *right)
{
	const struct block *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

static int64_t
room_for(const struct heap_shift *shift, int64_t size)
{
	if (shift->is_glibc)
		return MAX(
		    roundup(size + GLIBC_HEADER, GLIBC_GRANULE), GLIBC_LEAST);
	return roundup(size, (int64_t)shift->granule);
}

static void
set_present(struct heap_shift *shift, size_t n, bool is_present)
{
	if (shift->blocks[n].is_present == is_present)
		return;
	shift->blocks[n].is_present = is_present;
	for (n++; n <= shift->count; n += n & -n)
		shift->sums[n] += is_present ? 1 : -1;
}

static uint32_t
present_before(const struct heap_shift *shift, size_t n)
{
	uint32_t sum = 0;

	for (; n != 0; n &= n - 1)
		sum += shift->sums[n];
	return sum;
}

/* Until their uses tell, as many are present as fit side by side. */
static void
fill_heap(struct heap_shift *shift)
{
	uint64_t end = 0;

	shift->sums = g_new0(uint32_t, shift->count + 1);
	for (size_t n = 0; n < shift->count; n++) {
		if (shift->blocks[n].address < end)
			continue;
		set_present(shift, n, true);
		end = shift->blocks[n].address + shift->block_size;
	}
}

/* Blocks that are closer than glibc would put them are another allocator's. */
static void
survey_blocks(struct heap_shift *shift)
{
	uint64_t bits = GLIBC_GRANULE;
	size_t too_close = 0;

	shift->is_glibc = true;
	for (size_t n = 1; n < shift->count; n++) {
		struct block *block = &shift->blocks[n];
		uint64_t gap = block->address - block[-1].address;

		block->first = gap <= MAX_GAP ? block[-1].first : n;
		too_close += gap >= shift->block_size &&
		    gap < (uint64_t)room_for(shift, (int64_t)shift->block_size);
		bits |= block->address;
	}
	shift->granule = bits & -bits;
	shift->is_glibc =
	    shift->granule == GLIBC_GRANULE && 4 * too_close < shift->count;
}

struct heap_shift *
heap_shift_new(GHashTable *blocks, uint64_t block_size)
{
	struct heap_shift *shift = g_new0(struct heap_shift, 1);
	g_autoptr(GList) addresses =
	    blocks != NULL ? g_hash_table_get_keys(blocks) : NULL;

	shift->blocks = g_new0(struct block, g_list_length(addresses) + 1);
	shift->block_size = block_size;
	for (const GList *link = addresses; link != NULL; link = link->next)
		shift->blocks[shift->count++].address = (uintptr_t)link->data;
	qsort(
	    shift->blocks, shift->count, sizeof(struct block), compare_blocks);
	survey_blocks(shift);
	fill_heap(shift);
	return shift;
}

void
heap_shift_free(struct heap_shift *shift)
{
	g_free(shift->sums);
	g_free(shift->blocks);
	g_free(shift);
}

int64_t
heap_shift_saving(const struct heap_shift *shift, int64_t shrinkage)
{
	int64_t size = (int64_t)shift->block_size;

	return shift->count < 2 ?
	    0 :
	    room_for(shift, size) - room_for(shift, MAX(size - shrinkage, 1));
}

static size_t
count_before(const struct heap_shift *shift, uint64_t address)
{
	size_t low = 0, high = shift->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (shift->blocks[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* How many blocks start at or before an address. */
static size_t
count_up_to(struct heap_shift *shift, uint64_t address)
{
	uint64_t number = address >> RECENT_SHIFT;
	size_t index = number % RECENT_COUNT, count;

	if (shift->recent[index].tag != ~number) {
		shift->recent[index].tag = ~number;
		shift->recent[index].before =
		    count_before(shift, number << RECENT_SHIFT);
	}
	count = shift->recent[index].before;
	while (count < shift->count && shift->blocks[count].address <= address)
		count++;
	return count;
}

void
heap_shift_use(struct heap_shift *shift, uint64_t address)
{
	const struct block *blocks = shift->blocks;
	size_t count = count_up_to(shift, address), n;

	if (count == 0 || blocks[count - 1].address != address ||
	    blocks[count - 1].is_present)
		return;
	for (n = count - 1;
	    n > 0 && address - blocks[n - 1].address < shift->block_size; n--)
		set_present(shift, n - 1, false);
	for (n = count;
	    n < shift->count && blocks[n].address - address < shift->block_size;
	    n++)
		set_present(shift, n, false);
	set_present(shift, count - 1, true);
}

uint64_t
heap_shift_rank(struct heap_shift *shift, uint64_t address)
{
	const struct block *blocks = shift->blocks;
	size_t count = count_up_to(shift, address), first;

	if (count == 0 || address - blocks[count - 1].address > MAX_GAP)
		return 0;
	first = blocks[count - 1].first;
	while (count > first &&
	    address - blocks[count - 1].address < shift->block_size)
		count--;
	return present_before(shift, count) - present_before(shift, first);
}
