/*
 * Touches are numbered within their block. The scan only notes each one's gap:
 * how many touches ago its line was last touched. Its distance is the number of
 * touches in that gap whose own gaps reach back beyond it, since each of those
 * is the first of another line.
 *
 * Most gaps are near, and a vector of them is compared with the NEAR before it.
 * A far gap is compared only with its first NEAR touches. Of the rest, just the
 * far and the first touches can reach back beyond it. They all do, but for one
 * for each touch in the gap that has been superseded by a far touch of its
 * line, and a tree of three levels counts those.
 */
#include "analysis/cache/short_reuse.h"

#include <assert.h>
#include <string.h>

#include "analysis/event_bits.h"
#include "state/extent.h"

enum { WORD = 64, FAN = 32, BLOCK_TOUCHES = WORD * FAN * FAN };

/* So many neighbouring lines have neighbouring slots, which helps the host. */
enum { NEIGHBOURS = 4 };

/* Distances are worked out for a chunk of touches at a time. */
enum { LANES = 32, NEAR = 2 * LANES, CHUNK = 1024 };

/* Successive touches use different counters, so that none waits for another. */
enum { COUNTERS = 4 };

/*
 * A reach is a gap, as a signed byte that rises from NO_REACH for a gap of 1. A
 * reach that is lowered past that wraps around, and is then above all others.
 */
enum { NO_REACH = INT8_MIN, FAR_REACH = -1 };

#define VECTOR(type, count) \
	type __attribute__((vector_size((count) * sizeof(type)), aligned(1)))

typedef VECTOR(uint16_t, FAN) counts;
typedef VECTOR(uint8_t, LANES) byte_vector;
typedef VECTOR(int8_t, LANES) reach_vector;
typedef bool bit_vector __attribute__((ext_vector_type(LANES)));

/* A bit for each lane in which a comparison is true. */
#define LANE_BITS(comparison) \
	__builtin_bit_cast(   \
	    uint32_t, __builtin_convertvector(comparison, bit_vector))

#ifdef __x86_64__
#define FOR_EACH_PROCESSOR \
	__attribute__((target_clones("avx512bw", "avx2", "default")))
#else
#define FOR_EACH_PROCESSOR
#endif

struct slot {
	uint64_t tag; /* The complement of its line, or 0. */
	uint64_t last_touch;
};

/* The latest touches, by their numbers modulo CHUNK. */
struct chunk {
	uint16_t gaps[CHUNK]; /* 0 for a line's first touch. */
	uint16_t slots[CHUNK];
	uint8_t is_counted[CHUNK];
	uint8_t near_distances[CHUNK]; /* NEAR if it has none to count. */
};

/* Which of LANES touches are far or first, and how many earlier ones are. */
struct far_touches {
	uint32_t bits, before;
};

/* The touches that far reuses have superseded. */
struct superseded {
	uint64_t bits[FAN * FAN];
	/* How many are in the later words of each word's group. */
	uint16_t in_group[FAN * FAN];
	uint16_t in_later_groups[FAN];
};

struct short_reuse {
	struct superseded superseded;
	struct slot slots[BLOCK_SLOTS];
	struct chunk chunk;
	/* That of touch n is at NEAR + n. There is none past the last touch. */
	int8_t reaches[NEAR + BLOCK_TOUCHES + NEAR + LANES];
	struct far_touches far[(BLOCK_TOUCHES + NEAR) / LANES + 2];
	size_t far_count;
	uint32_t near_counts[COUNTERS][NEAR + 1];
	uint64_t by_distance[BLOCK_LINES];
	unsigned shift;
	uint64_t greatest_hash; /* Of a line that is followed. */
	uint64_t unfollowed;
	struct reuse_block block;
	GArray *blocks; /* The finished ones, and then spare ones. */
	size_t finished;
};

static void
free_block(void *data)
{
	struct reuse_block *block = data;

	g_free(block->lines);
	g_free(block->counted);
}

static struct reuse_block
new_block(void)
{
	return (struct reuse_block){
	    .lines = g_new(struct block_line, BLOCK_LINES),
	    .counted = g_new(uint16_t, BLOCK_TOUCHES)};
}

struct short_reuse *
short_reuse_new(unsigned shift, unsigned period)
{
	struct short_reuse *reuse =
	    g_aligned_alloc0(1, sizeof(*reuse), FAN * sizeof(uint16_t));

	reuse->shift = shift;
	reuse->greatest_hash = UINT64_MAX / period;
	reuse->block = new_block();
	reuse->blocks = g_array_new(false, false, sizeof(struct reuse_block));
	g_array_set_clear_func(reuse->blocks, free_block);
	return reuse;
}

