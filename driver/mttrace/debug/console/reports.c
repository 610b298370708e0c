#include "debug/console/reports.h"

#include <inttypes.h>
#include <string.h>

#include "debug/console/commands.h"
#include "input/source_paths.h"
#include "input/source_text.h"

void
write_position(GString *out, const struct mt_position *position)
{
	g_string_append_printf(
	    out, "%s:%u", position_file(position), position->line);
}

void
write_frame(
    GString *out, struct debugger *debugger, const struct source_frame *frame)
{
	g_autoptr(GPtrArray) arguments = scope_variables(frame->scope, true);
	struct frame_target target = debugger_target(debugger, frame);

	g_string_append(out, frame->name);
	if (frame->position == NULL)
		return;
	g_string_append(out, " (");
	for (unsigned i = 0; i < arguments->len; i++) {
		const struct declaration *argument = arguments->pdata[i];
		struct value value =
		    value_of_variable(&target.target, argument);

		g_string_append_printf(
		    out, "%s%s=", i != 0 ? ", " : "", argument->name);
		print_value(out, &target.target, &value,
		    (struct print_style){.is_brief = true});
	}
	g_string_append_c(out, ')');
	if (*frame->position->file != '\0')
		write_position(g_string_append(out, " at "), frame->position);
}

bool
write_source_line(
    GString *out, const struct mt_position *position, unsigned line)
{
	const struct source *source = source_of(position);

	if (source == NULL || line - 1 >= source->line_count)
		return false;
	g_string_append_printf(out, "%u\t%s\n", line, source->lines[line - 1]);
	return true;
}

void
write_place(struct console *console, bool with_frame)
{
	struct debugger *debugger = console->debugger;
	const struct mt_position *position = debugger_frame(debugger)->position;
	GString *out = console->out;

	if (with_frame) {
		write_frame(out, debugger, debugger_frame(debugger));
		g_string_append_c(out, '\n');
	}
	console->listed = NULL;
	if (position == NULL || position->line == 0)
		return;
	if (!write_source_line(out, position, position->line))
		g_string_append_printf(out,
		    "%u\tin %s (not found: see --source-map)\n", position->line,
		    position_file(position));
	else if (with_frame &&
	    source_has_changed(position, debugger->session->program))
		g_string_append(out,
		    "warning: the source has changed since it was compiled.\n");
}

void
write_crash(GString *out, struct debugger *debugger)
{
	struct occurrence event =
	    timeline_at(debugger->timeline, debugger->end.time);
	const char *name = sigabbrev_np(event.step.code);

	if (debugger->process->threads > 1)
		g_string_append_printf(out, "Thread %u", event.frame.thread);
	else
		g_string_append(out, "Program");
	g_string_append_printf(out, " received signal SIG%s, %s",
	    name != NULL ? name : "RT", strsignal(event.step.code));
	if (event.step.flags & MT_HAS_ADDRESS)
		g_string_append_printf(
		    out, ", at address 0x%" PRIx64, event.step.address);
	g_string_append(out, ".\n");
}

const char *
watch_title(const struct watch *watch)
{
	static const char *const titles[] = {[WATCH_CHANGES] = "Watchpoint",
	    [WATCH_READS] = "Read watchpoint",
	    [WATCH_ACCESSES] = "Access watchpoint"};

	return titles[watch->kind];
}

/* As in gdb, "old" and "new" go by the direction of travel. */
void
write_change(GString *out, struct debugger *debugger, const struct stop *stop)
{
	struct watch *watch = stop->breakpoint->watch;
	uint64_t time = debugger->now.time;
	g_autofree char *old =
	    watch_text(watch, time + (stop->direction == BACKWARDS));
	g_autofree char *new =
	    watch_text(watch, time + (stop->direction == FORWARDS));

	if (timeline_at(debugger->timeline, time).step.kind == MT_LOAD)
		g_string_append_printf(out, "Value = %s\n",
		    stop->direction == FORWARDS ? new : old);
	else
		g_string_append_printf(
		    out, "Old value = %s\nNew value = %s\n", old, new);
}

