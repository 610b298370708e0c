#include "input/traces/trace_files.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>

#include "base/message.h"

bool
is_trace_name(const char *path)
{
	return g_str_has_suffix(path, ".mtt");
}

GPtrArray *
traces_in(const char *directory)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	struct dirent **entries;
	int count = scandir(directory, &entries, NULL, versionsort);

	if (count == -1)
		fail("%s: %s", directory, strerror(errno));
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		g_autofree char *path = strcmp(directory, ".") == 0 ?
		    g_strdup(name) :
		    g_build_filename(directory, name, NULL);

		if (is_trace_name(name) &&
		    g_file_test(path, G_FILE_TEST_IS_REGULAR))
			g_ptr_array_add(paths, g_steal_pointer(&path));
		free(entries[i]);
	}
	free(entries);
	return paths;
}

struct newest {
	char *path; /* NULL if there is none. */
	struct timespec time;
};

/* Returns whether the file is now the newest. */
static bool
consider(struct newest *newest, const char *path)
{
	struct stat file;

	if (stat(path, &file) != 0 ||
	    timespeccmp(&file.st_mtim, &newest->time, <))
		return false;
	g_free(newest->path);
	*newest = (struct newest){g_strdup(path), file.st_mtim};
	return true;
}

/* Only a directory that has changed since can have gained a newer trace. */
static bool
may_have_newer(const char *name, const struct newest *newest)
{
	struct stat directory;

	return *name != '.' && stat(name, &directory) == 0 &&
	    S_ISDIR(directory.st_mode) &&
	    timespeccmp(&directory.st_mtim, &newest->time, >=);
}

/*
 * The directory here that has the newest trace of all, as `mttrace record`
 * leaves it, or NULL. One that cannot be read is passed over.
 */
static char *
directory_with_newer(struct timespec time)
{
	g_autoptr(GDir) here = g_dir_open(".", 0, NULL);
	struct newest newest = {.time = time};
	const char *name, *file;
	char *found = NULL;

	while (here != NULL && (name = g_dir_read_name(here)) != NULL) {
		g_autoptr(GDir) inner = may_have_newer(name, &newest) ?
		    g_dir_open(name, 0, NULL) :
		    NULL;

		while (
		    inner != NULL && (file = g_dir_read_name(inner)) != NULL) {
			g_autofree char *path =
			    g_build_filename(name, file, NULL);

			if (is_trace_name(file) && consider(&newest, path)) {
				g_free(found);
				found = g_strdup(name);
			}
		}
	}
	g_free(newest.path);
	return found;
}

char *
newest_trace(void)
{
	g_autoptr(GPtrArray) paths = traces_in(".");
	g_autofree char *directory = NULL;
	struct newest newest = {0};

	for (size_t i = 0; i < paths->len; i++)
		consider(&newest, paths->pdata[i]);
	directory = directory_with_newer(newest.time);
	if (newest.path == NULL && directory != NULL)
		fail(
		    "no trace (*.mtt) here, but there is in %s/; name that directory to read it",
		    directory);
	if (newest.path == NULL)
		fail("no trace (*.mtt) here; build a program with mtcc and run "
		     "it, or see 'mttrace --help'");
	if (paths->len == 1)
		notice("reading %s", newest.path);
	else
		notice(
		    "reading %s, the newest of %u traces here; name '.' to read them all",
		    newest.path, paths->len);
	if (directory != NULL)
		notice(
		    "there is a newer trace in %s/; name that directory to read it",
		    directory);
	return newest.path;
}
