#include "input/source_paths.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "base/short_path.h"

/* One way in which a compiler named a file. Its strings are interned. */
struct spelling {
	const char *file, *directory;
	const char *path; /* NULL until it is needed. */
	bool is_direct;	  /* It reaches `path` through no symbolic link. */
};

struct mapping {
	const char *from, *to;
};

static GMutex lock;
static GSList *mappings;	/* The last one given comes first. */
static GHashTable *spellings;	/* Each is its own key. */
static GHashTable *plainest;	/* A spelling for each path. */
static struct spelling *recent; /* The last one that was looked up. */

static unsigned
spelling_hash(const void *key)
{
	return g_str_hash(((const struct spelling *)key)->file);
}

static int
spelling_equal(const void *first, const void *second)
{
	const struct spelling *a = first, *b = second;

	return strcmp(a->file, b->file) == 0 &&
	    strcmp(a->directory, b->directory) == 0;
}

static struct spelling *
spelling_of(const struct mt_position *at)
{
	struct spelling wanted = {.file = at->file,
	    .directory = at->directory != NULL ? at->directory : ""};

	if (spellings == NULL) {
		spellings = g_hash_table_new(spelling_hash, spelling_equal);
		plainest = g_hash_table_new(NULL, NULL);
	}
	if (recent == NULL || !spelling_equal(recent, &wanted))
		recent = g_hash_table_lookup(spellings, &wanted);
	if (recent == NULL) {
		wanted.file = g_intern_string(at->file);
		wanted.directory = g_intern_string(wanted.directory);
		recent = g_memdup2(&wanted, sizeof(wanted));
		g_hash_table_add(spellings, recent);
		short_path_note(at->file);
	}
	return recent;
}

static const char *
skip_dots(const char *path)
{
	while (path[0] == '.' && (path[1] == '/' || path[1] == '\0'))
		path += 1 + strspn(path + 1, "/");
	return path;
}

void
source_map_add(const char *from, const char *to)
{
	struct mapping mapping = {
	    g_intern_string(skip_dots(from)), g_intern_string(to)};

	mappings =
	    g_slist_prepend(mappings, g_memdup2(&mapping, sizeof(mapping)));
}

void
source_paths_note(const struct mt_program *program)
{
	g_mutex_lock(&lock);
	for (size_t i = 0; i < program->function_count; i++)
		spelling_of(program->functions[i]->position);
	g_mutex_unlock(&lock);
}

/* Lets the kernel follow links and "..". Returns NULL if there is no file. */
static const char *
real_path(const char *path)
{
	g_autofree char *real = realpath(path, NULL);

	return g_intern_string(real);
}

/* Returns what follows `prefix`, or NULL. An empty one starts relative paths.
 */
static const char *
path_under(const char *path, const char *prefix)
{
	size_t length = strlen(prefix);

	if (length == 0)
		return g_path_is_absolute(path) ? NULL : path;
	if (strncmp(path, prefix, length) != 0 ||
	    (prefix[length - 1] != '/' && path[length] != '/' &&
		path[length] != '\0'))
		return NULL;
	return path + length;
}

static const char *
mapped_path(const char *path)
{
	for (const GSList *link = mappings; link != NULL; link = link->next) {
		const struct mapping *mapping = link->data;
		const char *rest = path_under(skip_dots(path), mapping->from);
		g_autofree char *moved = rest == NULL ?
		    NULL :
		    g_build_filename(mapping->to, rest, NULL);
		const char *real = moved == NULL ? NULL : real_path(moved);

		if (real != NULL)
			return real;
	}
	return NULL;
}

static char *
joined_path(const struct spelling *spelling)
{
	return g_build_filename(
	    g_path_is_absolute(spelling->file) ? "" : spelling->directory,
	    spelling->file, NULL);
}

