#include "output/event_detail.h"

#include <string.h>

#include "base/short_name.h"
#include "base/text.h"
#include "input/source_paths.h"
#include "input/source_text.h"
#include "state/extent.h"

#define MAX_CALLS 32
#define MAX_CALLERS 2 /* In a column of a table for people. */

static const struct column snapshot_columns[] = {
    {"kind", NULL, COLUMN_TEXT},
    {"pid", NULL, COLUMN_NUMBER},
    {"thread", NULL, COLUMN_NUMBER},
    {"function", NULL, COLUMN_TEXT},
    {"", NULL, COLUMN_PLACE},
    {"address", NULL, COLUMN_ADDRESS},
    {"size", NULL, COLUMN_NUMBER},
    {"value", NULL, COLUMN_TEXT},
    {"object", NULL, COLUMN_TEXT},
    {"offset", NULL, COLUMN_NUMBER},
    {"field", NULL, COLUMN_TEXT},
    {"detail", NULL, COLUMN_TEXT},
    {"stack", NULL, COLUMN_TEXT},
    {"event", NULL, COLUMN_TEXT},
};

static bool
has_extent(const struct mt_event *event)
{
	return is_access(event) || event->kind == MT_ALLOC ||
	    event->kind == MT_FREE;
}

void
text_byte_count(GString *out, uint64_t bytes)
{
	text_count(out, bytes);
	g_string_append(out, bytes == 1 ? " byte" : " bytes");
}

void
text_function_at(GString *out, const struct mt_position *at)
{
	name_function(
	    out, *at->function != '\0' ? at->function : "?", MAX_NAME_WIDTH);
	g_string_append(out, " (");
	text_place(out, at);
	g_string_append_c(out, ')');
}

/* The field of an element of an array of locks is its whole name: "forks[2]".
 */
static bool
names_an_element(const struct snapshot *at)
{
	size_t length = strlen(at->object);

	return g_str_has_prefix(at->field, at->object) &&
	    at->field[length] == '[' && g_ascii_isdigit(at->field[length + 1]);
}

/* The field if it is known, then `between`, then the object and the offset. */
static void
append_data(GString *out, const struct snapshot *at, const char *between)
{
	if (at->field != NULL && strcmp(at->field, at->object) != 0) {
		text_plain(out, at->field);
		if (names_an_element(at))
			return;
		g_string_append(out, between);
	}
	text_plain(out, at->object);
	if (at->offset != 0) {
		g_string_append(out, " + ");
		text_decimal(out, at->offset);
	}
}

static void
append_extent(GString *out, const struct snapshot *at)
{
	if (at->event.size != 0 || at->event.kind != MT_FREE) {
		text_byte_count(out, at->event.size);
		g_string_append(out, " at ");
	}
	text_hex(out, at->event.address);
	if (at->object != NULL && is_access(&at->event)) {
		append_data(g_string_append(out, " ("), at, ", ");
		g_string_append_c(out, ')');
	}
}

/* Describes an event that has no address and size. */
static void
append_detail(GString *out, const struct snapshot *at)
{
	const struct mt_site *site = snapshot_site(at);

	if (at->event.kind == MT_BRANCH) {
		text_plain(out, site->edge->label);
		g_string_append(out, *site->edge->label ? " to " : "to ");
		text_place(out, site->edge->to->position);
	} else if (at->event.kind == MT_ENTER) {
		text_plain(out, site->position->function);
	} else if (at->event.kind == MT_LEAVE) {
		g_string_append(out, mt_how_name(at->event.code));
	} else if (at->event.kind == MT_OP) {
		text_plain(out, site->text);
	} else if (at->event.kind == MT_SELECT) {
		text_hex(out, at->event.address);
	} else if (at->event.kind == MT_SIGNAL) {
		g_string_append(out, strsignal(at->event.code));
	} else if (at->event.kind == MT_SYNC) {
		g_string_append(out, mt_sync_name(at->event.code));
		g_string_append_c(out, ' ');
		text_lock(out, at);
	} else if (at->event.kind == MT_GAP) {
		g_string_append(out, mt_why_name(at->event.code));
	}
}

