#include "debug/console/console.h"
#include "debug/engine/opening.h"

#define FLUSH_SIZE 4096

struct console *
console_new(struct debugger *debugger)
{
	struct console *console = g_new(struct console, 1);

	*console = (struct console){.debugger = debugger,
	    .out = g_string_new(NULL),
	    .direction = FORWARDS,
	    .displays = g_ptr_array_new_with_free_func(g_free)};
	return console;
}

void
console_free(struct console *console)
{
	debugger_close(console->debugger);
	g_string_free(console->out, true);
	g_ptr_array_unref(console->displays);
	g_clear_pointer(&console->findings, g_array_unref);
	g_free(console->repeat);
	g_free(console);
}

void
console_offer(struct console *console)
{
	if (console->flush != NULL && console->out->len >= FLUSH_SIZE)
		console->flush(console);
}

bool
console_open_process(
    struct console *console, const struct mt_process *process, GError **error)
{
	struct debugger *old = console->debugger;
	struct debugger *new = debugger_open(old->session, process, error);

	if (new == NULL)
		return false;
	console->debugger = new;
	console->has_moved = true;
	debugger_close(old);
	return true;
}
