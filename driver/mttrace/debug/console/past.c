/* The commands that only a trace of the whole run makes possible. */
#include <stdlib.h>
#include <string.h>

#include "base/short_name.h"
#include "base/text.h"
#include "debug/console/commands.h"
#include "debug/console/findings.h"
#include "debug/console/reports.h"
#include "debug/engine/listings.h"
#include "debug/engine/why.h"
#include "input/source_paths.h"
#include "input/source_text.h"

#define CAUSES_SHOWN 25
#define CAUSES_MAX 2000

/* For an event in a library's header, adds the user's nearest line. */
static void
write_own_line(
    GString *out, struct debugger *debugger, const struct occurrence *event)
{
	g_autoptr(GArray) frames =
	    g_array_new(false, false, sizeof(struct source_frame));

	frames_append(
	    frames, debugger->timeline, (struct instant){event->time, false});
	for (unsigned i = 0; i < frames->len; i++) {
		if (!position_is_library(frame_in(frames, i)->position)) {
			text_place(g_string_append(out, " via "),
			    frame_in(frames, i)->position);
			return;
		}
	}
}

/* Writes "in f at a.c:7 [1:2:30c4]". */
static void
write_event(GString *out, struct debugger *debugger,
    const struct occurrence *event, uint32_t site)
{
	const struct mt_position *position =
	    debugger_site(debugger, site)->position;
	const struct declaration *function =
	    scope_function(debugger->symbols->sites[site].declaration);
	char name[MT_NAME_SIZE];

	name_function(g_string_append(out, "in "),
	    function != NULL ? function->name : position->function,
	    MAX_NAME_WIDTH);
	text_place(g_string_append(out, " at "), position);
	if (position_is_library(position))
		write_own_line(out, debugger, event);
	if (debugger->process->threads > 1)
		g_string_append_printf(out, ", thread %u", event->frame.thread);
	g_string_append_printf(
	    out, " [%s]", debugger_event_name(debugger, event, name));
}

/* An intrinsic such as llvm.memcpy.p0.p0.i64 is known by its middle. */
static void
write_callee(GString *out, const char *callee)
{
	g_autoptr(GString) name = g_string_new(NULL);

	if (g_str_has_prefix(callee, "llvm."))
		g_string_append_len(
		    name, callee + 5, (gssize)strcspn(callee + 5, "."));
	else
		name_block(name, callee);
	if (name->len != 0)
		name_function(
		    g_string_append(out, " by "), name->str, MAX_NAME_WIDTH);
}

static void
write_origin(GString *out, const struct cause *cause)
{
	static const char *const phrases[] = {[ORIGIN_STORED] = "stored",
	    [ORIGIN_COPIED] = "copied",
	    [ORIGIN_LIBRARY] = "written",
	    [ORIGIN_UNTRACED] = "changed in untraced code",
	    [ORIGIN_COMPUTED] = "computed in optimised code",
	    [ORIGIN_ALLOCATED] = "not written since it was allocated",
	    [ORIGIN_UNWRITTEN] = "not written since it came into being",
	    [ORIGIN_FIRST_CONTENTS] = "as the program began with it",
	    [ORIGIN_UNKNOWN] = "written before the trace, or by untraced code",
	    [ORIGIN_PASSED] = "passed as an argument",
	    [ORIGIN_RETURNED] = "returned",
	    [ORIGIN_RETURNED_UNTRACED] = "returned from untraced code"};

	g_string_append_printf(out, ", %s%s%s",
	    cause->is_uncertain ? "last seen " : "",
	    cause->writer.is_partial ? "in part " : "",
	    phrases[cause->writer.origin]);
	write_callee(out, cause->writer.callee);
}

static bool
repeats_sibling(const struct cause *parent, unsigned n)
{
	const struct cause *const *causes =
	    (const struct cause *const *)parent->causes->pdata;

	for (unsigned i = 0; i < n; i++)
		if (causes[i]->writer.event.time ==
			causes[n]->writer.event.time &&
		    strcmp(causes[i]->subject, causes[n]->subject) == 0)
			return true;
	return false;
}

