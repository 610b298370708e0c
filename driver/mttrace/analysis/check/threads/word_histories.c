#include "analysis/check/threads/word_histories.h"

#include <string.h>

#define PAGE_BYTES (HISTORY_PAGE_WORDS * sizeof(struct word_history))

struct word_histories *
word_histories_new(void)
{
	static struct word_history no_page[HISTORY_PAGE_WORDS];
	struct word_histories *histories = g_new(struct word_histories, 1);

	for (size_t i = 0; i < RECENT_HISTORY_PAGES; i++)
		histories->recent[i] =
		    (struct history_page){UINT64_MAX, no_page};
	histories->pages = g_hash_table_new(NULL, NULL);
	histories->pool = record_pool_make(PAGE_BYTES);
	return histories;
}

void
word_histories_free(struct word_histories *histories)
{
	struct word_history *words;
	GHashTableIter pages;

	g_hash_table_iter_init(&pages, histories->pages);
	while (g_hash_table_iter_next(&pages, NULL, (void **)&words))
		for (size_t i = 0; i < HISTORY_PAGE_WORDS; i++)
			if (words[i].accesses[1].flags & ACCESS_LIST)
				word_history_clear(&words[i]);
	g_hash_table_unref(histories->pages);
	record_pool_clear(&histories->pool);
	g_free(histories);
}

struct word_history *
word_histories_find(struct word_histories *histories, uint64_t page)
{
	struct history_page *recent =
	    &histories->recent[page % RECENT_HISTORY_PAGES];

	if (recent->number == page)
		return recent->words;
	return g_hash_table_lookup(histories->pages, (void *)page);
}

struct word_history *
word_histories_load(struct word_histories *histories, uint64_t page)
{
	struct word_history *words = word_histories_find(histories, page);

	if (words == NULL) {
		words =
		    memset(record_pool_take(&histories->pool), 0, PAGE_BYTES);
		g_hash_table_insert(histories->pages, (void *)page, words);
	}
	histories->recent[page % RECENT_HISTORY_PAGES] =
	    (struct history_page){page, words};
	return words;
}
