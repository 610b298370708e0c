#include <string.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/files.h"
#include "base/words.h"
#include "command/database.h"

#define FILE_OPTION "-MJ"
#define DIRECTORY_OPTION "-gen-cdb-fragment-path"

/* Clang ignores -gen-cdb-fragment-path if it is also given -MJ. */
GPtrArray *
database_redirect(struct database *database, const struct options *options)
{
	GPtrArray *command = words_copy(options->expanded);
	unsigned at = words_find_last(command, LIST(FILE_OPTION "*"));

	*database = (struct database){.is_directory = at == 0};
	if (database->is_directory)
		at = words_find_last(command, LIST(DIRECTORY_OPTION));
	bool is_joined = !database->is_directory &&
	    strcmp(word_at(command, at), FILE_OPTION) != 0;

	if (at != 0 && !is_joined)
		at++;
	if (at == 0 || at == command->len)
		return words_copy(options->clang);
	database->path =
	    word_at(command, at) + (is_joined ? strlen(FILE_OPTION) : 0);
	database->private_path = database->is_directory ?
	    cleanup_new_file() :
	    memfile_path(memfile_new());
	command->pdata[at] = g_strconcat(
	    is_joined ? FILE_OPTION : "", database->private_path, NULL);
	return command;
}

static void
copy_entries(const char *from, const char *to)
{
	g_autoptr(GString) text = file_read(from);

	g_string_replace(text, ", \"" DRY_RUN "\"", "", 0);
	if (text->len == 0)
		return;
	file_remove_output(to);
	file_append(to, text->str);
}

static void
move_fragments(const struct database *database)
{
	g_autoptr(GDir) directory = g_dir_open(database->private_path, 0, NULL);
	const char *name;

	if (directory == NULL)
		return;
	g_mkdir_with_parents(database->path, 0770);
	while ((name = g_dir_read_name(directory)) != NULL) {
		char *from =
		    g_build_filename(database->private_path, name, NULL);

		copy_entries(
		    from, g_build_filename(database->path, name, NULL));
		unlink(from);
	}
	rmdir(database->private_path);
}

void
database_finish(const struct database *database)
{
	if (database->path == NULL)
		return;
	if (database->is_directory)
		move_fragments(database);
	else
		copy_entries(database->private_path, database->path);
}

void
database_restore_path(const struct database *database, GString *line)
{
	if (database->path != NULL)
		g_string_replace(
		    line, database->private_path, database->path, 1);
}