void
short_reuse_free(struct short_reuse *reuse)
{
	free_block(&reuse->block);
	g_array_unref(reuse->blocks);
	g_aligned_free(reuse);
}

/*
 * The distinct lines that were touched after `touch`, up to a moment more than
 * NEAR later, by which there had been `far_count` far and first touches.
 */
static inline __attribute__((always_inline)) size_t
far_distance(const struct short_reuse *reuse, size_t touch, size_t far_count)
{
	const struct superseded *superseded = &reuse->superseded;
	const reach_vector *next =
	    (const reach_vector *)&reuse->reaches[NEAR + touch + 1];
	size_t word = touch / WORD, rest = touch + 1 + NEAR;
	struct far_touches far = reuse->far[rest / LANES];
	size_t count = far_count - far.before -
	    __builtin_popcount(far.bits & ((1u << rest % LANES) - 1));
	reach_vector least = (reach_vector){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
				 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22,
				 23, 24, 25, 26, 27, 28, 29, 30, 31} +
	    NO_REACH;

	for (int n = 0; n < NEAR / LANES; n++, least += LANES)
		count += __builtin_popcount(LANE_BITS(next[n] > least));
	return count -
	    __builtin_popcountll(superseded->bits[word] >> touch % WORD) -
	    superseded->in_group[word] -
	    superseded->in_later_groups[word / FAN];
}

static inline __attribute__((always_inline)) void
supersede(struct superseded *superseded, size_t touch)
{
	/* The FAN numbers from FAN - n on are n ones and then zeros. */
	static const uint16_t steps[2 * FAN] = {[0 ... FAN - 1] = 1};
	size_t word = touch / WORD;

	superseded->bits[word] |= UINT64_C(1) << touch % WORD;
	*(counts *)&superseded->in_group[word / FAN * FAN] +=
	    *(const counts *)&steps[FAN - word % FAN];
	*(counts *)superseded->in_later_groups +=
	    *(const counts *)&steps[FAN - word / FAN];
}

/* Here and below, the chunk has `count` touches, numbered from `first`. */
static inline __attribute__((always_inline)) void
find_reaches(struct short_reuse *reuse, size_t first, size_t count)
{
	int8_t *reaches = &reuse->reaches[NEAR + first];

	for (size_t n = 0; n < count; n++) {
		uint16_t between = reuse->chunk.gaps[n] - 1;

		reaches[n] =
		    (int8_t)(between < NEAR ? NO_REACH + between : FAR_REACH);
	}
	memset(&reaches[count], NO_REACH, NEAR + LANES);
}

static inline __attribute__((always_inline)) void
count_near_reuses(struct short_reuse *reuse, size_t first, size_t count)
{
	struct chunk *chunk = &reuse->chunk;

	for (size_t n = 0; n < count; n += LANES) {
		const int8_t *reaches = &reuse->reaches[NEAR + first + n];
		byte_vector left = *(const byte_vector *)reaches, found = {0};
		byte_vector is_counted = ((reach_vector)left != FAR_REACH) &
		    (*(const byte_vector *)&chunk->is_counted[n] != 0);

#pragma clang loop unroll_count(9)
		for (int back = 1; back < NEAR; back++) {
			left -= 1;
			found -= *(const reach_vector *)(reaches - back) >
			    (reach_vector)left;
		}
		*(byte_vector *)&chunk->near_distances[n] =
		    (found & is_counted) | (NEAR & ~is_counted);
	}
	for (size_t n = 0; n < count; n += COUNTERS)
		for (size_t i = 0; i < COUNTERS; i++)
			reuse->near_counts[i][chunk->near_distances[n + i]]++;
}

/* Lists the chunk's far and first touches, and returns how many there are. */
static inline __attribute__((always_inline)) size_t
list_far_touches(
    struct short_reuse *reuse, size_t first, size_t count, uint16_t *list)
{
	size_t listed = 0;

	for (size_t n = 0; n <= count + NEAR; n += LANES) {
		uint32_t bits = LANE_BITS(
		    *(const reach_vector *)&reuse->reaches[NEAR + first + n] ==
		    FAR_REACH);
		uint16_t *next = &list[listed];

		reuse->far[(first + n) / LANES] =
		    (struct far_touches){bits, reuse->far_count + listed};
		listed += __builtin_popcount(bits);
		/* Listing too many is quicker than a mispredicted exit. */
		while (bits != 0)
			for (int i = 0; i < LANES / 2; i++, bits &= bits - 1)
				*next++ = n +
				    __builtin_ctzll(
					bits | UINT64_C(1) << LANES);
	}
	return listed;
}