static void
write_cause(const struct call *call, const struct cause *cause, int indent)
{
	const struct mt_position *position =
	    debugger_site(call->debugger, cause->site)->position;
	GString *out = call->out;

	g_string_append_printf(out, "%*s%s", indent, "", cause->subject);
	if (cause->value != NULL)
		g_string_append_printf(out, " = %s", cause->value);
	if (cause->is_repeated) {
		g_string_append(out, ", as explained elsewhere\n");
		return;
	}
	write_origin(out, cause);
	if (cause->writer.event.time != 0)
		write_event(g_string_append_c(out, ' '), call->debugger,
		    &cause->writer.event, cause->site);
	g_string_append_c(out, '\n');
	if (cause->writer.event.time != 0 && *source_line(position) != '\0')
		g_string_append_printf(
		    out, "%*s  | %s\n", indent, "", source_line(position));
	for (unsigned i = 0; i < cause->causes->len; i++)
		if (!repeats_sibling(cause, i))
			write_cause(call, cause->causes->pdata[i], indent + 2);
	if (cause->is_cut)
		g_string_append_printf(out, "%*s  ...\n", indent, "");
}

/* Whether any of the trails ends inside libstdc++'s own copy of std::string. */
static bool
ends_in_string_code(const struct cause *cause)
{
	for (unsigned i = 0; i < cause->causes->len; i++)
		if (ends_in_string_code(cause->causes->pdata[i]))
			return true;
	return cause->writer.origin == ORIGIN_UNTRACED &&
	    strstr(cause->writer.callee, "St7__cxx1112basic_string") != NULL;
}

static bool
run_why(const struct call *call)
{
	guint64 limit = CAUSES_SHOWN;

	if (*call->format != '\0' &&
	    !g_ascii_string_to_unsigned(
		call->format, 10, 1, CAUSES_MAX, &limit, NULL))
		return debug_fail(call->error,
		    "Give a number from 1 to %d after the slash.", CAUSES_MAX);
	struct cause *cause =
	    why_explain(call->debugger, call->text, limit, call->error);

	if (cause == NULL)
		return false;
	write_cause(call, cause, 0);
	if (ends_in_string_code(cause))
		g_string_append(call->out,
		    "To follow values through std::string, rebuild with -D_GLIBCXX_ASSERTIONS.\n");
	cause_free(cause);
	return true;
}

struct rows {
	const struct call *call;
	uint64_t count;
};

static void
write_row(void *context, const struct occurrence *event, const char *text)
{
	struct rows *rows = context;
	const struct call *call = rows->call;

	g_string_append_printf(
	    call->out, "%s%s", text, *text != '\0' ? "  " : "");
	if (event != NULL)
		write_event(call->out, call->debugger, event, event->step.site);
	else
		g_string_append(call->out, "at the start");
	g_string_append_c(call->out, '\n');
	rows->count++;
	console_offer(call->console);
}

static bool
run_values(const struct call *call)
{
	struct rows rows = {call, 0};

	if (!list_values(
		call->debugger, call->text, write_row, &rows, call->error))
		return false;
	if (rows.count == 0)
		g_string_append(
		    call->out, "The trace has no write that changes it.\n");
	return true;
}

/* Splits at the commas that are in no brackets and no quotes. */
static char **
split_list(const char *text)
{
	GPtrArray *items = g_ptr_array_new();
	const char *start = text;
	int depth = 0;
	char quote = 0;

	for (const char *at = text; *text != '\0'; at++) {
		if (*at == '\0' || (*at == ',' && depth == 0 && quote == 0)) {
			g_ptr_array_add(
			    items, g_strstrip(g_strndup(start, at - start)));
			start = at + 1;
		}
		if (*at == '\0')
			break;
		if (quote == 0)
			depth += (*at == '(') - (*at == ')');
		if (*at == quote || (quote == 0 && (*at == '"' || *at == '\'')))
			quote = quote == 0 ? *at : 0;
	}
	g_ptr_array_add(items, NULL);
	return (char **)g_ptr_array_free(items, false);
}

