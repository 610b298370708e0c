#include "state/maps/shadow_memory.h"

struct shadow_memory *
shadow_new(size_t record_size, unsigned page_shift)
{
	struct shadow_memory *shadow = g_new0(struct shadow_memory, 1);

	shadow->record_size = record_size;
	shadow->page_shift = page_shift;
	shadow->pages = g_array_new(false, false, sizeof(struct shadow_page));
	shadow->by_number = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return shadow;
}

void
shadow_free(struct shadow_memory *shadow)
{
	g_hash_table_unref(shadow->by_number);
	g_array_unref(shadow->pages);
	g_free(shadow);
}

void
shadow_load_page(struct shadow_memory *shadow, uint64_t number)
{
	struct shadow_page page = {
	    number, g_hash_table_lookup(shadow->by_number, (void *)number)};

	if (page.records == NULL) {
		page.records =
		    g_malloc0(shadow->record_size << shadow->page_shift);
		g_hash_table_insert(
		    shadow->by_number, (void *)number, page.records);
		g_array_append_val(shadow->pages, page);
	}
	shadow->recent[number % SHADOW_RECENT_PAGES] = page;
}
