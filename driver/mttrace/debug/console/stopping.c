/* The commands for breakpoints and watchpoints. */
#include <inttypes.h>
#include <string.h>

#include "debug/console/commands.h"
#include "debug/console/reports.h"
#include "debug/engine/locations.h"

enum change { DELETE, DISABLE, ENABLE };

static const struct mt_position *
position_of(
    const struct debugger *debugger, const struct breakpoint *breakpoint)
{
	return debugger_site(
	    debugger, g_array_index(breakpoint->sites, uint32_t, 0))
	    ->position;
}

/*
 * A breakpoint whose condition is refused is not kept, and uses up no number.
 */
static bool
set_first_condition(
    const struct call *call, struct breakpoint *breakpoint, const char *text)
{
	if (breakpoint_set_condition(
		call->debugger, breakpoint, text, call->error))
		return true;
	breakpoint_delete(call->debugger, breakpoint);
	call->debugger->last_number--;
	return false;
}

static bool
run_break(const struct call *call)
{
	const char *condition;
	g_autofree char *location = split_condition(call->text, &condition);
	GArray *sites = location_find(call->debugger, location, call->error);

	if (sites == NULL)
		return false;
	struct breakpoint *breakpoint =
	    breakpoint_add(call->debugger, location, sites, NULL);

	if (!set_first_condition(call, breakpoint, condition))
		return false;
	breakpoint->is_temporary = call->variant;
	g_string_append_printf(call->out, "%s %u at ",
	    call->variant ? "Temporary breakpoint" : "Breakpoint",
	    breakpoint->number);
	write_position(call->out, position_of(call->debugger, breakpoint));
	if (sites->len > 1)
		g_string_append_printf(
		    call->out, " (%u locations)", sites->len);
	g_string_append(call->out, ".\n");
	return true;
}

static bool
run_catch(const struct call *call)
{
	static const char *const throwers[] = {
	    "__cxa_throw", "__cxa_rethrow", "_ZSt*__throw_*", NULL};
	static const char *const catchers[] = {"__cxa_begin_catch", NULL};
	bool is_throw = strcmp(call->text, "throw") == 0;

	if (!is_throw && strcmp(call->text, "catch") != 0)
		return debug_fail(
		    call->error, "Give `catch throw` or `catch catch`.");
	GArray *sites =
	    location_of_calls(call->debugger, is_throw ? throwers : catchers);

	if (sites == NULL)
		return debug_fail(call->error,
		    "No code built with --mt-trace=+state has a `%s`.",
		    call->text);
	struct breakpoint *breakpoint =
	    breakpoint_add(call->debugger, call->text, sites, NULL);

	breakpoint->is_catchpoint = true;
	g_string_append_printf(
	    call->out, "Catchpoint %u (%s)\n", breakpoint->number, call->text);
	return true;
}

static bool
run_watch(const struct call *call)
{
	const char *text = call->text, *condition;
	bool is_fixed = g_str_has_prefix(text, "-l ") ||
	    g_str_has_prefix(text, "-location ");

	if (is_fixed)
		g_free(take_word(&text));
	g_autofree char *expression = split_condition(text, &condition);
	g_autofree char *title =
	    g_strconcat(is_fixed ? "-location " : "", expression, NULL);
	struct watch *watch = watch_new(call->debugger,
	    debugger_frame(call->debugger), expression,
	    is_fixed || call->variant != WATCH_CHANGES, call->error);

	if (watch == NULL)
		return false;
	watch->kind = call->variant;
	struct breakpoint *breakpoint =
	    breakpoint_add(call->debugger, title, NULL, watch);

	if (!set_first_condition(call, breakpoint, condition))
		return false;
	g_string_append_printf(call->out, "%s %u: %s\n", watch_title(watch),
	    breakpoint->number, title);
	return true;
}

/*
 * Finds the breakpoint that the first word numbers, and moves past that word.
 */
static struct breakpoint *
take_breakpoint(const struct call *call, const char **text)
{
	g_autofree char *word = take_word(text);
	struct breakpoint *breakpoint = NULL;
	guint64 number;

	if (g_ascii_string_to_unsigned(word, 10, 1, UINT_MAX, &number, NULL))
		breakpoint = breakpoint_numbered(call->debugger, number);
	if (breakpoint == NULL)
		debug_set_error(call->error, "No breakpoint number %s.", word);
	return breakpoint;
}

static bool
run_condition(const struct call *call)
{
	const char *text = call->text;
	struct breakpoint *breakpoint = take_breakpoint(call, &text);

	return breakpoint != NULL &&
	    breakpoint_set_condition(
		call->debugger, breakpoint, text, call->error);
}

