#include "analysis/cache/level.h"

#include <glib.h>
#include <immintrin.h>
#include <stdbool.h>
#include <sys/param.h>

#define MOST_LINES (UINT64_C(1) << 26)

enum { LANES = 4, MOST_VECTORS = 6, HOST_LINE = 64 };

#define WITH_AVX2 __attribute__((target("avx2,bmi2")))
#define ALWAYS_INLINE inline __attribute__((always_inline))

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
	if (lines > MOST_LINES)
		return "a cache can have at most 2^26 lines";
	return NULL;
}

static bool
suits_vectors(uint64_t ways)
{
	return ways > LANES && ways <= (uint64_t)LANES * MOST_VECTORS;
}

struct level
level_new(const struct cache_geometry *geometry)
{
	uint64_t ways = geometry->ways;
	uint64_t sets = geometry->size / geometry->line / ways;
	uint64_t stride = suits_vectors(ways) ? roundup(ways, LANES) : ways;
	char *memory = g_malloc0(sets * stride * sizeof(uint64_t) + HOST_LINE);

	return (struct level){.memory = memory,
	    .tags = (uint64_t *)(memory + -(uintptr_t)memory % HOST_LINE),
	    .sets = sets,
	    .ways = ways,
	    .stride = stride,
	    .shift = __builtin_ctzll(geometry->line)};
}

void
level_clear(struct level *level)
{
	g_clear_pointer(&level->memory, g_free);
}

static ALWAYS_INLINE uint64_t *
row_of(const struct level *level, uint64_t line)
{
	uint64_t set = is_power_of_two(level->sets) ? line & (level->sets - 1) :
						      line % level->sets;

	return &level->tags[set * level->stride];
}

/* Puts a tag first in its row, and returns whether the row had it. */
typedef bool toucher(const struct level *, uint64_t *row, uint64_t tag);

static ALWAYS_INLINE bool
touch_in_turn(const struct level *level, uint64_t *row, uint64_t tag)
{
	uint64_t carried = tag;

	for (uint64_t way = 0; way < level->ways; way++) {
		uint64_t older = row[way];

		row[way] = carried;
		if (older == tag)
			return true;
		carried = older;
	}
	return false;
}

/* Has no branch: which way has a line, if any, is as good as random. */
static ALWAYS_INLINE WITH_AVX2 bool
touch_at_once(const struct level *level, uint64_t *row, uint64_t tag)
{
	__m256i *vectors = (__m256i *)row, carried = _mm256_set1_epi64x(tag);
	unsigned count = level->stride / LANES, found = 0;

	for (unsigned n = 0; n < count; n++)
		found |= _mm256_movemask_pd(
			     (__m256d)_mm256_cmpeq_epi64(vectors[n], carried))
		    << n * LANES;

	__m256i last_moved =
	    _mm256_set1_epi64x(__builtin_ctz(found | 1u << (level->ways - 1)));

	for (unsigned n = 0; n < count; n++) {
		__m256i way = (__m256i){0, 1, 2, 3} + n * LANES;
		__m256i turned =
		    __builtin_shufflevector(vectors[n], vectors[n], 3, 0, 1, 2);

		vectors[n] = _mm256_blendv_epi8(
		    __builtin_shufflevector(turned, carried, 4, 1, 2, 3),
		    vectors[n], way > last_moved);
		carried = turned;
	}
	return found != 0;
}

/* `level` is a copy, which no store to a tag can be thought to change. */
static ALWAYS_INLINE size_t
sift(struct level level, uint64_t stride, toucher *touch, struct touch *touches,
    size_t count)
{
	struct touch *missed = touches;

	level.stride = stride;
	for (size_t i = 0; i < count; i++) {
		uint64_t line = touches[i].address >> level.shift;

		*missed = touches[i];
		missed += !touch(&level, row_of(&level, line), ~line);
	}
	return missed - touches;
}

/* Each width gets a loop of its own, which is unrolled. */
static WITH_AVX2 size_t
sift_at_once(const struct level *level, struct touch *touches, size_t count)
{
	switch (level->stride) {
	case 8:
		return sift(*level, 8, touch_at_once, touches, count);
	case 12:
		return sift(*level, 12, touch_at_once, touches, count);
	case 16:
		return sift(*level, 16, touch_at_once, touches, count);
	case 20:
		return sift(*level, 20, touch_at_once, touches, count);
	default:
		return sift(*level, 24, touch_at_once, touches, count);
	}
}

size_t
level_sift(const struct level *level, struct touch *touches, size_t count)
{
	if (suits_vectors(level->ways) && __builtin_cpu_supports("avx2") &&
	    __builtin_cpu_supports("bmi2"))
		return sift_at_once(level, touches, count);
	return sift(*level, level->stride, touch_in_turn, touches, count);
}
