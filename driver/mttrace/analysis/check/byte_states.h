/*
 * What is known of each byte of the program's memory. A page whose bytes are
 * all alike takes no memory of its own, so a large block costs little until
 * used.
 */
#ifndef ANALYSIS_CHECK_BYTE_STATES_H
#define ANALYSIS_CHECK_BYTE_STATES_H

#include <string.h>

#include "analysis/check/record_pool.h"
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

/*
 * A lock is never private, so the same bit can mark the first byte of one. The
 * mark goes when the lock is made anew, as a block of bytes.
 */
#define BYTE_LOCK BYTE_PRIVATE

#define BYTE_FORBIDDEN (BYTE_FREED | BYTE_RED)

/* Repeats a state in each byte of a word. */
#define EACH_BYTE(state) (UINT64_C(0x0101010101010101) * (state))

#define STATE_PAGE_SHIFT 12
#define STATE_PAGE_SIZE (1u << STATE_PAGE_SHIFT)
#define RECENT_STATE_PAGES 4096
#define CACHE_LINE 64

struct state_page {
	/* The spare ones let a word be read at any offset. */
	uint8_t bytes[STATE_PAGE_SIZE + CACHE_LINE];
};

struct page_record {
	struct state_page *page; /* NULL if all its bytes have `state`. */
	uint64_t number;
	uint8_t state;
	/* These offsets may be unset and not private. None are if `to` is 0. */
	uint16_t exposed_from, exposed_to;
};

struct byte_states {
	struct recent_states {
		uint64_t number;
		/* It may be written only if it has BYTE_UNSET. */
		uint8_t *bytes;
	} recent[RECENT_STATE_PAGES];
	/* The records of those, or NULL for one that is uniform. */
	struct page_record *recent_own[RECENT_STATE_PAGES];
	struct shadow_memory *pages;
	struct record_pool pool; /* Of struct state_page. */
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

/* For a prefetch. It is no state at all unless the byte's page is recent. */
static inline const void *
byte_states_guess(const struct byte_states *states, uint64_t address)
{
	return (const void *)((uintptr_t)states
				  ->recent[(address >> STATE_PAGE_SHIFT) %
				      RECENT_STATE_PAGES]
				  .bytes +
	    address % STATE_PAGE_SIZE);
}

static inline uint64_t
state_word(const uint8_t *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

/* ORs the states of one or more bytes of a page into the bytes of a word. */
static inline uint64_t
states_merged(const uint8_t *bytes, uint64_t size)
{
	uint64_t word = 0;

	for (; size > sizeof(word); size -= sizeof(word), bytes += sizeof(word))
		word |= state_word(bytes);
	return word | state_word(bytes) << (64 - 8 * size);
}

/* A range's states, or NULL unless they are in one recent page's own bytes. */
static inline uint8_t *
byte_states_own(struct byte_states *states, uint64_t address, uint64_t size)
{
	uint64_t number = address >> STATE_PAGE_SHIFT;
	size_t index = number % RECENT_STATE_PAGES;

	return states->recent[index].number == number &&
		states->recent_own[index] != NULL &&
		size < STATE_PAGE_SIZE - address % STATE_PAGE_SIZE ?
	    states->recent[index].bytes + address % STATE_PAGE_SIZE :
	    NULL;
}

/* Notes that a range within a record's page may be unset and not private. */
static inline void
byte_states_expose(struct byte_states *states, struct page_record *record,
    uint64_t address, uint64_t size)
{
	unsigned offset = address % STATE_PAGE_SIZE;

	if (record->exposed_to == 0) {
		g_ptr_array_add(states->exposed, record);
		record->exposed_from = offset;
	}
	record->exposed_from = MIN(record->exposed_from, offset);
	record->exposed_to = MAX(record->exposed_to, offset + size);
}

/* Gives each byte of a range the state `(old & kept) | added`. */
void byte_states_change(struct byte_states *, uint64_t address, uint64_t size,
    unsigned kept, unsigned added);

static inline void
byte_states_set(
    struct byte_states *states, uint64_t address, uint64_t size, unsigned state)
{
	uint8_t *bytes = byte_states_own(states, address, size);

	if (bytes != NULL && !(state & BYTE_UNSET))
		memset(bytes, (int)state, size);
	else
		byte_states_change(states, address, size, 0, state);
}

/* Takes BYTE_UNSET from a range of one or more bytes. */
static inline void
byte_states_initialise(
    struct byte_states *states, uint64_t address, uint64_t size)
{
	uint8_t *bytes = byte_states_own(states, address, size);

	if (bytes == NULL) {
		byte_states_change(states, address, size, ~BYTE_UNSET, 0);
		return;
	}
	uint64_t word;

	for (; size > sizeof(word);
	    size -= sizeof(word), bytes += sizeof(word)) {
		word = state_word(bytes) & ~EACH_BYTE(BYTE_UNSET);
		memcpy(bytes, &word, sizeof(word));
	}
	word = state_word(bytes) & ~(EACH_BYTE(BYTE_UNSET) >> (64 - 8 * size));
	memcpy(bytes, &word, sizeof(word));
}

/* Only byte_states_write() calls this. */
void byte_states_write_pages(struct byte_states *, uint64_t address,
    const uint8_t *from, size_t size, bool is_exposed);

/* `is_exposed` says whether any of them is unset and not private. */
static inline void
byte_states_write(struct byte_states *states, uint64_t address,
    const uint8_t *from, size_t size, bool is_exposed)
{
	uint8_t *bytes = byte_states_own(states, address, size);

	if (bytes == NULL) {
		byte_states_write_pages(
		    states, address, from, size, is_exposed);
		return;
	}
	if (is_exposed)
		byte_states_expose(states,
		    states->recent_own[(address >> STATE_PAGE_SHIFT) %
			RECENT_STATE_PAGES],
		    address, size);
	memcpy(bytes, from, size);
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