static void
write_breakpoint(struct console *console, const struct stop *stop)
{
	const struct breakpoint *breakpoint = stop->breakpoint;
	GString *out = console->out;

	if (stop->error != NULL)
		g_string_append_printf(out,
		    "Error in testing the condition of breakpoint %u: %s\n",
		    breakpoint->number, stop->error->message);
	g_string_append_c(out, '\n');
	if (console->debugger->process->threads > 1)
		g_string_append_printf(
		    out, "Thread %u hit ", console->debugger->thread);
	if (breakpoint->is_catchpoint) {
		g_string_append_printf(out, "Catchpoint %u (%s), ",
		    breakpoint->number, breakpoint->text);
		return;
	}
	if (breakpoint->watch == NULL) {
		g_string_append_printf(out, "%s %u, ",
		    breakpoint->is_temporary ? "Temporary breakpoint" :
					       "Breakpoint",
		    breakpoint->number);
		return;
	}
	g_string_append_printf(out, "%s %u: %s\n\n",
	    watch_title(breakpoint->watch), breakpoint->number,
	    breakpoint->text);
	write_change(out, console->debugger, stop);
}

static void
write_reason(struct console *console, const struct stop *stop)
{
	GString *out = console->out;

	switch (stop->reason) {
	case STOP_BREAKPOINT:
	case STOP_WATCHPOINT:
		write_breakpoint(console, stop);
		break;
	case STOP_WATCH_ENDED:
		g_string_append_printf(out,
		    "\nThe expression of watchpoint %u has gone out of scope.\n",
		    stop->breakpoint->number);
		break;
	case STOP_START:
	case STOP_END:
		g_string_append_printf(out,
		    "\nNo more reverse-execution history: this is the %s of the %s.\n",
		    stop->reason == STOP_START ? "start" : "end",
		    console->debugger->session->request->window != NULL ?
			"window" :
			"trace");
		break;
	case STOP_CRASH:
		write_crash(g_string_append_c(out, '\n'), console->debugger);
		break;
	case STOP_THREAD_ENDED:
		g_string_append_printf(out,
		    "Thread %u runs no %s line. To go on, continue.\n",
		    console->debugger->thread,
		    stop->direction == FORWARDS ? "later" : "earlier");
		break;
	default:
		break;
	}
}

static void
write_result(struct console *console, const struct value *result)
{
	struct debugger *debugger = console->debugger;
	struct frame_target target =
	    debugger_target(debugger, debugger_frame(debugger));

	g_array_append_vals(debugger->history, result, 1);
	g_string_append_printf(
	    console->out, "Value returned is $%u = ", debugger->history->len);
	print_value(console->out, &target.target, result,
	    (struct print_style){.names_type = true});
	g_string_append_c(console->out, '\n');
}

static bool
is_same_call(const struct source_frame *a, const struct source_frame *b)
{
	return a->name == b->name && a->inlined == b->inlined &&
	    a->activation.stream == b->activation.stream &&
	    a->activation.depth == b->activation.depth;
}

void
report_stop(struct console *console, struct stop stop,
    const struct source_frame *before)
{
	struct debugger *debugger = console->debugger;

	if (stop.reason == STOP_INTERRUPTED)
		return;
	console->has_moved = true;
	if (before->activation.thread != debugger->thread)
		g_string_append_printf(console->out,
		    "[Switching to thread %u]\n", debugger->thread);
	write_reason(console, &stop);
	write_place(console,
	    stop.reason != STOP_ARRIVED ||
		!is_same_call(before, debugger_frame(debugger)));
	if (stop.has_result)
		write_result(console, &stop.result);
	write_displays(console);
	if (stop.breakpoint != NULL && stop.breakpoint->is_temporary)
		breakpoint_delete(debugger, stop.breakpoint);
	g_clear_error(&stop.error);
}

void
console_greet(struct console *console)
{
	const struct debugger *debugger = console->debugger;
	const struct mt_process *process = debugger->process;
	size_t count = debugger->session->program->process_count;

	g_string_append_printf(
	    console->out, "Process %u: %s\n", process->pid, process->command);
	if (count > 1)
		g_string_append_printf(console->out,
		    "It is one of %zu processes; `info inferiors` lists them.\n",
		    count);
	if (!process->complete)
		g_string_append_printf(console->out,
		    "The trace is incomplete: %s.\n", mt_shortfall(process));
	if (debugger->has_crash)
		write_crash(console->out, console->debugger);
	write_place(console, true);
}
