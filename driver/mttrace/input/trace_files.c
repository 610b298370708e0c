#include "input/trace_files.h"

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

char *
newest_trace(void)
{
	g_autoptr(GPtrArray) paths = traces_in(".");
	const char *newest = NULL;
	struct timespec latest = {0};

	for (size_t i = 0; i < paths->len; i++) {
		struct stat file;

		if (stat(paths->pdata[i], &file) == 0 &&
		    (newest == NULL ||
			timespeccmp(&file.st_mtim, &latest, >=))) {
			newest = paths->pdata[i];
			latest = file.st_mtim;
		}
	}
	if (newest == NULL)
		fail("no trace (*.mtt) here; build a program with mtcc and run "
		     "it, or see 'mttrace --help'");
	if (paths->len == 1)
		notice("reading %s", newest);
	else
		notice("reading %s, the newest; left %u older (name '.' to "
		       "read all %u)",
		    newest, paths->len - 1, paths->len);
	return g_strdup(newest);
}
