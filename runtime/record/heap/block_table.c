#include "heap/block_table.h"

#include <assert.h>
#include <sys/param.h>

#include "base/sys.h"

/* A word has a block's size, its address's low bits, its site and flags. */
enum { SIZE_BITS = 34, LOW_BITS = 12, SITE_SHIFT = SIZE_BITS + LOW_BITS };

#define WORD_SIZE_MAX ((UINT64_C(1) << SIZE_BITS) - 1)
#define WORD_LOW_MASK (((UINT64_C(1) << LOW_BITS) - 1) << SIZE_BITS)
#define WORD_SITE_MASK ((uint64_t)(BLOCK_SITES_MAX - 1) << SITE_SHIFT)
#define WORD_IS_DIRTY (UINT64_C(1) << 62) /* The trace lacks this change. */
#define WORD_IS_KNOWN (UINT64_C(1) << 63) /* The trace has a block here. */

enum { ADDRESS_BITS = 48, SMALL_SHIFT = 4, LARGE_SHIFT = LOW_BITS };
enum { LEAF_WORDS = 1 << 16, RUN_WORDS = 64, FANOUT = 1 << 14 };
enum { RUN_HAS_BLOCKS = 1, RUN_IS_DIRTY = 2 };

#define LOAD(place) __atomic_load_n(place, __ATOMIC_RELAXED)
#define STORE(place, value) __atomic_store_n(place, value, __ATOMIC_RELAXED)

/* Each run of words has flags, so that a search can skip most runs. */
struct leaf {
	uint64_t words[LEAF_WORDS];
	uint8_t runs[LEAF_WORDS / RUN_WORDS];
	uint64_t first; /* The number of its first word. */
	atomic_bool is_dirty;
	_Atomic(struct leaf *) next; /* In order of making. */
};

struct shadow {
	_Atomic(void *) top[FANOUT];
	_Atomic(struct leaf *) first, last;
};

struct change {
	struct leaf *leaf;
	uint64_t index, word, time;
};

static struct shadow small, large;
static bool is_partial;

static struct {
	struct change *changes;
	uint64_t capacity; /* A power of two. */
	_Atomic uint64_t count;
	const _Atomic uint64_t *clock;
} journal;

void
block_table_start(bool partial)
{
	is_partial = partial;
}

static inline unsigned
shift_of(const struct shadow *shadow)
{
	return shadow == &small ? SMALL_SHIFT : LARGE_SHIFT;
}

static inline struct leaf *
find_leaf(struct shadow *shadow, uint64_t number)
{
	_Atomic(void *) *middle = shadow->top[number / LEAF_WORDS / FANOUT];

	return middle == NULL ? NULL : middle[number / LEAF_WORDS % FANOUT];
}

/*
 * Maps pages for an empty place, and returns them. Returns NULL if another
 * thread filled it first, or if there is no memory.
 */
static void *
fill_place(_Atomic(void *) *place, size_t size)
{
	void *pages = *place == NULL ? sys_map(size) : NULL;

	if (pages == NULL || COMPARE_AND_SET(place, NULL, pages))
		return pages;
	sys_unmap(pages, size);
	return NULL;
}

static __attribute__((noinline)) struct leaf *
make_leaf(struct shadow *shadow, uint64_t number)
{
	_Atomic(void *) *top = &shadow->top[number / LEAF_WORDS / FANOUT];
	_Atomic(void *) *middle;
	struct leaf *leaf, *last;

	fill_place(top, FANOUT * sizeof(*middle));
	if ((middle = *top) == NULL)
		return NULL;
	leaf = fill_place(&middle[number / LEAF_WORDS % FANOUT], sizeof(*leaf));
	if (leaf != NULL) {
		leaf->first = number & -(uint64_t)LEAF_WORDS;
		last = atomic_exchange(&shadow->last, leaf);
		*(last == NULL ? &shadow->first : &last->next) = leaf;
	}
	return find_leaf(shadow, number);
}

static __attribute__((noinline)) void
add_to_journal(struct leaf *leaf, size_t index)
{
	journal.changes[journal.count++ & (journal.capacity - 1)] =
	    (struct change){
		leaf, index, LOAD(&leaf->words[index]), *journal.clock};
}