void
text_snapshot(GString *out, const struct snapshot *at)
{
	struct mt_value value;

	g_string_append_printf(out, "%s ", mt_kind_name(at->event.kind));
	(has_extent(&at->event) ? append_extent : append_detail)(out, at);
	if (snapshot_value(at, &value)) {
		g_string_append(
		    out, at->event.kind == MT_ENTER ? " with " : " = ");
		text_value(out, &value);
	}
	if (at->program->process_count > 1)
		g_string_append_printf(out, ", pid %u", at->process->pid);
	g_string_append_printf(out, ", thread %u", at->thread);
}

void
text_call_stack(GString *out, const struct snapshot *at)
{
	g_autoptr(GPtrArray) calls = context_innermost_positions(
	    at->program, at->path, at->event.site, MAX_CALLS + 1);

	for (size_t i = 0; i < MIN(calls->len, MAX_CALLS); i++) {
		const char *source = source_line(calls->pdata[i]);

		g_string_append(out, i == 0 ? "      at " : "      by ");
		text_function_at(out, calls->pdata[i]);
		if (i == 0 && *source != '\0') {
			g_string_append(out, ":  ");
			text_plain(out, source);
		}
		g_string_append_c(out, '\n');
	}
	if (calls->len > MAX_CALLS) {
		g_string_append(out, "      and more calls: the stack has ");
		text_count(out, at->depth);
		g_string_append(out, " frames\n");
	}
}

struct table *
snapshot_table_new(const struct column *columns, size_t count)
{
	g_autoptr(GArray) all = g_array_new(false, false, sizeof(*columns));

	g_array_append_vals(all, columns, count);
	g_array_append_vals(
	    all, snapshot_columns, G_N_ELEMENTS(snapshot_columns));
	return table_new((const void *)all->data, all->len);
}

static void
append_value(GString *out, const struct snapshot *at)
{
	struct mt_value value;

	if (snapshot_value(at, &value))
		text_value_hex(out, &value);
}

void
text_calls(GString *out, const struct snapshot *at)
{
	g_autoptr(GPtrArray) calls = context_innermost_positions(
	    at->program, at->path, at->event.site, MAX_CALLS + 1);

	for (size_t i = 0; i < MIN(calls->len, MAX_CALLS); i++) {
		g_string_append(out, i == 0 ? "" : " < ");
		text_function_at(out, calls->pdata[i]);
	}
	g_string_append(out, calls->len > MAX_CALLS ? " < ..." : "");
}

void
text_own_callers(GString *out, const struct snapshot *at)
{
	g_autoptr(GPtrArray) calls = context_innermost_positions(
	    at->program, at->path, at->event.site, MAX_CALLS);
	unsigned own = 0;

	for (size_t i = 0; i < calls->len && own <= MAX_CALLERS; i++) {
		if (position_is_library(calls->pdata[i]) || own++ == 0)
			continue;
		g_string_append(out, own == 2 ? "" : " < ");
		text_function_at(out, calls->pdata[i]);
	}
}

void
text_lock(GString *out, const struct snapshot *at)
{
	if (at->object != NULL)
		append_data(out, at, " in ");
	else
		text_hex(out, at->event.address);
}

void
text_event_name(GString *out, const struct snapshot *at)
{
	char name[MT_NAME_SIZE];

	if (at->id != 0)
		g_string_append(out, mt_event_name(at->process, at->id, name));
}

void
table_phrase(struct table *table,
    void (*append)(GString *, const struct snapshot *),
    const struct snapshot *at)
{
	g_autoptr(GString) text = g_string_new(NULL);

	append(text, at);
	table_text(table, text->len != 0 ? text->str : NULL);
}

void
table_snapshot(struct table *table, const struct snapshot *at)
{
	const struct mt_event *event = &at->event;

	if (at->process == NULL) {
		for (size_t i = 0; i < G_N_ELEMENTS(snapshot_columns); i++)
			table_blank(table);
		return;
	}
	table_text(table, mt_kind_name(event->kind));
	table_number(table, at->process->pid);
	table_number(table, at->thread);
	table_text(table, snapshot_site(at)->position->function);
	table_place(table, snapshot_site(at)->position);
	table_number_if(table,
	    has_extent(event) || event->flags & MT_HAS_ADDRESS, event->address);
	table_number_if(table, has_extent(event), event->size);
	table_phrase(table, append_value, at);
	table_text(table, at->object);
	table_number_if(table, at->object != NULL, at->offset);
	table_text(table, at->field);
	table_phrase(table, append_detail, at);
	table_phrase(table, text_calls, at);
	table_phrase(table, text_event_name, at);
}
