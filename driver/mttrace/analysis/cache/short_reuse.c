/*
 * Touches are numbered within their block. A touch is superseded once its line
 * is touched again. The distance from touch p to touch n is the number of
 * touches between them, less those that are superseded.
 *
 * Most reuses are near: they supersede one of the last WORD touches, whose bits
 * are in one word. The far ones are listed, and then go through a tree of three
 * levels that counts what they supersede. Neither step needs a branch.
 */
#include "analysis/cache/short_reuse.h"

#include <assert.h>
#include <string.h>

#include "state/extent.h"

enum { WORD = 64, FAN = 32, BLOCK_TOUCHES = WORD * FAN * FAN };

/* So many neighbouring lines have neighbouring slots, which helps the host. */
enum { NEIGHBOURS = 4 };

enum { MAX_FAR = 512 };

typedef uint16_t counts
    __attribute__((vector_size(FAN * sizeof(uint16_t)), aligned(2)));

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

struct near_reuses {
	uint64_t
	    bits; /* The last WORD touches, latest lowest: is it superseded? */
	uint16_t count;
	uint16_t passed; /* Those that superseded a touch before these. */
};

struct far_reuse {
	uint16_t earlier, now;
	uint16_t near_count; /* At that time. */
	uint16_t is_counted;
};