static __attribute__((noinline)) void
flag_run(struct leaf *leaf, size_t index, uint8_t flags)
{
	__atomic_or_fetch(
	    &leaf->runs[index / RUN_WORDS], flags, __ATOMIC_SEQ_CST);
	leaf->is_dirty = true;
}

static inline void
set_word(struct leaf *leaf, size_t index, uint64_t word)
{
	uint8_t flags = (word & WORD_SIZE_MAX ? RUN_HAS_BLOCKS : 0) |
	    (word & WORD_IS_DIRTY ? RUN_IS_DIRTY : 0);

	if (journal.changes != NULL)
		add_to_journal(leaf, index);
	STORE(&leaf->words[index], word);
	if (flags & ~LOAD(&leaf->runs[index / RUN_WORDS]))
		flag_run(leaf, index, flags);
}

static inline uint64_t
low_part(uint64_t address)
{
	return address << SIZE_BITS & WORD_LOW_MASK;
}

static inline void
add_to_shadow(
    struct shadow *shadow, uint64_t address, uint64_t word, bool is_logged)
{
	uint64_t number = address >> shift_of(shadow);
	struct leaf *leaf = find_leaf(shadow, number);
	size_t index = number % LEAF_WORDS;

	if (leaf == NULL && (leaf = make_leaf(shadow, number)) == NULL)
		return;
	word |= is_logged ?
	    WORD_IS_KNOWN :
	    WORD_IS_DIRTY | (LOAD(&leaf->words[index]) & WORD_IS_KNOWN);
	set_word(leaf, index, word | low_part(address));
}

__attribute__((noinline)) void
block_table_add(uint64_t address, uint64_t size, uint32_t site, bool is_logged)
{
	uint64_t word = MIN(size, WORD_SIZE_MAX) | (uint64_t)site << SITE_SHIFT;

	if (address >> ADDRESS_BITS != 0 || size == 0)
		return;
	if (size >> LARGE_SHIFT == 0)
		add_to_shadow(&small, address, word, is_logged);
	else
		add_to_shadow(&large, address, word, is_logged);
}

/* Returns the leaf for a small block, if a change to it needs no journal. */
static inline struct leaf *
find_usual_leaf(uint64_t address)
{
	return address >> ADDRESS_BITS != 0 || journal.changes != NULL ?
	    NULL :
	    find_leaf(&small, address >> SMALL_SHIFT);
}

void
block_table_add_unlogged(uint64_t address, uint64_t size, uint32_t site)
{
	const uint8_t flags = RUN_HAS_BLOCKS | RUN_IS_DIRTY;
	size_t index = (address >> SMALL_SHIFT) % LEAF_WORDS;
	struct leaf *leaf;

	if (size - 1 >= (1 << LARGE_SHIFT) - 1 ||
	    (leaf = find_usual_leaf(address)) == NULL) {
		block_table_add(address, size, site, false);
		return;
	}
	STORE(&leaf->words[index],
	    size | low_part(address) | (uint64_t)site << SITE_SHIFT |
		WORD_IS_DIRTY | (LOAD(&leaf->words[index]) & WORD_IS_KNOWN));
	if (LOAD(&leaf->runs[index / RUN_WORDS]) != flags)
		flag_run(leaf, index, flags);
}

static inline bool
is_block_at(uint64_t word, uint64_t address)
{
	return (word & WORD_LOW_MASK) == low_part(address) &&
	    (word & WORD_SIZE_MAX) != 0;
}

static inline bool
set_site(struct shadow *shadow, uint64_t address, uint64_t site)
{
	uint64_t number = address >> shift_of(shadow), word;
	struct leaf *leaf = find_leaf(shadow, number);

	if (leaf == NULL ||
	    !is_block_at(
		word = LOAD(&leaf->words[number % LEAF_WORDS]), address))
		return false;
	STORE(&leaf->words[number % LEAF_WORDS],
	    (word & ~WORD_SITE_MASK) | site << SITE_SHIFT);
	return true;
}

