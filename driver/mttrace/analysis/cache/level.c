#include "analysis/cache/level.h"

#include <string.h>
#include <sys/param.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#define MAX_LINES (UINT64_C(1) << 26)

/* Searching a longer row takes more time than a look-up in a hash table. */
#define MAX_ROW_WAYS 64

enum { LANES = 4, HOST_LINE = 64 };

static bool
is_power_of_two(uint64_t n)
{
	return n != 0 && (n & (n - 1)) == 0;
}

const char *
cache_geometry_fault(const struct cache_geometry *geometry)
{
	if (geometry->line < 2 || !is_power_of_two(geometry->line))
		return "the line size must be a power of two, from 2";

	uint64_t lines = geometry->size / geometry->line;

	if (lines == 0 || geometry->size % geometry->line != 0 ||
	    geometry->ways == 0 || lines % geometry->ways != 0)
		return "the size must be a multiple of ways times line size";
	if (lines > MAX_LINES)
		return "a cache can have at most 2^26 lines";
	return NULL;
}

static bool
touch_row(struct level *level, uint64_t line)
{
	uint64_t *row = &level->tags[level_set_of(level, line) * level->stride];
	uint64_t carried = ~line;

	for (uint64_t way = 0; way < level->ways; way++) {
		uint64_t older = row[way];

		row[way] = carried;
		if (older == ~line)
			return true;
		carried = older;
	}
	return false;
}

static bool
touch_queue(struct level *level, uint64_t line)
{
	GQueue *set = (GQueue *)level->memory + level_set_of(level, line);
	GList *link;
	bool is_hit;

	if (set->head != NULL && set->head->data == (void *)line)
		return true;
	link = g_hash_table_lookup(level->links, (void *)line);
	if ((is_hit = link != NULL)) {
		g_queue_unlink(set, link);
	} else {
		if (set->length == level->ways) {
			link = g_queue_pop_tail_link(set);
			g_hash_table_steal(level->links, link->data);
		} else {
			link = g_new0(GList, 1);
		}
		link->data = (void *)line;
		g_hash_table_insert(level->links, link->data, link);
	}
	g_queue_push_head_link(set, link);
	return is_hit;
}

#ifdef __x86_64__
/* This has no branch, since no processor could predict which way has a line. */
static inline __attribute__((always_inline, target("avx2"))) bool
touch_vectors(struct level *level, uint64_t line, unsigned count)
{
	__m256i *row =
	    (__m256i *)level->tags + level_set_of(level, line) * count;
	__m256i carried = _mm256_set1_epi64x(~line);
	unsigned found = 0;

	for (unsigned n = 0; n < count; n++)
		found |= _mm256_movemask_pd(
			     (__m256d)_mm256_cmpeq_epi64(row[n], carried))
		    << n * LANES;

	__m256i last_moved =
	    _mm256_set1_epi64x(__builtin_ctz(found | 1u << (level->ways - 1)));

	for (unsigned n = 0; n < count; n++) {
		__m256i way = (__m256i){0, 1, 2, 3} + n * LANES;
		__m256i turned =
		    __builtin_shufflevector(row[n], row[n], 3, 0, 1, 2);

		row[n] = _mm256_blendv_epi8(
		    __builtin_shufflevector(turned, carried, 4, 1, 2, 3),
		    row[n], way > last_moved);
		carried = turned;
	}
	return found != 0;
}

/* Each length of row has a function of its own, whose loops are unrolled. */
#define TOUCH_VECTORS(count)                                               \
	static __attribute__((target("avx2"))) bool touch_vectors_##count( \
	    struct level *level, uint64_t line)                            \
	{                                                                  \
		return touch_vectors(level, line, count);                  \
	}

TOUCH_VECTORS(2)
TOUCH_VECTORS(3)
TOUCH_VECTORS(4)
TOUCH_VECTORS(5)
TOUCH_VECTORS(6)
#endif

static void
choose_vectors(struct level *level)
{
#ifdef __x86_64__
	static bool (*const by_count[])(struct level *, uint64_t) = {touch_row,
	    touch_row, touch_vectors_2, touch_vectors_3, touch_vectors_4,
	    touch_vectors_5, touch_vectors_6};
	uint64_t count = howmany(level->ways, LANES);

	if (count < G_N_ELEMENTS(by_count) && __builtin_cpu_supports("avx2"))
		level->touch = by_count[count];
#endif
	if (level->touch != touch_row)
		level->stride = roundup(level->ways, LANES);
}

struct level
level_new(const struct cache_geometry *geometry)
{
	struct level level = {.touch = touch_row,
	    .sets = geometry->size / geometry->line / geometry->ways,
	    .ways = geometry->ways,
	    .shift = __builtin_ctzll(geometry->line),
	    .stride = geometry->ways};

	if (level.ways > MAX_ROW_WAYS) {
		level.touch = touch_queue;
		level.memory = g_new0(GQueue, level.sets);
		level.links = g_hash_table_new_full(NULL, NULL, NULL, g_free);
		return level;
	}
	choose_vectors(&level);
	level.memory =
	    g_malloc0(level.sets * level.stride * sizeof(uint64_t) + HOST_LINE);
	level.tags = (uint64_t *)roundup((uintptr_t)level.memory, HOST_LINE);
	return level;
}

bool
level_remove(struct level *level, uint64_t address)
{
	uint64_t line = address >> level->shift,
		 set = level_set_of(level, line);

	if (level->links != NULL) {
		GList *link = g_hash_table_lookup(level->links, (void *)line);

		if (link != NULL)
			g_queue_unlink((GQueue *)level->memory + set, link);
		return g_hash_table_remove(level->links, (void *)line);
	}

	uint64_t *row = &level->tags[set * level->stride], way = 0;

	while (way < level->ways && row[way] != ~line)
		way++;
	if (way == level->ways)
		return false;
	memmove(
	    &row[way], &row[way + 1], (level->ways - 1 - way) * sizeof(*row));
	row[level->ways - 1] = 0;
	return true;
}

void
level_clear(struct level *level)
{
	g_clear_pointer(&level->memory, g_free);
	g_clear_pointer(&level->links, g_hash_table_unref);
}
