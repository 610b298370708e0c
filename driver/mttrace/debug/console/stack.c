/* The commands for frames, threads, processes and source. */
#include <stdlib.h>
#include <string.h>

#include "debug/console/commands.h"
#include "debug/console/interpreter.h"
#include "debug/console/reports.h"
#include "debug/engine/locations.h"
#include "input/source_paths.h"
#include "input/source_text.h"

#define LISTED_LINES 10

/* Returns false if there are none. */
static bool
write_variables(const struct call *call, const struct source_frame *frame,
    bool arguments, int indent)
{
	g_autoptr(GPtrArray) variables =
	    scope_variables(frame->scope, arguments);
	struct frame_target target = debugger_target(call->debugger, frame);

	for (unsigned i = 0; i < variables->len; i++) {
		const struct declaration *variable = variables->pdata[i];
		struct value value =
		    value_of_variable(&target.target, variable);

		g_string_append_printf(
		    call->out, "%*s%s = ", indent, "", variable->name);
		print_value(
		    call->out, &target.target, &value, call->console->style);
		g_string_append_c(call->out, '\n');
	}
	return variables->len != 0;
}

static bool
run_variables(const struct call *call)
{
	const struct source_frame *frame = debugger_frame(call->debugger);

	if (frame->scope == NULL)
		return debug_fail(call->error,
		    "This frame's code was not built with --mt-trace=+state.");
	if (!write_variables(call, frame, call->variant, 0))
		g_string_append(call->out,
		    call->variant ? "No arguments.\n" : "No locals.\n");
	return true;
}

static bool
run_backtrace(const struct call *call)
{
	const GArray *frames = call->debugger->frames;
	const char *text = call->text;
	bool is_full =
	    g_str_has_prefix(text, "full") || g_str_has_prefix(text, "-full");
	int64_t count = frames->len;

	if (is_full)
		g_free(take_word(&text));
	if (!call_number(call, text, &count))
		return false;
	count = CLAMP(count, -(int64_t)frames->len, (int64_t)frames->len);
	for (size_t n = count < 0 ? frames->len + count : 0;
	    n < (count < 0 ? frames->len : (size_t)count) &&
	    !call->debugger->timeline->is_interrupted;
	    n++) {
		g_string_append_printf(call->out, "#%-2zu ", n);
		write_frame(call->out, call->debugger, frame_in(frames, n));
		g_string_append_c(call->out, '\n');
		if (is_full &&
		    !write_variables(call, frame_in(frames, n), false, 8))
			g_string_append(call->out, "No locals.\n");
		console_offer(call->console);
	}
	if (count >= 0 && count < frames->len)
		g_string_append(call->out, "(More stack frames follow...)\n");
	return true;
}

static void
write_selected(const struct call *call)
{
	g_string_append_printf(call->out, "#%-2zu ", call->debugger->selected);
	write_place(call->console, true);
}

/* The variant is the direction of `up` or `down`, and 0 for `frame`. */
static bool
run_frame(const struct call *call)
{
	struct debugger *debugger = call->debugger;
	int64_t last = debugger->frames->len - 1,
		now = (int64_t)debugger->selected;
	int64_t number = call->variant != 0 ? 1 : now;

	if (!call_number(call, call->text, &number))
		return false;
	if (call->variant == 0 && (number < 0 || number > last))
		return debug_fail(
		    call->error, "No frame at level %s.", call->text);
	if (call->variant != 0 && now == (call->variant > 0 ? last : 0))
		return debug_fail(call->error,
		    call->variant > 0 ?
			"Initial frame selected; you can't go up." :
			"Bottom (innermost) frame selected; you can't go down.");
	if (call->variant != 0)
		number = now + call->variant * CLAMP(number, -last, last);
	debugger->selected = CLAMP(number, 0, last);
	write_selected(call);
	return true;
}

static bool
apply_to_threads(const struct call *call, const char *command)
{
	struct debugger *debugger = call->debugger;
	g_autoptr(GArray) threads = debugger_threads(debugger);
	uint32_t current = debugger->thread;
	size_t selected = debugger->selected;
	bool is_done = true;

	if (strstr(command, "apply all") != NULL)
		return debug_fail(call->error,
		    "`thread apply` cannot be applied to each thread.");
	for (unsigned i = threads->len; is_done && i-- > 0;) {
		uint32_t thread = g_array_index(threads, uint32_t, i);

		g_string_append_printf(call->out, "\nThread %u:\n", thread);
		is_done =
		    debugger_select_thread(debugger, thread, call->error) &&
		    console_run(call->console, command, call->error);
		/* The command may have gone to another process. */
		if (call->console->debugger != debugger)
			return is_done;
	}
	if (debugger_select_thread(debugger, current, NULL))
		debugger->selected = MIN(selected, debugger->frames->len - 1);
	return is_done;
}

static bool
run_thread(const struct call *call)
{
	int64_t number = 0;

	if (g_str_has_prefix(call->text, "apply all "))
		return apply_to_threads(
		    call, call->text + strlen("apply all "));
	if (*call->text == '\0') {
		g_string_append_printf(call->out, "[Current thread is %u]\n",
		    call->debugger->thread);
		return true;
	}
	if (!call_number(call, call->text, &number) ||
	    !debugger_select_thread(
		call->debugger, CLAMP(number, 0, UINT32_MAX), call->error))
		return false;
	g_string_append_printf(
	    call->out, "[Switching to thread %u]\n", call->debugger->thread);
	write_selected(call);
	return true;
}

