#include "state/shadow_lines.h"

struct lines *
lines_new(size_t record_size)
{
	struct lines *lines = g_new0(struct lines, 1);

	lines->record_size = record_size;
	lines->pages = g_ptr_array_new_with_free_func(g_free);
	lines->index = g_hash_table_new(NULL, NULL);
	return lines;
}

void
lines_free(struct lines *lines)
{
	g_hash_table_unref(lines->index);
	g_ptr_array_unref(lines->pages);
	g_free(lines);
}

struct line_page *
lines_page(struct lines *lines, uint64_t number)
{
	struct line_page *page =
	    g_hash_table_lookup(lines->index, (void *)number);

	if (page == NULL) {
		page = g_malloc0(
		    sizeof *page + LINES_PER_PAGE * lines->record_size);
		page->number = number;
		g_hash_table_insert(lines->index, (void *)number, page);
		g_ptr_array_add(lines->pages, page);
	}
	return lines->recent[number % LINES_RECENT_PAGES] = page;
}
