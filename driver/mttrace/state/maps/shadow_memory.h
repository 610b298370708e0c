/*
 * Shadow memory: a record for each unit of the traced program's memory, found
 * in constant time. The owner chooses the unit, such as a byte or a cache line,
 * and numbers the units from address 0. Records start as zeros, never move, and
 * take memory only in the pages of them that have been asked for.
 */
#ifndef STATE_SHADOW_MEMORY_H
#define STATE_SHADOW_MEMORY_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define SHADOW_RECENT_PAGES (1 << 12)

struct shadow_page {
	uint64_t number;
	char *records;
};

struct shadow_memory {
	size_t record_size;
	unsigned page_shift; /* A page has 2^page_shift consecutive records. */
	GArray *pages;	     /* Of struct shadow_page, oldest first. */
	GHashTable *by_number;
	struct shadow_page recent[SHADOW_RECENT_PAGES];
};

struct shadow_memory *shadow_new(size_t record_size, unsigned page_shift);
void shadow_free(struct shadow_memory *);

/* Finds or makes a page, and makes it recent. Only shadow_at() calls it. */
void shadow_load_page(struct shadow_memory *, uint64_t number);

static inline void *
shadow_at(struct shadow_memory *shadow, uint64_t unit)
{
	uint64_t number = unit >> shadow->page_shift;
	const struct shadow_page *page =
	    &shadow->recent[number % SHADOW_RECENT_PAGES];

	if (G_UNLIKELY(page->number != number || page->records == NULL))
		shadow_load_page(shadow, number);
	return page->records +
	    (unit - (number << shadow->page_shift)) * shadow->record_size;
}

/* A page as it is, without making it. Its `records` are NULL if it is new. */
static inline struct shadow_page
shadow_peek_page(const struct shadow_memory *shadow, uint64_t number)
{
	struct shadow_page page = shadow->recent[number % SHADOW_RECENT_PAGES];

	if (page.number == number)
		return page;
	return (struct shadow_page){
	    number, g_hash_table_lookup(shadow->by_number, (void *)number)};
}

/* The records of all pages, touched or not, can be visited by index. */
static inline size_t
shadow_count(const struct shadow_memory *shadow)
{
	return (size_t)shadow->pages->len << shadow->page_shift;
}

/* Returns the nth record, and sets `*unit` to the unit that it stands for. */
static inline void *
shadow_nth(const struct shadow_memory *shadow, size_t n, uint64_t *unit)
{
	const struct shadow_page *page = &g_array_index(
	    shadow->pages, struct shadow_page, n >> shadow->page_shift);
	size_t within = n & (((size_t)1 << shadow->page_shift) - 1);

	*unit = page->number << shadow->page_shift | within;
	return page->records + within * shadow->record_size;
}

#endif
