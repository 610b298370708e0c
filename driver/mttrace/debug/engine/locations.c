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

	for (const char *at = name;
	    length != 0 && (at = strstr(at, wanted)) != NULL; at++)
		if ((at == name || at[-1] == ':') &&
		    (at[length] == '\0' ||
			(at[length] == '<' && g_str_has_suffix(at, ">") &&
			    strstr(at, ">::") == NULL)))
			return true;
	return false;
}

static const char *
function_name(const struct debugger *debugger, uint32_t site)
{
	const struct declaration *function =
	    scope_function(debugger->symbols->sites[site].declaration);

	return function != NULL ? function->name : "";
}

static bool
is_in_function(const struct debugger *debugger, uint32_t site, const char *name)
{
	const struct mt_position *position =
	    debugger_site(debugger, site)->position;

	return names_function(name, function_name(debugger, site)) ||
	    function_matches(name, position->symbol, position->function);
}

static bool
calls_any(const struct mt_site *site, const char *const *globs)
{
	for (; site->event_kind == MT_CALL && *globs != NULL; globs++)
		if (*site->name != '\0' &&
		    function_matches(*globs, site->name,
			*site->text != '\0' ? site->text : site->name))
			return true;
	return false;
}

/* Every block of code that has a line begins with a statement. */
GArray *
location_of_calls(const struct debugger *debugger, const char *const *globs)
{
	g_autoptr(GArray) sites = g_array_new(false, false, sizeof(uint32_t));
	uint32_t statement = 0;

	for (uint32_t i = 1; i < debugger->session->program->site_count; i++) {
		const struct mt_site *site = debugger_site(debugger, i);

		if (site->event_kind == MT_STATEMENT) {
			statement = i;
		} else if (debugger_site(debugger, statement)->owner ==
			site->owner &&
		    calls_any(site, globs)) {
			g_array_append_val(sites, statement);
			statement = 0;
		}
	}
	return sites->len != 0 ? g_steal_pointer(&sites) : NULL;
}

static GArray *
find_function(const struct debugger *debugger, struct file_pattern file,
    const char *name, GError **error)
{
	g_autoptr(GArray) sites = g_array_new(false, false, sizeof(uint32_t));

	for (uint32_t site = 0; site < debugger->session->program->site_count;
	    site++)
		if (has_flag(debugger, site, STATEMENT_BEGINS) &&
		    is_in_function(debugger, site, name) &&
		    is_in_file(debugger_site(debugger, site)->position, file))
			g_array_append_val(sites, site);
	if (sites->len != 0)
		return g_steal_pointer(&sites);
	GArray *calls = file.glob == NULL ?
	    location_of_calls(debugger, (const char *[]){name, NULL}) :
	    NULL;

	if (calls == NULL)
		debug_set_error(error,
		    "Function \"%s\" not defined or called in code built with --mt-trace=+state.",
		    name);
	return calls;
}

static bool
is_to_be_skipped(const struct debugger *debugger, uint32_t site,
    enum skip_kind kind, const char *text, const GRegex *regex)
{
	if (kind == SKIP_REGEX)
		return g_regex_match(
		    regex, function_name(debugger, site), 0, NULL);
	return kind == SKIP_FUNCTION ?
	    is_in_function(debugger, site, text) :
	    is_in_file(debugger_site(debugger, site)->position,
		(struct file_pattern){NULL, text});
}

bool
location_skip(struct debugger *debugger, enum skip_kind kind, const char *text,
    GError **error)
{
	size_t count = debugger->session->program->site_count;
	g_autoptr(GRegex) regex = NULL;
	bool has_match = false;

	if (kind == SKIP_REGEX &&
	    (regex = g_regex_new(text, G_REGEX_RAW, 0, error)) == NULL)
		return false;
	if (debugger->is_skipped == NULL)
		debugger->is_skipped = g_new0(bool, count);
	for (uint32_t site = 0; site < count; site++)
		if (debugger_site(debugger, site)->event_kind == MT_STATEMENT &&
		    is_to_be_skipped(debugger, site, kind, text, regex))
			debugger->is_skipped[site] = has_match = true;
	return has_match ||
	    debug_fail(error,
		"No code built with --mt-trace=+state matches \"%s\".", text);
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
