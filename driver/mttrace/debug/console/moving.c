/* The commands that move through the run. */
#include <string.h>

#include "debug/console/commands.h"
#include "debug/console/reports.h"
#include "debug/engine/locations.h"

static enum direction
direction_of(const struct call *call)
{
	return call->variant & REVERSED ? BACKWARDS : call->console->direction;
}

/* Returns why it stopped. */
static enum stop_reason
move(const struct call *call, enum motion_kind kind, enum direction direction,
    const GArray *goal)
{
	struct source_frame before = *frame_in(call->debugger->frames, 0);
	struct stop stop = debugger_move(call->debugger, kind, direction, goal);

	if (kind == MOTION_FINISH || kind == MOTION_CONTINUE)
		before.name = NULL;
	report_stop(call->console, stop, &before);
	console_offer(call->console);
	return stop.reason;
}

static bool
run_step(const struct call *call)
{
	int64_t count = 1;

	if (!call_number(call, call->text, &count))
		return false;
	while (count-- > 0 &&
	    move(call, call->variant & ~REVERSED, direction_of(call), NULL) ==
		STOP_ARRIVED)
		continue;
	return true;
}

static bool
run_continue(const struct call *call)
{
	struct source_frame before = *frame_in(call->debugger->frames, 0);
	struct stop stop;
	int64_t count = 1;

	if (!call_number(call, call->text, &count))
		return false;
	for (;; count--) {
		stop = debugger_move(
		    call->debugger, MOTION_CONTINUE, direction_of(call), NULL);
		if (count <= 1 || stop.error != NULL ||
		    (stop.reason != STOP_BREAKPOINT &&
			stop.reason != STOP_WATCHPOINT))
			break;
		if (stop.breakpoint->is_temporary)
			breakpoint_delete(call->debugger, stop.breakpoint);
	}
	report_stop(call->console, stop, &before);
	return true;
}

static bool
run_finish(const struct call *call)
{
	struct debugger *debugger = call->debugger;

	if (debugger->selected + 1 == debugger->frames->len)
		return debug_fail(call->error,
		    "\"finish\" not meaningful in the outermost frame.");
	g_string_append_printf(call->out, "Run %s #%zu  ",
	    direction_of(call) == FORWARDS ? "till exit from" :
					     "back to call of",
	    debugger->selected);
	write_frame(call->out, debugger, debugger_frame(debugger));
	g_string_append_c(call->out, '\n');
	move(call, MOTION_FINISH, direction_of(call), NULL);
	return true;
}

static bool
run_until(const struct call *call)
{
	g_autoptr(GArray) goal = NULL;

	if (*call->text == '\0' && call->variant == MOTION_UNTIL) {
		move(call, MOTION_UNTIL, FORWARDS, NULL);
		return true;
	}
	if ((goal = location_find(call->debugger, call->text, call->error)) ==
	    NULL)
		return false;
	move(call, MOTION_FINISH, call->console->direction, goal);
	return true;
}

static bool
run_from_start(const struct call *call)
{
	g_autoptr(GArray) goal = NULL;

	if (call->variant &&
	    (goal = location_find(call->debugger, "main", call->error)) == NULL)
		return false;
	debugger_rewind(call->debugger);
	move(call, MOTION_CONTINUE, FORWARDS, goal);
	return true;
}

static bool
run_skip(const struct call *call)
{
	const char *text = call->text;
	g_autofree char *word = take_word(&text);
	enum skip_kind kind = SKIP_FUNCTION;

	if (strcmp(word, "delete") == 0) {
		g_clear_pointer(&call->debugger->is_skipped, g_free);
		return true;
	}
	if (strcmp(word, "file") == 0 || strcmp(word, "-gfi") == 0)
		kind = SKIP_FILE;
	else if (strcmp(word, "-rfu") == 0)
		kind = SKIP_REGEX;
	else if (strcmp(word, "function") != 0)
		text = call->text;
	if (*text == '\0' && kind == SKIP_FUNCTION)
		text = debugger_frame(call->debugger)->name;
	if (!location_skip(call->debugger, kind, text, call->error))
		return false;
	g_string_append_printf(call->out,
	    "%s %s will be skipped when stepping.\n",
	    kind == SKIP_FILE ? "File" : "Function", text);
	return true;
}

const struct console_command moving_commands[] = {
    {"step s", "[N]", "Go to the next line, into calls.", run_step, MOTION_STEP,
	true},
    {"next n", "[N]", "Go to the next line, over calls.", run_step, MOTION_NEXT,
	true},
    {"finish fin", "", "Go to the return of the selected frame.", run_finish, 0,
	true},
    {"continue c cont", "[N]", "Go on to a breakpoint, or to the Nth.",
	run_continue, 0, true},
    {"reverse-step rs", "[N]", "Go to the previous line, into calls.", run_step,
	MOTION_STEP | REVERSED, true},
    {"reverse-next rn", "[N]", "Go to the previous line, over calls.", run_step,
	MOTION_NEXT | REVERSED, true},
    {"reverse-finish rf", "", "Go back to the call of the selected frame.",
	run_finish, REVERSED, true},
    {"reverse-continue rc", "[N]", "Go back to a breakpoint, or to the Nth.",
	run_continue, REVERSED, true},
    {"until u", "[LOCATION]", "Go to a later line, or as `advance` does.",
	run_until, MOTION_UNTIL, true},
    {"advance", "LOCATION", "Go to a location, or to the frame's return.",
	run_until, 0, false},
    {"skip", "[FUNCTION | file GLOB | -rfu REGEX | delete]",
	"Have `step` pass over some code.", run_skip, 0, false},
    {"run r", "", "Continue from the start.", run_from_start, false, false},
    {"start", "", "Go to the first line of main.", run_from_start, true, false},
    {0}};