static inline __attribute__((always_inline)) void
count_far_reuses(struct short_reuse *reuse, size_t first, size_t count)
{
	const struct chunk *chunk = &reuse->chunk;
	uint16_t list[CHUNK + LANES];
	size_t listed = list_far_touches(reuse, first, count, list);
	size_t before = reuse->far_count;

	for (size_t n = 0; n < listed; n++) {
		size_t gap = chunk->gaps[list[n]];
		size_t earlier = first + list[n] - gap;

		if (gap == 0)
			continue;
		reuse->by_distance[far_distance(reuse, earlier, before + n)] +=
		    chunk->is_counted[list[n]];
		supersede(&reuse->superseded, earlier);
	}
	reuse->far_count += listed;
}

static inline __attribute__((always_inline)) void
list_counted(struct reuse_block *block, const struct chunk *chunk, size_t count)
{
	uint16_t *next = &block->counted[block->counted_count];

	if (memchr(chunk->is_counted, false, count) == NULL) {
		memcpy(next, chunk->slots, count * sizeof(*next));
		block->counted_count += count;
		return;
	}
	for (size_t n = 0; n < count; n++) {
		*next = chunk->slots[n];
		next += chunk->is_counted[n];
	}
	block->counted_count = next - block->counted;
}

static FOR_EACH_PROCESSOR void
end_chunk(struct short_reuse *reuse, size_t count)
{
	size_t first = reuse->block.touch_count - count;

	memset(&reuse->chunk.is_counted[count], false, CHUNK - count);
	find_reaches(reuse, first, count);
	count_near_reuses(reuse, first, count);
	count_far_reuses(reuse, first, count);
	list_counted(&reuse->block, &reuse->chunk, count);
}

/* Finds the order of the lines' last touches, and empties their slots. */
static FOR_EACH_PROCESSOR void
rank_lines(struct short_reuse *reuse)
{
	const struct reuse_block *block = &reuse->block;

	for (size_t n = 0; n < block->line_count; n++) {
		struct slot *slot = &reuse->slots[block->lines[n].slot];

		block->lines[n].newer =
		    far_distance(reuse, slot->last_touch, reuse->far_count);
		slot->tag = 0;
	}
}

static void
end_block(struct short_reuse *reuse)
{
	struct reuse_block *place, spare;

	end_chunk(reuse, reuse->block.touch_count % CHUNK);
	rank_lines(reuse);
	for (size_t i = 0; i < COUNTERS; i++)
		for (size_t n = 0; n < NEAR; n++)
			reuse->by_distance[n] += reuse->near_counts[i][n];
	memset(reuse->near_counts, 0, sizeof(reuse->near_counts));
	memset(&reuse->superseded, 0, sizeof(reuse->superseded));
	reuse->far_count = 0;
	if (reuse->finished == reuse->blocks->len) {
		spare = new_block();
		g_array_append_val(reuse->blocks, spare);
	}
	place = &g_array_index(
	    reuse->blocks, struct reuse_block, reuse->finished++);
	spare = (struct reuse_block){
	    .lines = place->lines, .counted = place->counted};
	*place = reuse->block;
	reuse->block = spare;
}

/* Where the search for a line's slot starts. */
static inline size_t
home_of(uint64_t line)
{
	static_assert(
	    BLOCK_SLOTS == 1 << (64 - 50), "the hash fills the table");
	return (line / NEIGHBOURS * UINT64_C(0x9e3779b97f4a7c15) >> 50) ^
	    line % NEIGHBOURS;
}

/* This hash spreads the sample evenly over an array, whatever the stride. */
static inline bool
is_followed(const struct short_reuse *reuse, uint64_t line)
{
	return line * UINT64_C(0x6a09e667f3bcc909) <= reuse->greatest_hash;
}

static inline void
note_touch(struct short_reuse *reuse, size_t now, size_t slot, bool is_counted)
{
	reuse->chunk.gaps[now % CHUNK] = now - reuse->slots[slot].last_touch;
	reuse->chunk.slots[now % CHUNK] = slot;
	reuse->chunk.is_counted[now % CHUNK] = is_counted;
	reuse->slots[slot].last_touch = now;
}

static inline void
touch(struct short_reuse *reuse, uint64_t line, bool is_counted)
{
	struct reuse_block *block = &reuse->block;
	size_t n = home_of(line);

	while (reuse->slots[n].tag != ~line && reuse->slots[n].tag != 0)
		n = (n + NEIGHBOURS + 1) % BLOCK_SLOTS;
	if (reuse->slots[n].tag == 0) {
		reuse->slots[n] = (struct slot){~line, block->touch_count};
		block->lines[block->line_count++] =
		    (struct block_line){line, n, 0, is_counted};
	}
	note_touch(reuse, block->touch_count++, n, is_counted);
	if (block->touch_count % CHUNK == 0)
		end_chunk(reuse, CHUNK);
	if (block->touch_count == BLOCK_TOUCHES ||
	    block->line_count == BLOCK_LINES)
		end_block(reuse);
}

