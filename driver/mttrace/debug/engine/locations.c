#include "debug/engine/locations.h"

#include <stdlib.h>
#include <string.h>

#include "debug/symbols/error.h"
#include "debug/timeline/sorted.h"
#include "input/source_paths.h"
#include "names.h"

/* Either member may be NULL. */
struct file_pattern {
	const char *path; /* As from position_path(). */
	const char *glob;
};

static bool
is_in_file(const struct mt_position *position, struct file_pattern file)
{
	if (file.path != NULL &&
	    strcmp(position_path(position), file.path) == 0)
		return true;
	if (file.glob == NULL)
		return file.path == NULL;
	return file_matches(file.glob, position->directory, position->file) ||
	    file_matches(file.glob, "", position_path(position));
}

static bool
has_flag(const struct debugger *debugger, uint32_t site, enum site_state flag)
{
	return debugger_site(debugger, site)->event_kind == MT_STATEMENT &&
	    (debugger->symbols->sites[site].state & flag) != 0;
}

/* Sets `*has_file` if the file has any code, even before the line. */
static GArray *
find_line(const struct debugger *debugger, struct file_pattern file,
    unsigned line, bool *has_file)
{
	g_autoptr(GArray) sites = g_array_new(false, false, sizeof(uint32_t));
	const char *last_file = NULL;
	unsigned best = UINT_MAX;
	bool matches = false;

	for (uint32_t site = 0; site < debugger->session->program->site_count;
	    site++) {
		const struct mt_position *position =
		    debugger_site(debugger, site)->position;

		if (!has_flag(debugger, site, STATEMENT_BREAKS))
			continue;
		if (position->file != last_file)
			matches = is_in_file(position, file);
		last_file = position->file;
		*has_file |= matches;
		if (!matches || position->line < line || position->line > best)
			continue;
		if (position->line < best)
			g_array_set_size(sites, 0);
		best = position->line;
		g_array_append_val(sites, site);
	}
	return sites->len != 0 ? g_steal_pointer(&sites) : NULL;
}

static GArray *
fail_for_line(bool has_file, const char *file, unsigned line, GError **error)
{
	if (has_file)
		debug_set_error(
		    error, "No line %u in file \"%s\".", line, file);
	else
		debug_set_error(error,
		    "No source file named %s was built with --mt-trace=+state.",
		    file);
	return NULL;
}

GArray *
location_in_file(const struct debugger *debugger, const char *path,
    unsigned line, GError **error)
{
	g_autofree char *real = realpath(path, NULL);
	bool has_file = false;
	GArray *sites = find_line(debugger,
	    (struct file_pattern){real != NULL ? real : path, NULL}, line,
	    &has_file);

	for (const char *tail = path; !has_file && tail != NULL;
	    tail = strchr(tail, '/')) {
		tail += strspn(tail, "/");
		sites = find_line(debugger, (struct file_pattern){NULL, tail},
		    line, &has_file);
	}
	return sites != NULL ? sites :
			       fail_for_line(has_file, path, line, error);
}

/* "area" names Shape::area, and "min" names std::min<int>. */
static bool
names_function(const char *wanted, const char *name)
{
	size_t length = strlen(wanted);

	for (const char *at = name; (at = strstr(at, wanted)) != NULL; at++)
		if ((at == name || at[-1] == ':') &&
		    (at[length] == '\0' ||
			(at[length] == '<' && g_str_has_suffix(at, ">") &&
			    strstr(at, ">::") == NULL)))
			return true;
	return false;
}

static GArray *
find_function(const struct debugger *debugger, struct file_pattern file,
    const char *name, GError **error)
{
	g_autoptr(GArray) sites = g_array_new(false, false, sizeof(uint32_t));

	for (uint32_t site = 0; site < debugger->session->program->site_count;
	    site++) {
		const struct mt_position *position =
		    debugger_site(debugger, site)->position;

		if (!has_flag(debugger, site, STATEMENT_BEGINS))
			continue;
		const struct declaration *function =
		    scope_function(debugger->symbols->sites[site].declaration);

		if (((function != NULL &&
			 names_function(name, function->name)) ||
			function_matches(
			    name, position->symbol, position->function)) &&
		    is_in_file(position, file))
			g_array_append_val(sites, site);
	}
	if (sites->len != 0)
		return g_steal_pointer(&sites);
	debug_set_error(error,
	    "Function \"%s\" not defined in code built with --mt-trace=+state.",
	    name);
	return NULL;
}

/* The colon after a file's name, or NULL. Two together are in a function's. */
static const char *
find_colon(const char *text)
{
	for (const char *at = text; (at = strchr(at, ':')) != NULL; at += 2)
		if (at[1] != ':')
			return at;
	return NULL;
}

GArray *
location_find(const struct debugger *debugger, const char *text, GError **error)
{
	const struct mt_position *here = debugger_frame(debugger)->position;
	const char *colon = find_colon(text),
		   *rest = colon != NULL ? colon + 1 : text;
	g_autofree char *glob =
	    colon != NULL ? g_strndup(text, colon - text) : NULL;
	struct file_pattern file = {NULL, glob};
	bool has_file = false;
	char *end;
	long line = strtol(rest, &end, 10);

	if (*end != '\0')
		return find_function(debugger, file, rest, error);
	if (glob == NULL && here == NULL) {
		debug_set_error(
		    error, "This frame has no source file; give FILE:LINE.");
		return NULL;
	}
	if (glob == NULL && !g_ascii_isdigit(*rest))
		line = CLAMP(line, -INT_MAX, INT_MAX) + here->line;
	if (glob == NULL)
		file.path = position_path(here);
	line = CLAMP(line, 1, INT_MAX);
	GArray *sites = find_line(debugger, file, line, &has_file);

	return sites != NULL ?
	    sites :
	    fail_for_line(has_file, glob != NULL ? glob : position_file(here),
		line, error);
}

bool
location_has(const GArray *sites, uint32_t site)
{
	return sorted_has((const uint32_t *)sites->data, sites->len, site);
}