void
block_table_set_site(uint64_t address, uint32_t site)
{
	if (address >> ADDRESS_BITS == 0 && !set_site(&small, address, site))
		set_site(&large, address, site);
}

static inline uint64_t
freed(uint64_t word, bool is_logged)
{
	return is_logged || (word & WORD_IS_KNOWN) == 0 ?
	    0 :
	    (word & WORD_LOW_MASK) | WORD_IS_KNOWN | WORD_IS_DIRTY;
}

/* Returns the size of the block, or 0 if there is none. */
static inline uint64_t
remove_one(struct shadow *shadow, uint64_t address, bool is_logged)
{
	uint64_t number = address >> shift_of(shadow), word;
	struct leaf *leaf = find_leaf(shadow, number);

	if (leaf == NULL)
		return 0;
	word = LOAD(&leaf->words[number % LEAF_WORDS]);
	if (!is_block_at(word, address))
		return 0;
	set_word(leaf, number % LEAF_WORDS, freed(word, is_logged));
	return word & WORD_SIZE_MAX;
}

static void
remove_in_run(struct leaf *leaf, size_t first, size_t end, bool is_logged)
{
	uint8_t *flags = &leaf->runs[first / RUN_WORDS];

	if ((LOAD(flags) & RUN_HAS_BLOCKS) == 0)
		return;
	if (end - first == RUN_WORDS)
		__atomic_and_fetch(flags, ~RUN_HAS_BLOCKS, __ATOMIC_RELAXED);
	for (size_t i = first; i < end; i++)
		if (LOAD(&leaf->words[i]) & WORD_SIZE_MAX)
			set_word(
			    leaf, i, freed(LOAD(&leaf->words[i]), is_logged));
}

/* A word at either end may be a neighbour's, so only whole ones are taken. */
static void
remove_inside(
    struct shadow *shadow, uint64_t start, uint64_t size, bool is_logged)
{
	uint64_t end =
	    MIN(start + size, UINT64_C(1) << ADDRESS_BITS) >> shift_of(shadow);

	for (uint64_t at = (start >> shift_of(shadow)) + 1, next; at < end;
	    at = next) {
		struct leaf *leaf = find_leaf(shadow, at);

		next = MIN(end,
		    (at | ((leaf == NULL ? LEAF_WORDS : RUN_WORDS) - 1)) + 1);
		if (leaf != NULL)
			remove_in_run(leaf, at % LEAF_WORDS,
			    at % LEAF_WORDS + (next - at), is_logged);
	}
}

static __attribute__((noinline)) void
remove_large(uint64_t address, bool is_logged)
{
	uint64_t size = remove_one(&large, address, is_logged);

	if (size != 0) {
		remove_inside(&large, address, size, is_logged);
		remove_inside(&small, address, size, is_logged);
	} else if (is_partial && !is_logged) {
		add_to_shadow(&small, address, WORD_IS_KNOWN, false);
	}
}

__attribute__((noinline)) void
block_table_remove(uint64_t address, bool is_logged)
{
	if (address >> ADDRESS_BITS == 0 &&
	    remove_one(&small, address, is_logged) == 0)
		remove_large(address, is_logged);
}

void
block_table_remove_unlogged(uint64_t address)
{
	struct leaf *leaf = find_usual_leaf(address);
	size_t index = (address >> SMALL_SHIFT) % LEAF_WORDS;
	uint64_t word = leaf == NULL ? 0 : LOAD(&leaf->words[index]);

	if ((word & WORD_IS_KNOWN) == 0 && is_block_at(word, address))
		STORE(&leaf->words[index], 0);
	else
		block_table_remove(address, false);
}

enum search { FIND_FREED, FIND_DIRTY, FIND_ALL };

static inline bool
is_sought(uint64_t word, enum search search)
{
	if (search == FIND_FREED)
		return (word & (WORD_IS_DIRTY | WORD_SIZE_MAX)) ==
		    WORD_IS_DIRTY;
	return (word & (search == FIND_ALL ? UINT64_MAX : WORD_IS_DIRTY)) != 0;
}

