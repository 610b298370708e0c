#include "base/short_path.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static GMutex lock;
static GHashTable *tidy_paths; /* By the path that was given. */
static GHashTable *owners; /* By ending: the only path that has it, or NULL. */
static char *here;

/* Returns the ending that is one component longer, or NULL after the whole. */
static const char *
longer_ending(const char *path, const char *ending)
{
	const char *slash;

	if (ending == path)
		return NULL;
	slash = memrchr(path, '/', ending - 1 - path);
	return slash != NULL && slash != path ? slash + 1 : path;
}

static const char *
shortest_ending(const char *path)
{
	return longer_ending(path, path + strlen(path) + 1);
}

/*
 * Clang's paths to the C++ library's headers are full of "..", and those to
 * headers beside the source begin with "./". The caller frees the result.
 */
static char *
tidy(const char *path)
{
	if (*path == '/')
		return g_canonicalize_filename(path, NULL);
	while (g_str_has_prefix(path, "./"))
		path += 1 + strspn(path + 1, "/");
	return g_strdup(path);
}

static const char *
note(const char *given)
{
	g_autofree char *direct = NULL;
	const char *path;

	if (tidy_paths == NULL) {
		tidy_paths = g_hash_table_new(g_str_hash, g_str_equal);
		owners = g_hash_table_new(g_str_hash, g_str_equal);
		here = realpath(".", NULL);
	}
	if ((path = g_hash_table_lookup(tidy_paths, given)) != NULL)
		return path;
	direct = tidy(given);
	path = g_intern_string(direct);
	g_hash_table_insert(tidy_paths, g_strdup(given), (void *)path);
	for (const char *ending = shortest_ending(path); ending != NULL;
	    ending = longer_ending(path, ending)) {
		bool is_own = !g_hash_table_contains(owners, ending) ||
		    g_hash_table_lookup(owners, ending) == path;

		g_hash_table_insert(
		    owners, (void *)ending, is_own ? (void *)path : NULL);
	}
	return path;
}

void
short_path_note(const char *path)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

	note(path);
}

const char *
short_path(const char *given)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	const char *path = note(given), *ending = shortest_ending(path);

	if (*path != '/')
		return path;
	if (here != NULL && g_str_has_prefix(path, here) &&
	    path[strlen(here)] == '/')
		return path + strlen(here) + 1;
	while (ending != path && g_hash_table_lookup(owners, ending) != path)
		ending = longer_ending(path, ending);
	return ending;
}
