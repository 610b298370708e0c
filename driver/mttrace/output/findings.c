#include "output/findings.h"

#include "base/message.h"
#include "base/text.h"
#include "input/source_paths.h"
#include "output/event_detail.h"

static const char *const relation_names[] = {
    [RELATED_ALLOCATION] = "allocation",
    [RELATED_FREE] = "free",
    [RELATED_ACCESS] = "access",
    [RELATED_READ] = "read",
    [RELATED_COPY] = "copy",
    [RELATED_HOLD] = "hold",
    [RELATED_WAIT] = "wait",
    [RELATED_LOCK] = "lock"};

static void
append_member(GString *out, const char *key, const char *text)
{
	g_string_append_printf(out, ",\"%s\":", key);
	if (text != NULL && *text != '\0')
		text_json(out, text);
	else
		text_literal(out, "null");
}

static void
append_phrase(GString *out, const char *key,
    void (*append)(GString *, const struct snapshot *),
    const struct snapshot *at)
{
	g_autoptr(GString) text = g_string_new(NULL);

	append(text, at);
	append_member(out, key, text->str);
}

static void
append_related(GString *out, const struct related *related)
{
	const struct snapshot *at = &related->at;
	const struct mt_position *position = snapshot_own_position(at);

	g_string_append_printf(out,
	    "{\"role\":\"%s\",\"kind\":\"%s\",\"thread\":%u",
	    relation_names[related->relation], mt_kind_name(at->event.kind),
	    at->thread);
	append_member(out, "function", position->function);
	append_member(out, "file", position_file(position));
	g_string_append_printf(
	    out, ",\"line\":%u,\"address\":\"", position->line);
	text_hex(out, at->event.address);
	text_literal(out, "\"");
	append_member(out, "object", at->object);
	append_phrase(out, "event", text_event_name, at);
	append_phrase(out, "stack", text_calls, at);
	text_literal(out, "}");
}

static void
add_row(struct table *table, const struct finding *finding)
{
	const struct snapshot *at = &finding->at;
	g_autoptr(GString) related = g_string_new("[");
	g_autoptr(GString) summary = g_string_new(NULL);
	bool has_size = at->event.kind == MT_LOAD ||
	    at->event.kind == MT_STORE || at->event.kind == MT_ALLOC;

	for (unsigned i = 0; i < finding->related->len; i++) {
		g_string_append(related, i == 0 ? "" : ",");
		append_related(related,
		    &g_array_index(finding->related, struct related, i));
	}
	text_finding(summary, finding);
	table_text(table, problem_names[finding->problem]);
	table_text(table, finding->position->function);
	table_place(table, finding->position);
	table_text(
	    table, finding->object != NULL ? finding->object->name : NULL);
	table_text(table, finding->field);
	table_number(table, finding->count);
	table_phrase(table, text_event_name, at);
	table_phrase(table, text_calls, at);
	table_text(table, g_string_append_c(related, ']')->str);
	table_text(table, summary->str);
	table_text(table, mt_kind_name(at->event.kind));
	table_number(table, at->process->pid);
	table_number(table, at->thread);
	table_number_if(table, at->event.address != 0, at->event.address);
	table_number_if(table, has_size, at->event.size);
	table_number_if(table, finding->problem == PROBLEM_LEAK, finding->size);
}

struct table *
findings_table(const GPtrArray *findings)
{
	static const struct column columns[] = {{"problem", NULL, COLUMN_TEXT},
	    {"function", NULL, COLUMN_TEXT}, {"", NULL, COLUMN_PLACE},
	    {"object", NULL, COLUMN_TEXT}, {"field", NULL, COLUMN_TEXT},
	    {"count", NULL, COLUMN_COUNT}, {"event", NULL, COLUMN_TEXT},
	    {"stack", NULL, COLUMN_TEXT}, {"related", NULL, COLUMN_JSON},
	    {"summary", NULL, COLUMN_TEXT}, {"kind", NULL, COLUMN_TEXT},
	    {"pid", NULL, COLUMN_NUMBER}, {"thread", NULL, COLUMN_NUMBER},
	    {"address", NULL, COLUMN_ADDRESS}, {"size", NULL, COLUMN_NUMBER},
	    {"leaked_bytes", NULL, COLUMN_BYTES}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	for (unsigned i = 0; i < findings->len; i++)
		add_row(table, findings->pdata[i]);
	return table;
}

/* The kinds that each check needs. */
static const unsigned needs[] = {[PROBLEM_DEADLOCK] = MT_TRACE_SYNC,
    [PROBLEM_OVERRUN] =
	MT_TRACE_MEM | MT_TRACE_LIBC | MT_TRACE_ALLOC | MT_TRACE_CALL,
    [PROBLEM_USE_AFTER_FREE] = MT_TRACE_MEM | MT_TRACE_LIBC | MT_TRACE_ALLOC,
    [PROBLEM_BAD_FREE] = MT_TRACE_ALLOC,
    [PROBLEM_RACE] = MT_TRACE_MEM | MT_TRACE_SYNC,
    [PROBLEM_UNINITIALISED] = MT_TRACE_MEM | MT_TRACE_LIBC | MT_TRACE_ALLOC |
	MT_TRACE_CALL | MT_TRACE_BRANCH,
    [PROBLEM_LOCK_ORDER] = MT_TRACE_SYNC,
    [PROBLEM_LEAK] = MT_TRACE_ALLOC};

bool
findings_are_whole(const struct check_result *result, unsigned problems)
{
	for (enum problem problem = 0; problem < PROBLEM_COUNT; problem++)
		if (problems & PROBLEM_BIT(problem) &&
		    needs[problem] & ~result->common_kinds)
			return false;
	return !result->has_gaps &&
	    (result->unsearched == 0 ||
		!(problems & PROBLEM_BIT(PROBLEM_LEAK)));
}

static void
warn_of_kinds(const struct check_result *result, unsigned problems)
{
	g_autoptr(GString) list = g_string_new(NULL);
	unsigned missing = 0;

	for (enum problem problem = 0; problem < PROBLEM_COUNT; problem++) {
		if (!(problems & PROBLEM_BIT(problem)) ||
		    (needs[problem] & ~result->common_kinds) == 0)
			continue;
		missing |= needs[problem] & ~result->common_kinds;
		g_string_append_printf(list, "%s%s", list->len != 0 ? ", " : "",
		    problem_names[problem]);
	}
	if (missing != 0)
		notice(
		    "warning: this trace cannot fully support the checks for %s; rebuild all the code with --mt-trace=+%s",
		    list->str, trace_kind_names(missing));
}

void
findings_warn(const struct check_result *result, unsigned problems)
{
	warn_of_kinds(result, problems);
	if (!result->has_flows && (result->common_kinds & MT_TRACE_MEM) &&
	    !(result->common_kinds & MT_TRACE_SYNC) &&
	    (problems & PROBLEM_BIT(PROBLEM_UNINITIALISED)))
		notice(
		    "warning: the code was built by an older mtcc, so uninitialised values and most overruns of variables were not looked for; rebuild it");
	if (result->unsearched != 0 && (problems & PROBLEM_BIT(PROBLEM_LEAK)))
		notice(
		    "warning: leaks were not looked for, since the program's memory was not searched at exit; run it with MTCC_LEAKS=1T, or use 'mttrace check -- PROGRAM'");
	if (result->has_gaps)
		notice(
		    "warning: the trace is a window or has gaps, and no check looks beyond what was recorded; record the whole run to check it all");
}
