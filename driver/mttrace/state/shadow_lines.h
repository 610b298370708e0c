/* A zeroed record for each cache line that is touched, found in constant time.
 */
#ifndef STATE_SHADOW_LINES_H
#define STATE_SHADOW_LINES_H

#include <glib.h>
#include <stdint.h>

enum { LINES_PER_PAGE = 32, LINES_RECENT_PAGES = 1 << 12 };

struct line_page {
	uint64_t number;
	uint64_t records[];
};

struct lines {
	size_t record_size;
	GPtrArray *pages;
	GHashTable *index;
	struct line_page *recent[LINES_RECENT_PAGES];
};

struct lines *lines_new(size_t record_size);
void lines_free(struct lines *);

/* Finds or makes a page, and makes it recent. */
struct line_page *lines_page(struct lines *, uint64_t number);

static inline void *
lines_find(struct lines *lines, uint64_t line)
{
	uint64_t number = line / LINES_PER_PAGE;
	struct line_page *page = lines->recent[number % LINES_RECENT_PAGES];

	if (page == NULL || page->number != number)
		page = lines_page(lines, number);
	return (char *)page->records +
	    line % LINES_PER_PAGE * lines->record_size;
}

/* The records, with some that are untouched, can be visited by index. */
static inline size_t
lines_count(const struct lines *lines)
{
	return (size_t)lines->pages->len * LINES_PER_PAGE;
}

static inline void *
lines_record(const struct lines *lines, size_t n)
{
	struct line_page *page = lines->pages->pdata[n / LINES_PER_PAGE];

	return (char *)page->records + n % LINES_PER_PAGE * lines->record_size;
}

#endif
