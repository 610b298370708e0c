#include <fnmatch.h>
#include <string.h>

#include "base/files.h"
#include "base/words.h"

GPtrArray *
words_new(const char *const *list)
{
	GPtrArray *words = g_ptr_array_new();

	words_add(words, list);
	return words;
}

GPtrArray *
words_copy(GPtrArray *words)
{
	return words_new(words_list(words));
}

const char *const *
words_list(GPtrArray *words)
{
	g_ptr_array_add(words, NULL);
	words->len--;
	return (const char *const *)words->pdata;
}

const char *
word_at(const GPtrArray *words, unsigned index)
{
	return words->pdata[index];
}

void
words_add(GPtrArray *words, const char *const *list)
{
	words_insert(words, words->len, list);
}

void
words_insert(GPtrArray *words, unsigned index, const char *const *list)
{
	for (; *list != NULL; list++)
		g_ptr_array_insert(words, index++, (char *)*list);
}

bool
word_matches(const char *word, const char *const *patterns)
{
	for (; *patterns != NULL; patterns++) {
		if (strchr(*patterns, '*') != NULL ?
			fnmatch(*patterns, word, 0) == 0 :
			strcmp(*patterns, word) == 0)
			return true;
	}
	return false;
}

unsigned
words_find(const GPtrArray *words, const char *const *patterns)
{
	for (unsigned i = 1; i < words->len; i++) {
		if (word_matches(word_at(words, i), patterns))
			return i;
	}
	return 0;
}

unsigned
words_find_last(const GPtrArray *words, const char *const *patterns)
{
	for (unsigned i = words->len - 1; i > 0; i--) {
		if (word_matches(word_at(words, i), patterns))
			return i;
	}
	return 0;
}

bool
words_have(const GPtrArray *words, const char *pattern)
{
	return words_find(words, LIST(pattern)) != 0;
}

const char *
words_value(const GPtrArray *words, const char *option)
{
	unsigned at = words_find_last(words, LIST(option));

	return at != 0 && at + 1 < words->len ? word_at(words, at + 1) : NULL;
}

static void
drop_runs(GPtrArray *words, const char *const *patterns, unsigned run_length)
{
	unsigned kept = 1;

	for (unsigned i = 1; i < words->len;) {
		if (word_matches(word_at(words, i), patterns))
			i += run_length;
		else
			words->pdata[kept++] = words->pdata[i++];
	}
	g_ptr_array_set_size(words, kept);
}

void
words_drop(GPtrArray *words, const char *const *patterns)
{
	drop_runs(words, patterns, 1);
}

void
words_drop_with_values(GPtrArray *words, const char *const *options)
{
	drop_runs(words, options, 2);
}

/* Clang and the GNU tools agree on this one way of quoting. */
const char *
words_to_response_file(const char *const *list)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (; *list != NULL; list++) {
		g_string_append_c(text, '"');
		for (const char *c = *list; *c != '\0'; c++) {
			if (*c == '"' || *c == '\\')
				g_string_append_c(text, '\\');
			g_string_append_c(text, *c);
		}
		g_string_append(text, "\"\n");
	}
	return g_strconcat("@", memfile_path(memfile_holding(text)), NULL);
}
