/* mttrace debug: a debugger that also runs backwards. */
#include "base/message.h"
#include "cli/command.h"
#include "debug/dap/adapter.h"
#include "debug/engine/opening.h"
#include "debug/terminal/terminal.h"

static const char *dap_option;

static const struct command_option options[] = {
    {"dap", NULL, "serve an editor, on standard input and output", &dap_option},
    {0}};

static int
run_debug(const struct request *request)
{
	g_autoptr(GError) error = NULL;

	if (dap_option != NULL && request->program != NULL)
		fail(
		    "with --dap, name the program in the editor's `launch` request");
	if (dap_option != NULL) {
		adapter_serve_standard(request);
		return 0;
	}
	struct session *session = session_open(request);
	struct debugger *debugger = debugger_open(session, NULL, &error);

	if (debugger == NULL)
		fail("%s", error->message);
	terminal_run(debugger);
	session_close(session);
	return 0;
}

const struct command debug_command = {
    .name = "debug",
    .summary = "Step through a run, forwards and backwards, as in gdb.",
    .options = options,
    .refuses_filters = true,
    .refuses_samples = true,
    .run = run_debug,
};
