#include "analysis/check/byte_states.h"

#define RECORDS_SHIFT 9

/* Clearing more than this visits the pages that exist, and not the range. */
#define HUGE_RANGE (UINT64_C(1) << 30)

/* The part of a range that lies in one page. */
#define FOR_PIECES(address, size, piece)                                     \
	for (uint64_t piece;                                                 \
	    ((piece) = MIN(                                                  \
		 size, STATE_PAGE_SIZE - (address) % STATE_PAGE_SIZE)) != 0; \
	    (address) += (piece), (size) -= (piece))

struct byte_states *
byte_states_new(void)
{
	struct byte_states *states = g_new0(struct byte_states, 1);

	for (size_t i = 0; i < RECENT_STATE_PAGES; i++)
		states->recent[i].number = UINT64_MAX;
	states->pages = shadow_new(sizeof(struct page_record), RECORDS_SHIFT);
	states->pool = record_pool_make(sizeof(struct state_page));
	states->exposed = g_ptr_array_new();
	return states;
}

void
byte_states_free(struct byte_states *states)
{
	record_pool_clear(&states->pool);
	shadow_free(states->pages);
	g_ptr_array_unref(states->exposed);
	g_free(states);
}

static struct state_page *
page_new(struct byte_states *states, uint8_t state)
{
	return memset(
	    record_pool_take(&states->pool), state, sizeof(struct state_page));
}

static struct page_record *
record_of(struct byte_states *states, uint64_t address)
{
	uint64_t number = address >> STATE_PAGE_SHIFT;
	struct page_record *record =
	    states->recent_own[number % RECENT_STATE_PAGES];

	if (record != NULL &&
	    states->recent[number % RECENT_STATE_PAGES].number == number)
		return record;
	record = shadow_at(states->pages, number);
	record->number = number;
	return record;
}

void
byte_states_load(struct byte_states *states, uint64_t page_number)
{
	struct page_record *record =
	    record_of(states, page_number << STATE_PAGE_SHIFT);

	if (record->page == NULL && (record->state & BYTE_UNSET))
		record->page = page_new(states, record->state);
	struct state_page *page = record->page;

	if (page == NULL && states->uniform[record->state] == NULL)
		states->uniform[record->state] =
		    page_new(states, record->state);
	if (page == NULL)
		page = states->uniform[record->state];
	states->recent[page_number % RECENT_STATE_PAGES] =
	    (struct recent_states){page_number, page->bytes};
	states->recent_own[page_number % RECENT_STATE_PAGES] =
	    record->page != NULL ? record : NULL;
}

static uint8_t *
writable(
    struct byte_states *states, struct page_record *record, uint64_t address)
{
	if (record->page == NULL) {
		record->page = page_new(states, record->state);
		byte_states_load(states, record->number);
	}
	return record->page->bytes + address % STATE_PAGE_SIZE;
}

static void
make_uniform(
    struct byte_states *states, struct page_record *record, uint8_t state)
{
	struct recent_states *recent =
	    &states->recent[record->number % RECENT_STATE_PAGES];

	if (record->page != NULL)
		record_pool_return(
		    &states->pool, g_steal_pointer(&record->page));
	record->state = state;
	if (recent->number == record->number)
		recent->number = UINT64_MAX;
}

static void
clear_huge_range(struct byte_states *states, uint64_t address, uint64_t size)
{
	uint64_t number;

	for (size_t i = 0; i < shadow_count(states->pages); i++) {
		struct page_record *record =
		    shadow_nth(states->pages, i, &number);

		if (number - (address >> STATE_PAGE_SHIFT) <= size >>
		    STATE_PAGE_SHIFT)
			make_uniform(states, record, 0);
	}
}

void
byte_states_change(struct byte_states *states, uint64_t address, uint64_t size,
    unsigned kept, unsigned added)
{
	if (size > HUGE_RANGE && kept == 0 && added == 0) {
		clear_huge_range(states, address, size);
		return;
	}
	FOR_PIECES(address, size, piece)
	{
		struct page_record *record = record_of(states, address);
		uint8_t state = (record->state & kept) | added;

		if (added & BYTE_UNSET)
			byte_states_expose(states, record, address, piece);
		if (record->page == NULL && state == record->state)
			continue;
		if (piece == STATE_PAGE_SIZE &&
		    (kept == 0 || record->page == NULL)) {
			make_uniform(states, record, state);
			continue;
		}
		uint8_t *bytes = writable(states, record, address);

		if (kept == 0)
			memset(bytes, added, piece);
		for (size_t i = 0; kept != 0 && i < piece; i++)
			bytes[i] = (bytes[i] & kept) | added;
	}
}

