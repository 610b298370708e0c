#include "debug/timeline/memory_index.h"

#include "debug/timeline/sorted.h"

#define BUCKET_BITS 15
#define BUCKETS (1 << BUCKET_BITS)

static uint32_t
bucket_of(uint64_t word)
{
	return word * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS);
}

static uint64_t
word_count(const struct step *step)
{
	if (step->fact == FACT_NONE || step->fact == FACT_SPAN)
		return 0;
	return (step->address % WORD_SIZE + step->size + WORD_SIZE - 1) /
	    WORD_SIZE;
}

static void
free_index(void *data)
{
	struct memory_index *index = data;

	g_free(index->starts);
	g_free(index->indexes);
	g_hash_table_destroy(index->readings);
	g_hash_table_destroy(index->objects);
	g_free(index);
}

/* This is a counting sort, which fills each bucket from its end. */
struct memory_index *
memory_index_of(struct segment *segment)
{
	const struct step *steps = segment->steps;

	if (segment->index != NULL)
		return segment->index;
	struct memory_index *index = g_new(struct memory_index, 1);
	uint32_t *starts = g_new0(uint32_t, BUCKETS + 1);

	for (uint32_t i = 0; i < segment->count; i++)
		for (uint64_t n = word_count(&steps[i]); n-- > 0;)
			starts[bucket_of(steps[i].address / WORD_SIZE + n)]++;
	for (uint32_t bucket = 1; bucket <= BUCKETS; bucket++)
		starts[bucket] += starts[bucket - 1];
	*index = (struct memory_index){starts,
	    g_new(uint32_t, starts[BUCKETS] + 1),
	    g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
	    g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
	for (uint32_t i = segment->count; i-- > 0;)
		for (uint64_t n = word_count(&steps[i]); n-- > 0;)
			index->indexes[--starts[bucket_of(
			    steps[i].address / WORD_SIZE + n)]] = i;
	segment->free_index = free_index;
	return segment->index = index;
}

struct candidates
memory_index_find(struct segment *segment, uint64_t address, uint32_t before)
{
	const struct memory_index *index = memory_index_of(segment);
	uint32_t bucket = bucket_of(address / WORD_SIZE);
	const uint32_t *first = index->indexes + index->starts[bucket];
	const uint32_t *end = index->indexes + index->starts[bucket + 1];

	return (struct candidates){
	    first, end, sorted_split(first, end, before)};
}