static bool
run_threads(const struct call *call)
{
	g_autoptr(GArray) threads = debugger_threads(call->debugger);

	g_string_append(call->out, "  Id   Frame\n");
	for (unsigned i = 0; i < threads->len; i++) {
		uint32_t thread = g_array_index(threads, uint32_t, i);
		g_autoptr(GArray) frames =
		    debugger_stack(call->debugger, thread);

		g_string_append_printf(call->out, "%c %-4u ",
		    thread == call->debugger->thread ? '*' : ' ', thread);
		if (frames != NULL)
			write_frame(
			    call->out, call->debugger, frame_in(frames, 0));
		g_string_append_c(call->out, '\n');
	}
	return true;
}

static bool
run_inferiors(const struct call *call)
{
	const struct mt_program *program = call->debugger->session->program;

	g_string_append(call->out, "  Num  Process  Command\n");
	for (size_t i = 0; i < program->process_count; i++) {
		const struct mt_process *process = program->processes[i];

		g_string_append_printf(call->out, "%c %-4zu %-8u %s%s\n",
		    process == call->debugger->process ? '*' : ' ', i + 1,
		    process->pid, process->command,
		    process->signal != 0 ? " (killed by a signal)" : "");
	}
	return true;
}

static bool
run_inferior(const struct call *call)
{
	struct session *session = call->debugger->session;
	int64_t number = call->debugger->process->index + 1;

	if (!call_number(call, call->text, &number))
		return false;
	if (number < 1 || (size_t)number > session->program->process_count)
		return debug_fail(call->error,
		    "There is no process %s; see `info inferiors`.",
		    call->text);
	if (session->program->processes[number - 1] !=
		call->debugger->process &&
	    !console_open_process(call->console,
		session->program->processes[number - 1], call->error))
		return false;
	console_greet(call->console);
	return true;
}

static bool
choose_lines(const struct call *call, unsigned *first, unsigned *last)
{
	struct console *console = call->console;
	g_auto(GStrv) ends = g_strsplit(call->text, ",", 2);
	g_autoptr(GArray) sites = NULL;
	const char *colon = strrchr(ends[0], ':');
	guint64 line;

	g_strchomp(ends[0]);
	/* The line may have no code, so its file is found by way of line 1. */
	if (g_ascii_string_to_unsigned(colon != NULL ? colon + 1 : ends[0], 10,
		1, INT_MAX, &line, NULL)) {
		g_autofree char *top = g_strdup_printf("%.*s1",
		    colon != NULL ? (int)(colon + 1 - ends[0]) : 0, ends[0]);

		sites = location_find(call->debugger, top, call->error);
	} else {
		sites = location_find(call->debugger, ends[0], call->error);
		line = 0;
	}
	if (sites == NULL)
		return false;
	console->listed =
	    debugger_site(call->debugger, g_array_index(sites, uint32_t, 0))
		->position;
	if (line == 0)
		line = console->listed->line;
	*first = ends[1] != NULL ?
	    line :
	    MAX(line, LISTED_LINES / 2 + 1) - LISTED_LINES / 2;
	*last = ends[1] != NULL ? strtoul(ends[1], NULL, 10) :
				  *first + LISTED_LINES - 1;
	return true;
}

static bool
run_source(const struct call *call)
{
	struct console *console = call->console;
	unsigned first = console->next_line, last;

	if (console->listed == NULL) {
		console->listed = debugger_frame(call->debugger)->position;
		if (console->listed == NULL)
			return debug_fail(
			    call->error, "This frame has no source.");
		first = MAX(console->listed->line, LISTED_LINES / 2 + 1) -
		    LISTED_LINES / 2;
	}
	if (strcmp(call->text, "-") == 0)
		first = MAX(first, 2 * LISTED_LINES + 1) - 2 * LISTED_LINES;
	last = first + LISTED_LINES - 1;
	if (*call->text != '\0' && strcmp(call->text, "-") != 0 &&
	    !choose_lines(call, &first, &last))
		return false;
	if (source_of(console->listed) == NULL)
		return debug_fail(call->error,
		    "%s was not found; see --source-map.",
		    position_file(console->listed));
	for (console->next_line = first; console->next_line <= last &&
	    write_source_line(call->out, console->listed, console->next_line);)
		console->next_line++;
	console->repeat =
	    g_strdup(strcmp(call->text, "-") == 0 ? "list -" : "list");
	return console->next_line != first ||
	    debug_fail(call->error, "Line number %u out of range.", first);
}

const struct console_command stack_commands[] = {
    {"backtrace bt where", "[full] [N]",
	"Show the stack, or its innermost N frames.", run_backtrace, 0, false},
    {"frame f", "[N]", "Select a frame, and show it.", run_frame, 0, false},
    {"up", "[N]", "Select the caller.", run_frame, 1, true},
    {"down", "[N]", "Select the callee.", run_frame, -1, true},
    {"info-locals", "", "Show the frame's variables.", run_variables, false,
	false},
    {"info-args", "", "Show the frame's arguments.", run_variables, true,
	false},
    {"info-threads", "", "List the threads that are running now.", run_threads,
	0, false},
    {"thread t", "[N | apply all COMMAND]",
	"Select a thread, or run a command in each.", run_thread, 0, false},
    {"info-inferiors", "", "List the processes that have traces.",
	run_inferiors, 0, false},
    {"inferior", "N", "Debug another process.", run_inferior, 0, false},
    {"list l", "[LOCATION[,LINE] | -]", "Show source.", run_source, 0, true},
    {0}};