/* Where the trace says that the file is, after --source-map; or NULL. */
static const char *
stated_path(const struct spelling *spelling)
{
	g_autofree char *joined = joined_path(spelling);
	g_autofree char *tidy = g_canonicalize_filename(joined, NULL);
	const char *path = mapped_path(joined);

	if (path == NULL && g_path_is_absolute(joined))
		path = mapped_path(tidy);
	return path != NULL ? path : real_path(joined);
}

/*
 * A generator writes #line paths from its own directory, which is usually that
 * of the file that it made. So a missing file is looked for beside the others
 * that were compiled in the same place, and is taken if just one such exists
 * that the trace does not already know under its own name.
 */
static const char *
path_beside_others(const struct spelling *missing)
{
	g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) known = g_ptr_array_new();
	GHashTableIter others;
	void *key;

	g_hash_table_iter_init(&others, spellings);
	while (g_hash_table_iter_next(&others, &key, NULL)) {
		const struct spelling *other = key;
		const char *path = other->directory == missing->directory ?
		    stated_path(other) :
		    NULL;
		g_autofree char *beside = NULL;
		g_autofree char *directory = NULL;

		if (path == NULL)
			continue;
		g_ptr_array_add(known, (void *)path);
		directory = g_path_get_dirname(path);
		beside = g_build_filename(directory, missing->file, NULL);
		if ((path = real_path(beside)) != NULL)
			g_hash_table_add(found, (void *)path);
	}
	for (size_t i = 0; i < known->len; i++)
		g_hash_table_remove(found, known->pdata[i]);
	g_hash_table_iter_init(&others, found);
	return g_hash_table_size(found) == 1 &&
		g_hash_table_iter_next(&others, &key, NULL) ?
	    key :
	    NULL;
}

/* This is a total order, so the choice does not depend on which came first. */
static bool
is_plainer(const struct spelling *a, const struct spelling *b)
{
	if (a->is_direct != b->is_direct)
		return a->is_direct;
	if (strlen(a->file) != strlen(b->file))
		return strlen(a->file) < strlen(b->file);
	return strcmp(a->file, b->file) < 0;
}

static void
resolve(struct spelling *spelling, bool was_compiled)
{
	g_autofree char *joined = joined_path(spelling);
	g_autofree char *tidy = g_canonicalize_filename(joined, NULL);
	const char *path = stated_path(spelling);
	const struct spelling *rival;

	if (path == NULL && !was_compiled &&
	    !g_path_is_absolute(spelling->file))
		path = path_beside_others(spelling);
	spelling->path = path != NULL ? path : g_intern_string(tidy);
	spelling->is_direct = strcmp(spelling->path, tidy) == 0;
	rival = g_hash_table_lookup(plainest, spelling->path);
	if (rival == NULL || is_plainer(spelling, rival))
		g_hash_table_insert(plainest, (void *)spelling->path, spelling);
}

const char *
position_path(const struct mt_position *at)
{
	struct spelling *spelling;

	if (*at->file == '\0')
		return "";
	g_mutex_lock(&lock);
	spelling = spelling_of(at);
	/* The compiler has a checksum of each file that it read itself. */
	if (spelling->path == NULL)
		resolve(
		    spelling, at->checksum != NULL && *at->checksum != '\0');
	g_mutex_unlock(&lock);
	return spelling->path;
}

const char *
position_file(const struct mt_position *at)
{
	const char *path = position_path(at);
	const struct spelling *spelling;

	if (*path == '\0')
		return "";
	g_mutex_lock(&lock);
	spelling = g_hash_table_lookup(plainest, path);
	g_mutex_unlock(&lock);
	return spelling->file;
}

bool
position_is_library(const struct mt_position *at)
{
	static const char *const roots[] = {
	    "/usr/include/", "/usr/local/include/", "/usr/lib/"};

	for (size_t i = 0; i < G_N_ELEMENTS(roots); i++)
		if (g_str_has_prefix(at->file, roots[i]))
			return true;
	return strstr(at->file, "/include/c++/") != NULL ||
	    strstr(at->file, "/lib/clang/") != NULL;
}