static void
visit_word(const struct shadow *shadow, struct leaf *leaf, size_t index,
    enum search search, void (*visit)(struct block))
{
	uint64_t word = LOAD(&leaf->words[index]);
	struct block block = {(leaf->first + index) << shift_of(shadow) |
		(word & WORD_LOW_MASK) >> SIZE_BITS,
	    word & WORD_SIZE_MAX, (word >> SITE_SHIFT) % BLOCK_SITES_MAX};

	/* Another thread may have changed the word since it was chosen. */
	if (!is_sought(word, search))
		return;
	if (block.size != 0 || search != FIND_ALL)
		visit(block);
	if (word & WORD_IS_DIRTY)
		__atomic_compare_exchange_n(&leaf->words[index], &word,
		    block.size == 0 ? 0 :
				      (word & ~WORD_IS_DIRTY) | WORD_IS_KNOWN,
		    false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

/* It chooses the words first, since a branch on each would be mispredicted. */
static void
search_run(const struct shadow *shadow, struct leaf *leaf, size_t first,
    enum search search, void (*visit)(struct block))
{
	uint64_t chosen = 0;

	static_assert(RUN_WORDS == 64, "a bit for each word");
	for (size_t i = RUN_WORDS; i-- > 0;)
		chosen = chosen << 1 |
		    is_sought(LOAD(&leaf->words[first + i]), search);
	for (; chosen != 0; chosen &= chosen - 1)
		visit_word(shadow, leaf, first + __builtin_ctzll(chosen),
		    search, visit);
}

static void
search_shadow(
    struct shadow *shadow, enum search search, void (*visit)(struct block))
{
	uint8_t wanted =
	    RUN_IS_DIRTY | (search == FIND_ALL ? RUN_HAS_BLOCKS : 0);

	for (struct leaf *leaf = shadow->first; leaf != NULL;
	    leaf = leaf->next) {
		if (search != FIND_ALL && !leaf->is_dirty)
			continue;
		if (search != FIND_FREED)
			leaf->is_dirty = false;
		for (size_t run = 0; run < LEAF_WORDS / RUN_WORDS; run++) {
			if ((LOAD(&leaf->runs[run]) & wanted) == 0)
				continue;
			if (search != FIND_FREED)
				__atomic_and_fetch(&leaf->runs[run],
				    ~RUN_IS_DIRTY, __ATOMIC_SEQ_CST);
			search_run(
			    shadow, leaf, run * RUN_WORDS, search, visit);
		}
	}
}

static void
search_both(enum search search, void (*visit)(struct block))
{
	search_shadow(&large, search, visit);
	search_shadow(&small, search, visit);
}

void
block_table_visit(bool is_new_trace, void (*visit)(struct block))
{
	if (!is_new_trace)
		search_both(FIND_FREED, visit);
	search_both(is_new_trace ? FIND_ALL : FIND_DIRTY, visit);
}

void
block_table_keep_journal(uint64_t count, const _Atomic uint64_t *clock)
{
	journal.capacity = UINT64_C(1) << (63 - __builtin_clzll(count));
	journal.clock = clock;
	journal.changes = sys_map(journal.capacity * sizeof(struct change));
}

static struct change *
change_at(uint64_t number)
{
	return &journal.changes[number & (journal.capacity - 1)];
}

uint64_t
block_table_journal_start(void)
{
	if (journal.changes == NULL)
		return arch_ticks();
	return journal.count <= journal.capacity ?
	    0 :
	    change_at(journal.count)->time + 1;
}

/* Undoes a change, or does it again. Another thread may be writing it. */
static void
swap_change(struct change *change)
{
	if (change->leaf == NULL)
		return;
	change->word = __atomic_exchange_n(&change->leaf->words[change->index],
	    change->word, __ATOMIC_RELAXED);
	flag_run(change->leaf, change->index, RUN_HAS_BLOCKS);
}

void
block_table_visit_past(uint64_t time, void (*visit)(struct block))
{
	uint64_t end = journal.count, first = end;

	while (first > end - MIN(end, journal.capacity) &&
	    change_at(first - 1)->time >= time)
		swap_change(change_at(--first));
	search_both(FIND_ALL, visit);
	while (first < end)
		swap_change(change_at(first++));
}
