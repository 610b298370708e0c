#include "libc_table.h"

#include <fnmatch.h>
#include <string.h>

#include <glib.h>

const struct libc_function *const libc_parts[] = {libc_allocators, libc_strings,
    libc_stdio, libc_system, libc_sync, libc_control, NULL};

struct pattern {
	const char *glob;
	size_t literal; /* The length of what precedes the first star. */
	const struct libc_function *row;
};

struct index {
	GHashTable *by_name;
	GArray *patterns;
};

static void
add_row(struct index *index, const struct libc_function *row)
{
	g_autofree char **names = g_strsplit(row->names, " ", 0);

	for (char **name = names; *name != NULL; name++) {
		struct pattern pattern = {*name, strcspn(*name, "*"), row};

		if ((*name)[pattern.literal] == '*')
			g_array_append_val(index->patterns, pattern);
		else if (!g_hash_table_insert(
			     index->by_name, *name, (void *)row))
			g_error("%s has two rows in the table", *name);
	}
}

static void *
build_index(void *memory)
{
	struct index *index = memory;

	index->by_name = g_hash_table_new(g_str_hash, g_str_equal);
	index->patterns = g_array_new(false, false, sizeof(struct pattern));
	for (size_t i = 0; libc_parts[i] != NULL; i++)
		for (size_t n = 0; libc_parts[i][n].names != NULL; n++)
			add_row(index, &libc_parts[i][n]);
	return index;
}

/* Returns the row of the function that `name` is one of glibc's variants of. */
static const struct libc_function *
find_variant(const struct index *index, const char *name)
{
	static const struct {
		const char *prefix, *suffix;
	} variants[] = {{"__isoc99_", ""}, {"__isoc23_", ""}, {"__", "_chk"}};

	for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
		if (!g_str_has_prefix(name, variants[i].prefix))
			continue;
		const char *rest = name + strlen(variants[i].prefix);

		if (!g_str_has_suffix(rest, variants[i].suffix))
			continue;
		g_autofree char *plain =
		    g_strndup(rest, strlen(rest) - strlen(variants[i].suffix));

		return g_hash_table_lookup(index->by_name, plain);
	}
	return NULL;
}

static const struct libc_function *
find_by_glob(const struct index *index, const char *name)
{
	for (unsigned i = 0; i < index->patterns->len; i++) {
		const struct pattern *pattern =
		    &g_array_index(index->patterns, struct pattern, i);

		if (strncmp(pattern->glob, name, pattern->literal) == 0 &&
		    fnmatch(pattern->glob, name, 0) == 0)
			return pattern->row;
	}
	return NULL;
}

const struct libc_function *
libc_find(const char *name)
{
	static GOnce once = G_ONCE_INIT;
	static struct index memory;
	const struct index *index = g_once(&once, build_index, &memory);
	const struct libc_function *row =
	    g_hash_table_lookup(index->by_name, name);

	if (row == NULL)
		row = find_variant(index, name);
	return row != NULL ? row : find_by_glob(index, name);
}

unsigned
libc_effects(const char *name)
{
	const struct libc_function *row = libc_find(name);

	return row != NULL ? row->effects : LIBC_OPAQUE;
}