/* Takes any access as touch number `now`, and returns the next number. */
static __attribute__((noinline)) size_t
touch_lines(struct short_reuse *reuse, size_t now,
    const struct mt_event *access, bool is_counted)
{
	uint64_t line = access->address >> reuse->shift;
	struct extent lines = is_within_line(access, reuse->shift) ?
	    (struct extent){line, line} :
	    extent_of(access, reuse->shift);

	reuse->block.touch_count = now;
	for (; lines.first <= lines.last; lines.first++)
		if (is_followed(reuse, lines.first))
			touch(reuse, lines.first, is_counted);
		else
			reuse->unfollowed += is_counted;
	return reuse->block.touch_count;
}

/* The same, and quick in the usual case. */
static inline __attribute__((always_inline)) size_t
take_access(struct short_reuse *reuse, unsigned shift, size_t now,
    const struct mt_event *access, bool is_counted)
{
	uint64_t line = access->address >> shift;
	size_t slot = home_of(line);

	if (G_UNLIKELY(reuse->slots[slot].tag != ~line) ||
	    G_UNLIKELY(!is_within_line(access, shift)) ||
	    G_UNLIKELY(now % CHUNK == CHUNK - 1))
		return touch_lines(reuse, now, access, is_counted);
	note_touch(reuse, now, slot, is_counted);
	return now + 1;
}

/* Of some accesses, returns those that may touch a line that is followed. */
static inline __attribute__((always_inline)) uint64_t
sample(struct short_reuse *reuse, unsigned shift, const bool *passes,
    const struct mt_event *events, uint64_t accesses)
{
	uint64_t kept = 0, unfollowed = 0;

	for (; accesses != 0; accesses &= accesses - 1) {
		const struct mt_event *event =
		    &events[__builtin_ctzll(accesses)];
		uint64_t is_kept = !is_within_line(event, shift);

		is_kept |= is_followed(reuse, event->address >> shift);
		kept |= accesses & -accesses & -is_kept;
		unfollowed +=
		    (passes == NULL || passes[event->site]) & ~is_kept;
	}
	reuse->unfollowed += unfollowed;
	return kept;
}

static inline __attribute__((always_inline)) void
scan(struct short_reuse *reuse, unsigned shift, bool passes_all,
    const struct span *span)
{
	const bool *passes = span->passes;
	size_t now = reuse->block.touch_count;

	for (size_t first = 0; first < span->count; first += WORD_EVENTS) {
		const struct mt_event *events = &span->events[first];
		uint64_t bits = event_bits(span, first, MT_WANT_ACCESSES);

		if (reuse->greatest_hash != UINT64_MAX)
			bits = sample(reuse, shift, passes_all ? NULL : passes,
			    events, bits);
		/* In a pass of its own, it is given nothing but accesses. */
		if (bits == UINT64_MAX) {
#pragma clang loop unroll_count(2)
			for (size_t n = 0; n < WORD_EVENTS; n++)
				now = take_access(reuse, shift, now, &events[n],
				    passes_all || passes[events[n].site]);
			continue;
		}
		for (; bits != 0; bits &= bits - 1) {
			const struct mt_event *event =
			    &events[__builtin_ctzll(bits)];

			now = take_access(reuse, shift, now, event,
			    passes_all || passes[event->site]);
		}
	}
	reuse->block.touch_count = now;
}

void
short_reuse_scan(struct short_reuse *reuse, const struct span *span)
{
	if (reuse->shift == USUAL_SHIFT && span->passes_all)
		scan(reuse, USUAL_SHIFT, true, span);
	else
		scan(reuse, reuse->shift, false, span);
}

void
short_reuse_flush(struct short_reuse *reuse,
    void (*settle)(void *context, const struct reuse_block *), void *context)
{
	end_block(reuse);
	for (size_t n = 0; n < reuse->finished; n++)
		settle(context,
		    &g_array_index(reuse->blocks, struct reuse_block, n));
	reuse->finished = 0;
}

const uint64_t *
short_reuse_counts(const struct short_reuse *reuse)
{
	return reuse->by_distance;
}

uint64_t
short_reuse_unfollowed(const struct short_reuse *reuse)
{
	return reuse->unfollowed;
}