void
byte_states_write_pages(struct byte_states *states, uint64_t address,
    const uint8_t *from, size_t size, bool is_exposed)
{
	FOR_PIECES(address, size, piece)
	{
		struct page_record *record = record_of(states, address);

		memcpy(writable(states, record, address), from, piece);
		from += piece;
		if (is_exposed)
			byte_states_expose(states, record, address, piece);
	}
}

/* `size` is at most a page. */
static void
copy_piece(
    struct byte_states *states, uint64_t to, uint64_t from, uint64_t size)
{
	uint8_t unset[STATE_PAGE_SIZE], *next = unset;
	unsigned any = byte_states_union(states, from, size);
	uint64_t left = size;

	if (!(any & BYTE_UNSET)) {
		byte_states_change(states, to, size, ~BYTE_UNSET, 0);
		return;
	}
	FOR_PIECES(from, left, piece)
	next = mempcpy(next, byte_states_at(states, from), piece);
	next = unset;
	FOR_PIECES(to, size, piece)
	{
		struct page_record *record = record_of(states, to);
		uint8_t *bytes = writable(states, record, to);

		for (size_t i = 0; i < piece; i++)
			bytes[i] =
			    (bytes[i] & ~BYTE_UNSET) | (next[i] & BYTE_UNSET);
		next += piece;
		byte_states_expose(states, record, to, piece);
	}
}

void
byte_states_copy_unset(
    struct byte_states *states, uint64_t to, uint64_t from, uint64_t size)
{
	for (uint64_t done = 0, piece; done < size; done += piece) {
		piece = MIN(size - done, STATE_PAGE_SIZE);
		uint64_t offset = to < from ? done : size - done - piece;

		copy_piece(states, to + offset, from + offset, piece);
	}
}

static unsigned
union_in_page(struct byte_states *states, uint64_t address, uint64_t size)
{
	const struct page_record *record = record_of(states, address);
	uint8_t all = 0;

	if (record->page == NULL)
		return record->state;
	const uint8_t *bytes = record->page->bytes + address % STATE_PAGE_SIZE;

	for (size_t i = 0; i < size; i++)
		all |= bytes[i];
	return all;
}

unsigned
byte_states_union(struct byte_states *states, uint64_t address, uint64_t size)
{
	unsigned all = 0;

	FOR_PIECES(address, size, piece)
	all |= union_in_page(states, address, piece);
	return all;
}

uint64_t
byte_states_find(struct byte_states *states, uint64_t address, uint64_t size,
    unsigned wanted)
{
	uint64_t start = address;

	FOR_PIECES(address, size, piece)
	{
		if (!(union_in_page(states, address, piece) & wanted))
			continue;
		for (const uint8_t *at = byte_states_at(states, address);
		    !(*at & wanted); at++)
			address++;
		break;
	}
	return address - start;
}

uint64_t
byte_states_find_below(struct byte_states *states, uint64_t address,
    uint64_t reach, unsigned wanted)
{
	for (uint64_t left = MIN(reach, address), piece; left != 0;
	    left -= piece, address -= piece) {
		piece = MIN(left, address % STATE_PAGE_SIZE + 1);
		if (!(union_in_page(states, address + 1 - piece, piece) &
			wanted))
			continue;
		const uint8_t *start = byte_states_at(states, address),
			      *at = start;

		for (; piece > sizeof(uint64_t) &&
		    !(state_word(at + 1 - sizeof(uint64_t)) &
			EACH_BYTE(wanted));
		    piece -= sizeof(uint64_t))
			at -= sizeof(uint64_t);
		while (!(*at & wanted))
			at--;
		return address - (start - at);
	}
	return 0;
}

void
byte_states_assume_set(struct byte_states *states)
{
	_Static_assert(BYTE_PRIVATE == BYTE_UNSET << 5, "the shift below");

	for (unsigned n = 0; n < states->exposed->len; n++) {
		struct page_record *record = states->exposed->pdata[n];
		struct state_page *page = record->page;
		size_t end = record->exposed_to;

		record->exposed_to = 0;
		if (page == NULL && !(record->state & BYTE_PRIVATE))
			record->state &= ~BYTE_UNSET;
		for (size_t i = record->exposed_from; page != NULL && i < end;
		    i++)
			page->bytes[i] &= page->bytes[i] >> 5 | ~BYTE_UNSET;
	}
	states->exposed->len = 0;
}