static bool
run_ignore(const struct call *call)
{
	const char *text = call->text;
	struct breakpoint *breakpoint = take_breakpoint(call, &text);
	int64_t count = 0;

	if (breakpoint == NULL || !call_number(call, text, &count))
		return false;
	breakpoint->ignored = MAX(count, 0);
	g_string_append_printf(call->out,
	    "Will ignore next %" PRIu64 " crossings of breakpoint %u.\n",
	    breakpoint->ignored, breakpoint->number);
	return true;
}

static void
change(const struct call *call, struct breakpoint *breakpoint)
{
	if (call->variant == DELETE)
		breakpoint_delete(call->debugger, breakpoint);
	else
		breakpoint->is_disabled = call->variant == DISABLE;
}

static bool
run_change(const struct call *call)
{
	const GPtrArray *all = call->debugger->breakpoints;

	for (unsigned i = all->len; *call->text == '\0' && i-- > 0;)
		change(call, all->pdata[i]);
	for (const char *text = call->text; *text != '\0';) {
		struct breakpoint *breakpoint = take_breakpoint(call, &text);

		if (breakpoint == NULL)
			return false;
		change(call, breakpoint);
	}
	return true;
}

static bool
run_clear(const struct call *call)
{
	g_autoptr(GArray) sites =
	    location_find(call->debugger, call->text, call->error);
	const GPtrArray *all = call->debugger->breakpoints;
	unsigned count = all->len;

	for (unsigned i = count; sites != NULL && i-- > 0;) {
		struct breakpoint *breakpoint = all->pdata[i];

		if (breakpoint->sites != NULL &&
		    location_has(
			sites, g_array_index(breakpoint->sites, uint32_t, 0)))
			breakpoint_delete(call->debugger, breakpoint);
	}
	return all->len != count ||
	    debug_fail(call->error, "No breakpoint there.");
}

static void
write_row(const struct call *call, const struct breakpoint *breakpoint)
{
	GString *out = call->out;

	g_string_append_printf(out, "%-7u %-14s %-4s %-3s ", breakpoint->number,
	    breakpoint->watch != NULL ? "watchpoint" : "breakpoint",
	    breakpoint->is_temporary ? "del" : "keep",
	    breakpoint->is_disabled ? "n" : "y");
	if (breakpoint->watch != NULL || breakpoint->is_catchpoint)
		g_string_append(out, breakpoint->text);
	else
		write_position(out, position_of(call->debugger, breakpoint));
	g_string_append_c(out, '\n');
	if (breakpoint->condition != NULL)
		g_string_append_printf(
		    out, "\tstop only if %s\n", breakpoint->condition_text);
	if (breakpoint->hits != 0)
		g_string_append_printf(out,
		    "\tbreakpoint already hit %" PRIu64 " time%s\n",
		    breakpoint->hits, breakpoint->hits == 1 ? "" : "s");
}

static bool
run_list(const struct call *call)
{
	const GPtrArray *all = call->debugger->breakpoints;

	g_string_append(call->out,
	    all->len == 0 ? "No breakpoints or watchpoints.\n" :
			    "Num     Type           Disp Enb What\n");
	for (unsigned i = 0; i < all->len; i++)
		write_row(call, all->pdata[i]);
	return true;
}

const struct console_command stopping_commands[] = {
    {"break b br", "[LOCATION] [if CONDITION]",
	"Stop at a LINE, a FILE:LINE or a FUNCTION.", run_break, false, false},
    {"tbreak tb", "[LOCATION] [if CONDITION]", "The same, once.", run_break,
	true, false},
    {"watch wa", "[-l] EXPRESSION [if CONDITION]",
	"Stop when it changes; with -l, when its memory does.", run_watch,
	WATCH_CHANGES, false},
    {"rwatch", "EXPRESSION", "Stop when its memory is read.", run_watch,
	WATCH_READS, false},
    {"awatch", "EXPRESSION", "Stop when its memory is read or written.",
	run_watch, WATCH_ACCESSES, false},
    {"catch", "throw | catch", "Stop where an exception is thrown, or caught.",
	run_catch, 0, false},
    {"condition cond", "N [CONDITION]",
	"Set or remove a breakpoint's condition.", run_condition, 0, false},
    {"ignore", "N COUNT", "Pass over so many hits of a breakpoint.", run_ignore,
	0, false},
    {"delete d", "[N...]", "Delete some breakpoints, or all.", run_change,
	DELETE, false},
    {"clear", "[LOCATION]", "Delete the breakpoints at a location.", run_clear,
	0, false},
    {"disable dis", "[N...]", "Disable some breakpoints, or all.", run_change,
	DISABLE, false},
    {"enable", "[N...]", "Enable some breakpoints, or all.", run_change, ENABLE,
	false},
    {"info-breakpoints info-watchpoints", "",
	"List the breakpoints and watchpoints.", run_list, 0, false},
    {0}};
