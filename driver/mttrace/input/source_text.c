#include "input/source_text.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/message.h"
#include "base/text.h"
#include "input/site_groups.h"

#define MAX_SOURCE_BYTES (64 << 20)
#define TAB_STOP 8
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A trace can name any path, a device or a pipe among them. */
static char *
read_text(const char *path, time_t *modified)
{
	struct stat file;
	char *bytes, *text;
	size_t size;

	if (stat(path, &file) == -1 || !S_ISREG(file.st_mode) ||
	    file.st_size == 0 || file.st_size > MAX_SOURCE_BYTES ||
	    !g_file_get_contents(path, &bytes, &size, NULL))
		return NULL;
	*modified = file.st_mtime;
	text = g_utf8_make_valid(bytes, (gssize)size);
	g_free(bytes);
	return text;
}

static char *
clean_line(char *line)
{
	GString *clean = g_string_new(NULL);
	size_t column = 0;

	for (char *piece; (piece = strsep(&line, "\t")) != NULL;) {
		size_t start = clean->len;

		text_plain(clean, piece);
		if (line != NULL) {
			column += text_width(clean->str + start);
			text_spaces(clean, TAB_STOP - column % TAB_STOP);
			column = 0;
		}
	}
	return g_string_free(clean, false);
}

static struct source *
source_new(char *text, time_t modified)
{
	struct source *source = g_new(struct source, 1);
	GPtrArray *lines = g_ptr_array_new();

	if (g_str_has_prefix(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	while (*text != '\0') {
		char *line = text, *end = text + strcspn(text, "\r\n");

		text =
		    end + (end[0] != '\0') + (end[0] == '\r' && end[1] == '\n');
		*end = '\0';
		g_ptr_array_add(lines, clean_line(g_strchomp(line)));
	}
	source->modified = modified;
	source->line_count = lines->len;
	source->lines = (char **)g_ptr_array_free(lines, false);
	return source;
}

const struct source *
source_of(const struct mt_position *position)
{
	static GHashTable *sources;
	const char *path = position_path(position);
	g_autofree char *text = NULL;
	void *source = NULL;
	time_t modified;

	if (sources == NULL)
		sources = g_hash_table_new(NULL, NULL);
	if (g_hash_table_lookup_extended(sources, path, NULL, &source))
		return source;
	/* A tree that has moved is found from its root. */
	if ((text = read_text(path, &modified)) != NULL ||
	    (text = read_text(position->file, &modified)) != NULL)
		source = source_new(text, modified);
	g_hash_table_insert(sources, (void *)path, source);
	return source;
}

void
source_warn_of_loss(const struct mt_position *position)
{
	notice(
	    "warning: cannot read %s; run mttrace in the directory where it was compiled",
	    position->file);
}

bool
source_is_newer(const struct source *source, const struct mt_program *program)
{
	struct stat trace;

	return stat(program->processes[0]->path, &trace) == 0 &&
	    source->modified > trace.st_mtime;
}

const char *
source_line(const struct mt_position *position)
{
	const struct source *source = source_of(position);
	const char *line;

	if (source == NULL || position->line == 0 ||
	    position->line > source->line_count)
		return "";
	line = source->lines[position->line - 1];
	return line + strspn(line, " ");
}