static bool
run_hits(const struct call *call)
{
	struct hit_query query;
	g_autofree char *head = split_condition(call->text, &query.condition);
	const char *rest = head;
	g_autofree char *location = take_word(&rest);
	g_auto(GStrv) expressions = split_list(rest);
	struct rows rows = {call, 0};

	query.location = g_strchomp(g_strdelimit(location, ",", ' '));
	query.expressions = expressions;
	if (!list_hits(call->debugger, &query, write_row, &rows, call->error))
		return false;
	if (rows.count == 0)
		g_string_append(call->out, "It has no hits.\n");
	return true;
}

static bool
go_to_finding(const struct call *call, const char *text)
{
	struct console *console = call->console;
	const GArray *findings = findings_of(console);
	int64_t number = 1;

	if (!call_number(call, text, &number))
		return false;
	if (number < 1 || number > findings->len)
		return debug_fail(call->error,
		    "There is no such finding; see `info findings`.");
	const struct console_finding *finding =
	    &g_array_index(findings, struct console_finding, number - 1);

	if (finding->process != console->debugger->process &&
	    !console_open_process(console, finding->process, call->error))
		return false;
	g_string_append_printf(call->out, "%s\n", finding->text);
	return debugger_go_to_event(
	    console->debugger, finding->event, call->error);
}

static bool
run_goto(const struct call *call)
{
	struct debugger *debugger = call->debugger;
	struct source_frame before = {.activation.thread = debugger->thread};
	struct stop stop = {.reason = STOP_ARRIVED};
	const char *rest = call->text;
	g_autofree char *word = take_word(&rest);

	if (strcmp(word, "crash") == 0 && !debugger->has_crash)
		return debug_fail(
		    call->error, "No signal killed this process.");
	if (strcmp(word, "start") == 0 || strcmp(word, "begin") == 0)
		stop = debugger_rewind(debugger);
	else if (strcmp(word, "end") == 0 || strcmp(word, "crash") == 0)
		stop = debugger_go_to_end(debugger);
	else if (strcmp(word, "finding") == 0 ?
		!go_to_finding(call, rest) :
		!debugger_go_to_event(debugger, word, call->error))
		return false;
	report_stop(call->console, stop, &before);
	return true;
}

static bool
run_when(const struct call *call)
{
	struct debugger *debugger = call->debugger;
	struct occurrence event =
	    timeline_at(debugger->timeline, debugger->now.time);
	char name[MT_NAME_SIZE];

	g_string_append_printf(call->out, "Just %s event %s.\n",
	    debugger->now.is_after ? "after" : "before",
	    debugger_event_name(debugger, &event, name));
	return true;
}

static bool
run_findings(const struct call *call)
{
	const GArray *findings = findings_of(call->console);

	for (unsigned i = 0; i < findings->len; i++)
		g_string_append_printf(call->out, "%-3u %s\n", i + 1,
		    g_array_index(findings, struct console_finding, i).text);
	if (findings->len == 0)
		g_string_append(
		    call->out, "`mttrace check` finds nothing in this run.\n");
	return true;
}

const struct console_command past_commands[] = {
    {"why", "[/N] EXPRESSION",
	"Show where a value came from, in about N steps.", run_why, 0, false},
    {"values history", "EXPRESSION",
	"List every value that it has in its life.", run_values, 0, false},
    {"hits", "LOCATION [EXPRESSION, ...] [if CONDITION]",
	"List every hit of a location, with values.", run_hits, 0, false},
    {"goto", "EVENT | start | end | crash | finding N",
	"Go straight to a moment.", run_goto, 0, false},
    {"when", "", "Show the name of the present event.", run_when, 0, false},
    {"info-findings", "", "List what `mttrace check` finds.", run_findings, 0,
	false},
    {0}};
