/*
 * What is known of each byte of the program's memory. A page whose bytes are
 * all alike takes no memory of its own, so a large block costs little until
 * used.
 */
#ifndef ANALYSIS_CHECK_BYTE_STATES_H
#define ANALYSIS_CHECK_BYTE_STATES_H

#include <string.h>

#include "state/maps/shadow_memory.h"

/* A byte that nothing is known of has none of these, and may be used freely. */
enum byte_state {
	BYTE_UNSET = 1 << 0, /* It has not been initialised. */
	BYTE_LAST = 1 << 1,  /* Of a block or a variable. */
	BYTE_FREED = 1 << 2,
	BYTE_RED = 1 << 3,     /* It is beside a block, and in none. */
	BYTE_LIVE = 1 << 4,    /* It is in a block from malloc() or new. */
	BYTE_PRIVATE = 1 << 5, /* Untraced code cannot reach it. */
	BYTE_POOL = 1 << 6,    /* The other bits are about a pool's block. */
	BYTE_FIRST = 1 << 7    /* Of a block, live or freed. */
};

#define BYTE_FORBIDDEN (BYTE_FREED | BYTE_RED)

/* Repeats a state in each byte of a word. */
#define EACH_BYTE(state) (UINT64_C(0x0101010101010101) * (state))

#define STATE_PAGE_SHIFT 12
#define STATE_PAGE_SIZE (1u << STATE_PAGE_SHIFT)
#define RECENT_STATE_PAGES 4096

struct state_page {
	/* The spare ones let a word be read at any offset. */
	uint8_t bytes[STATE_PAGE_SIZE + sizeof(uint64_t)];
};

struct page_record {
	struct state_page *page; /* NULL if all its bytes have `state`. */
	uint64_t number;
	uint8_t state;
	bool is_exposed;
};

struct byte_states {
	struct recent_states {
		uint64_t number;
		struct page_record *record;
		/* It may be written only if it has BYTE_UNSET. */
		uint8_t *bytes;
	} recent[RECENT_STATE_PAGES];
	struct shadow_memory *pages;
	/* The pages that may have unset bytes which are not private. */
	GPtrArray *exposed;
	struct state_page *uniform[UINT8_MAX + 1];
};

struct byte_states *byte_states_new(void);
void byte_states_free(struct byte_states *);

/* Only byte_states_at() calls this. */
void byte_states_load(struct byte_states *, uint64_t page_number);

/* The states from an address to the end of its page. */
static inline uint8_t *
byte_states_at(struct byte_states *states, uint64_t address)
{
	uint64_t number = address >> STATE_PAGE_SHIFT;
	struct recent_states *recent =
	    &states->recent[number % RECENT_STATE_PAGES];

	if (G_UNLIKELY(recent->number != number))
		byte_states_load(states, number);
	return recent->bytes + address % STATE_PAGE_SIZE;
}

/* Starts to bring a byte's state into the cache, if its page is recent. */
static inline void
byte_states_prefetch(const struct byte_states *states, uint64_t address)
{
	const struct recent_states *recent =
	    &states->recent[(address >> STATE_PAGE_SHIFT) % RECENT_STATE_PAGES];

	__builtin_prefetch((const void *)((uintptr_t)recent->bytes +
	    address % STATE_PAGE_SIZE));
}

static inline uint64_t
state_word(const uint8_t *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

/* The record of a recent page with bytes of its own that holds a whole range,
 * or NULL. */
static inline struct page_record *
byte_states_own_page(
    struct byte_states *states, uint64_t address, uint64_t size)
{
	uint64_t number = address >> STATE_PAGE_SHIFT;
	const struct recent_states *recent =
	    &states->recent[number % RECENT_STATE_PAGES];

	return recent->number == number && recent->record->page != NULL &&
		size < STATE_PAGE_SIZE - address % STATE_PAGE_SIZE ?
	    recent->record :
	    NULL;
}

/* Gives each byte of a range the state `(old & kept) | added`. */
void byte_states_change(struct byte_states *, uint64_t address, uint64_t size,
    unsigned kept, unsigned added);

static inline void
byte_states_set(
    struct byte_states *states, uint64_t address, uint64_t size, unsigned state)
{
	struct page_record *record =
	    byte_states_own_page(states, address, size);

	if (record != NULL && !(state & BYTE_UNSET))
		memset(record->page->bytes + address % STATE_PAGE_SIZE,
		    (int)state, size);
	else
		byte_states_change(states, address, size, 0, state);
}

/* Only byte_states_write() calls this. */
void byte_states_write_pages(struct byte_states *, uint64_t address,
    const uint8_t *from, size_t size, bool is_exposed);

/* `is_exposed` says whether any of them is unset and not private. */
static inline void
byte_states_write(struct byte_states *states, uint64_t address,
    const uint8_t *from, size_t size, bool is_exposed)
{
	struct page_record *record =
	    byte_states_own_page(states, address, size);

	if (record != NULL && record->is_exposed >= is_exposed)
		memcpy(record->page->bytes + address % STATE_PAGE_SIZE, from,
		    size);
	else
		byte_states_write_pages(
		    states, address, from, size, is_exposed);
}

/* Copies BYTE_UNSET alone. The ranges may overlap. */
void byte_states_copy_unset(
    struct byte_states *, uint64_t to, uint64_t from, uint64_t size);

/* The states that any byte of a range has. */
unsigned byte_states_union(
    struct byte_states *, uint64_t address, uint64_t size);

/* The offset of the first byte with any of these states, or else `size`. */
uint64_t byte_states_find(
    struct byte_states *, uint64_t address, uint64_t size, unsigned wanted);

/* Goes down from an address to a byte with any of them. 0 if none is near. */
uint64_t byte_states_find_below(
    struct byte_states *, uint64_t address, uint64_t reach, unsigned wanted);

/* Takes every byte that is not private to have been initialised. */
void byte_states_assume_set(struct byte_states *);

#endif
