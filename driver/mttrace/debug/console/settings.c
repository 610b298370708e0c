/* The commands that concern the debugger itself. */
#include <string.h>

#include "debug/console/commands.h"

/* Scripts for gdb often begin by setting these, which have no meaning here. */
static const char *const ignored_settings[] = {"pagination", "confirm", "width",
    "height", "style", "verbose", "editing", "debuginfod", "breakpoint", NULL};

static bool
set_elements(const struct call *call, const char *text)
{
	int64_t count = 0;

	if (strcmp(text, "unlimited") != 0 && !call_number(call, text, &count))
		return false;
	call->console->style.elements = count > 0 ? (size_t)count : SIZE_MAX;
	return true;
}

static bool
run_set(const struct call *call)
{
	const char *text = call->text;
	g_autofree char *name = take_word(&text);

	if (strcmp(name, "exec-direction") == 0 &&
	    (strcmp(text, "forward") == 0 || strcmp(text, "reverse") == 0)) {
		call->console->direction = *text == 'f' ? FORWARDS : BACKWARDS;
		return true;
	}
	if (strcmp(name, "print") == 0 && g_str_has_prefix(text, "elements "))
		return set_elements(call, text + strlen("elements "));
	if (strcmp(name, "print") == 0 && g_str_has_prefix(text, "pretty")) {
		call->console->style.is_pretty =
		    !g_str_has_suffix(text, " off");
		return true;
	}
	return g_strv_contains(ignored_settings, name) ||
	    debug_fail(call->error,
		"A recorded run cannot be changed. The settings are `exec-direction "
		"forward|reverse`, `print elements N` and `print pretty on|off`.");
}

static bool
run_echo(const struct call *call)
{
	g_autoptr(GString) text = g_string_new(call->text);

	g_string_replace(text, "\\n", "\n", 0);
	g_string_append(call->out, text->str);
	return true;
}

static bool
run_quit(const struct call *call)
{
	call->console->has_quit = true;
	return true;
}

const struct console_command setting_commands[] = {
    {"set",
	"exec-direction forward|reverse | print elements N | print pretty on|off",
	"Change a setting.", run_set, 0, false},
    {"echo", "TEXT", "Show some text, in which \\n ends a line.", run_echo, 0,
	false},
    {"quit q exit", "", "Leave the debugger.", run_quit, 0, false}, {0}};
