#include "input/source_text.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/message.h"
#include "base/text.h"
#include "input/source_paths.h"

#define MAX_SOURCE_BYTES (64 << 20)
#define MAX_WARNINGS 5
#define TAB_STOP 8
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The files that have been asked for, by path. One that is missing is NULL. */
static GHashTable *sources;

/* A copy of a position in each file found since the last warning, by path. */
static GTree *shown;

/* A trace can name any path, a device or a pipe among them. */
static char *
read_text(const char *path, struct source *source)
{
	struct stat file;
	char *bytes, *text;
	size_t size;

	if (stat(path, &file) == -1 || !S_ISREG(file.st_mode) ||
	    file.st_size == 0 || file.st_size > MAX_SOURCE_BYTES ||
	    !g_file_get_contents(path, &bytes, &size, NULL))
		return NULL;
	source->modified = file.st_mtime;
	source->checksum =
	    g_compute_checksum_for_data(G_CHECKSUM_MD5, (guchar *)bytes, size);
	text = g_utf8_make_valid(bytes, (gssize)size);
	g_free(bytes);
	return text;
}

/* Returns the line itself if it needs no change. */
static char *
clean_line(char *line)
{
	size_t column = 0, simple = 0;
	GString *clean;

	while (g_ascii_isprint(line[simple]))
		simple++;
	if (line[simple] == '\0')
		return line;
	clean = g_string_new(NULL);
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

/* The lines point into `text`. */
static void
split_lines(struct source *source, char *text)
{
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
	source->line_count = lines->len;
	source->lines = (char **)g_ptr_array_free(lines, false);
}

static struct source *
source_new(const struct mt_position *position)
{
	struct source source = {0};

	/* If the tree has moved, the user may be standing at its new root. */
	if ((source.text = read_text(position_path(position), &source)) ==
		NULL &&
	    (source.text = read_text(position->file, &source)) == NULL)
		return NULL;
	split_lines(&source, source.text);
	return g_memdup2(&source, sizeof(source));
}

static int
compare_paths(const void *a, const void *b, void *unused)
{
	(void)unused;
	return strcmp(a, b);
}

static void
note_shown(const char *path, const struct mt_position *at)
{
	struct mt_position copy = {0};

	if (g_tree_lookup(shown, path) != NULL)
		return;
	copy.file = g_intern_string(at->file);
	copy.directory = g_intern_string(at->directory);
	copy.checksum = g_intern_string(at->checksum);
	g_tree_insert(shown, (void *)path, g_memdup2(&copy, sizeof(copy)));
}

static const struct source *
load_source(const struct mt_position *position)
{
	const char *path = position_path(position);
	void *source = NULL;

	if (sources == NULL) {
		sources = g_hash_table_new(NULL, NULL);
		shown = g_tree_new_full(compare_paths, NULL, NULL, g_free);
	}
	if (!g_hash_table_lookup_extended(sources, path, NULL, &source)) {
		source = source_new(position);
		g_hash_table_insert(sources, (void *)path, source);
	}
	return source;
}

const struct source *
source_of(const struct mt_position *position)
{
	const struct source *source = load_source(position);

	if (source != NULL)
		note_shown(position_path(position), position);
	return source;
}

void
source_warn_of_loss(const struct mt_position *position)
{
	notice("warning: cannot read %s, which the trace places at %s; if it "
	       "is elsewhere, give --source-map=FROM=TO",
	    position->file, position_path(position));
}

static bool
has_checksum(const struct mt_position *at)
{
	return at->checksum != NULL && *at->checksum != '\0';
}

const struct source *
source_if_unchanged(const struct mt_position *position)
{
	const struct source *source =
	    has_checksum(position) ? load_source(position) : NULL;

	return source != NULL &&
		strcmp(position->checksum, source->checksum) == 0 ?
	    source :
	    NULL;
}

bool
source_has_changed(
    const struct mt_position *position, const struct mt_program *program)
{
	const struct source *source = source_of(position);
	struct stat trace;

	if (source == NULL)
		return false;
	if (has_checksum(position))
		return strcmp(position->checksum, source->checksum) != 0;
	return stat(program->processes[0]->path, &trace) == 0 &&
	    source->modified > trace.st_mtime;
}

void
source_warn_of_changes(const struct mt_program *program)
{
	size_t changed = 0;

	if (shown == NULL)
		return;
	for (GTreeNode *node = g_tree_node_first(shown); node != NULL;
	    node = g_tree_node_next(node)) {
		const struct mt_position *at = g_tree_node_value(node);

		if (source_has_changed(at, program) && changed++ < MAX_WARNINGS)
			notice("warning: %s %s, so its lines may have moved; "
			       "rebuild and run again",
			    at->file,
			    has_checksum(at) ?
				"has changed since it was compiled" :
				"is newer than the trace and may have changed");
	}
	if (changed > MAX_WARNINGS)
		notice("warning: %zu more source files have changed",
		    changed - MAX_WARNINGS);
	g_tree_remove_all(shown);
}

const char *
source_trimmed_line(const struct source *source, unsigned number)
{
	const char *line = number != 0 && number <= source->line_count ?
	    source->lines[number - 1] :
	    "";

	return line + strspn(line, " ");
}

const char *
source_line(const struct mt_position *position)
{
	const struct source *source = source_of(position);

	return source != NULL ? source_trimmed_line(source, position->line) :
				"";
}