/* The scan has a copy of this, which can be kept in registers. */
struct progress {
	struct reuse_block block;
	struct near_reuses near;
	size_t far_count;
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
	uint64_t by_distance[BLOCK_LINES];
	unsigned shift;
	struct progress progress;
	struct far_reuse far[MAX_FAR];
	/* At n + WORD: the touches up to n that near reuses have superseded. */
	uint16_t near_up_to[BLOCK_TOUCHES + WORD];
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
short_reuse_new(unsigned shift)
{
	struct short_reuse *reuse =
	    g_aligned_alloc0(1, sizeof(*reuse), sizeof(counts));

	reuse->shift = shift;
	reuse->progress.block = new_block();
	reuse->blocks = g_array_new(false, false, sizeof(struct reuse_block));
	g_array_set_clear_func(reuse->blocks, free_block);
	return reuse;
}

void
short_reuse_free(struct short_reuse *reuse)
{
	free_block(&reuse->progress.block);
	g_array_unref(reuse->blocks);
	g_aligned_free(reuse);
}

/* The distinct lines that were touched after `touch` and before `now`. */
static inline __attribute__((always_inline)) size_t
distance(const struct short_reuse *reuse, size_t touch, size_t now,
    uint16_t near_count)
{
	const struct superseded *superseded = &reuse->superseded;
	size_t word = touch / WORD;

	return now - touch - 1 -
	    (near_count - reuse->near_up_to[touch + WORD]) -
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

static FOR_EACH_PROCESSOR void
count_far_reuses(struct short_reuse *reuse, size_t count)
{
	for (size_t n = 0; n < count; n++) {
		struct far_reuse far = reuse->far[n];

		reuse->by_distance[distance(reuse, far.earlier, far.now,
		    far.near_count)] += far.is_counted;
		supersede(&reuse->superseded, far.earlier);
	}
}

/* Ends touch number `now`, at which the one WORD before it stops being near. */
static inline __attribute__((always_inline)) void
move_on(struct short_reuse *reuse, struct near_reuses *near, size_t now)
{
	near->passed += near->bits >> (WORD - 1);
	near->bits <<= 1;
	reuse->near_up_to[now] = near->passed;
}

static void
end_block(struct short_reuse *reuse)
{
	struct progress *progress = &reuse->progress;
	struct reuse_block *block = &progress->block, *place, spare;

	count_far_reuses(reuse, progress->far_count);
	for (size_t n = 0; n < WORD; n++)
		move_on(reuse, &progress->near, block->touch_count + n);
	for (size_t n = 0; n < block->line_count; n++) {
		struct slot *slot = &reuse->slots[block->lines[n].slot];

		block->lines[n].newer = distance(reuse, slot->last_touch,
		    block->touch_count, progress->near.count);
		slot->tag = 0;
	}
	memset(&reuse->superseded, 0, sizeof(reuse->superseded));
	if (reuse->finished == reuse->blocks->len) {
		spare = new_block();
		g_array_append_val(reuse->blocks, spare);
	}
	place = &g_array_index(
	    reuse->blocks, struct reuse_block, reuse->finished++);
	spare = (struct reuse_block){
	    .lines = place->lines, .counted = place->counted};
	*place = *block;
	*progress = (struct progress){.block = spare};
}

/* The line's slot, or the empty one where it belongs. */
static inline __attribute__((always_inline)) size_t
find_slot(const struct short_reuse *reuse, uint64_t line)
{
	size_t n = (line / NEIGHBOURS * UINT64_C(0x9e3779b97f4a7c15) >> 50) ^
	    line % NEIGHBOURS;

	static_assert(
	    BLOCK_SLOTS == 1 << (64 - 50), "the hash fills the table");
	while (G_UNLIKELY(reuse->slots[n].tag != ~line) &&
	    reuse->slots[n].tag != 0)
		n = (n + NEIGHBOURS + 1) % BLOCK_SLOTS;
	return n;
}

static inline __attribute__((always_inline)) void
note_reuse(struct short_reuse *reuse, struct progress *progress, size_t earlier,
    bool is_counted)
{
	struct near_reuses *near = &progress->near;
	size_t now = progress->block.touch_count, between = now - earlier - 1;
	uint64_t is_near = between < WORD, bit = is_near << between % WORD;
	size_t found = between - __builtin_popcountll(near->bits & (bit - 1));

	reuse->by_distance[found % WORD] += is_counted & is_near;
	reuse->far[progress->far_count] =
	    (struct far_reuse){earlier, now, near->count, is_counted};
	progress->far_count += !is_near;
	near->bits |= bit;
	near->count += is_near;
	if (G_UNLIKELY(progress->far_count == MAX_FAR)) {
		count_far_reuses(reuse, MAX_FAR);
		progress->far_count = 0;
	}
}

static inline __attribute__((always_inline)) void
touch(struct short_reuse *reuse, struct progress *progress, uint64_t line,
    bool is_counted)
{
	struct reuse_block *block = &progress->block;
	size_t n = find_slot(reuse, line);
	struct slot *slot = &reuse->slots[n];

	if (G_LIKELY(slot->tag == ~line)) {
		note_reuse(reuse, progress, slot->last_touch, is_counted);
	} else {
		slot->tag = ~line;
		block->lines[block->line_count++] =
		    (struct block_line){line, n, 0, is_counted};
	}
	move_on(reuse, &progress->near, block->touch_count);
	slot->last_touch = block->touch_count++;
	block->counted[block->counted_count] = n;
	block->counted_count += is_counted;
	if (G_UNLIKELY(block->touch_count == BLOCK_TOUCHES ||
		block->line_count == BLOCK_LINES)) {
		reuse->progress = *progress;
		end_block(reuse);
		*progress = reuse->progress;
	}
}

static FOR_EACH_PROCESSOR void
scan(struct short_reuse *reuse, const struct span *span)
{
	const struct mt_event *event = span->events, *end = event + span->count;
	const bool *passes = span->passes;
	const unsigned shift = reuse->shift;
	struct progress progress = reuse->progress;

	for (; event != end; event++) {
		if (!is_access(event))
			continue;
		if (G_LIKELY(is_within_line(event, shift))) {
			touch(reuse, &progress, event->address >> shift,
			    passes[event->site]);
			continue;
		}
		for (struct extent lines = extent_of(event, shift);
		    lines.first <= lines.last; lines.first++)
			touch(
			    reuse, &progress, lines.first, passes[event->site]);
	}
	reuse->progress = progress;
}

void
short_reuse_scan(struct short_reuse *reuse, const struct span *span)
{
	scan(reuse, span);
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
