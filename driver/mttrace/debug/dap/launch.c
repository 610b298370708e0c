/* The requests that begin and end a session. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/output_file.h"
#include "debug/dap/requests.h"
#include "debug/engine/opening.h"
#include "input/source_paths.h"
#include "input/traces/launch.h"
#include "input/traces/trace_files.h"

#define OUTPUT_BYTES_MAX (1 << 20)

static bool
run_initialize(const struct exchange *exchange)
{
	static const char *const capabilities[] = {
	    "supportsConfigurationDoneRequest", "supportsStepBack",
	    "supportsConditionalBreakpoints",
	    "supportsHitConditionalBreakpoints", "supportsFunctionBreakpoints",
	    "supportsDataBreakpoints", "supportsLogPoints",
	    "supportsEvaluateForHovers", "supportsCompletionsRequest",
	    "supportsExceptionInfoRequest", "supportsRestartRequest",
	    "supportsTerminateRequest", "supportsValueFormattingOptions",
	    "supportsDelayedStackTraceLoading"};
	struct adapter *adapter = exchange->adapter;

	adapter->first_line =
	    member_truth(exchange->arguments, "linesStartAt1", true);
	adapter->first_column =
	    member_truth(exchange->arguments, "columnsStartAt1", true);
	for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++)
		put_truth(exchange->body, capabilities[i], true);
	adapter_event(adapter, "initialized");
	return true;
}

/*
 * A session ends the process if it cannot open a trace, so this tries it first.
 */
static bool
can_open(const char *path, GError **error)
{
	bool is_directory = g_file_test(path, G_FILE_TEST_IS_DIR),
	     is_open = false;
	g_autoptr(GPtrArray) paths = NULL;
	struct mt_reader *reader;

	if (is_directory && access(path, R_OK | X_OK) == -1)
		return debug_fail(error, "%s: %s", path, strerror(errno));
	if (is_directory && (paths = traces_in(path))->len == 0)
		return debug_fail(
		    error, "%s: there is no trace (*.mtt) in it", path);
	if ((reader = mt_open()) == NULL)
		return debug_fail(error, "out of memory");
	for (size_t i = 0; !is_open && i < (is_directory ? paths->len : 1); i++)
		is_open = mt_add(reader, is_directory ? paths->pdata[i] : path);
	if (!is_open)
		debug_set_error(error, "%s", mt_error(reader));
	else if (mt_program(reader)->processes[0]->sampled < 1)
		is_open = debug_fail(error,
		    "%s: it is a sample; record it without MTCC_SAMPLE", path);
	mt_close(reader);
	return is_open;
}

/* The editor is sent the end of what the program wrote. */
static void
record_with_output(struct adapter *adapter, char **argv)
{
	int output = memfd_create("output", MFD_CLOEXEC),
	    errors = dup(STDERR_FILENO);
	g_autofree char *text = g_malloc0(OUTPUT_BYTES_MAX + 1);

	dup2(output, STDERR_FILENO);
	run_finish(run_start((struct launch){.argv = argv,
	    .directory = temporary_directory(),
	    .output = STDERR_FILENO}));
	dup2(errors, STDERR_FILENO);
	if (pread(output, text, OUTPUT_BYTES_MAX,
		MAX(lseek(output, 0, SEEK_END) - OUTPUT_BYTES_MAX, 0)) > 0)
		adapter_output(adapter, "stdout", text);
	close(output);
	close(errors);
}

/* Returns whether the kernel will take it as a program. */
static bool
is_runnable(const char *path)
{
	char start[4] = "";
	FILE *file = fopen(path, "re");

	if (file == NULL)
		return true;
	size_t size = fread(start, 1, sizeof(start), file);

	fclose(file);
	return size == sizeof(start) &&
	    (memcmp(start, "\177ELF", 4) == 0 || memcmp(start, "#!", 2) == 0);
}

static bool
record_program(const struct exchange *exchange, const char *program)
{
	json_object *list =
	    member_of(exchange->arguments, "args", json_type_array);
	json_object *variables =
	    member_of(exchange->arguments, "env", json_type_object);
	g_autofree char *path = g_file_test(program, G_FILE_TEST_IS_REGULAR) ?
	    g_canonicalize_filename(program, NULL) :
	    g_find_program_in_path(program);
	g_autoptr(GPtrArray) argv = g_ptr_array_new(), traces = NULL;

	if (path == NULL || access(path, X_OK) == -1 || !is_runnable(path))
		return debug_fail(exchange->error,
		    "%s: there is no such program; check `program`", program);
	g_ptr_array_add(argv, path);
	for (size_t i = 0; i < list_length(list); i++) {
		const char *word =
		    json_object_get_string(json_object_array_get_idx(list, i));

		g_ptr_array_add(argv, (char *)(word != NULL ? word : ""));
	}
	g_ptr_array_add(argv, NULL);
	if (variables != NULL) {
		json_object_object_foreach (variables, name, value)
			if (json_object_is_type(value, json_type_string))
				setenv(
				    name, json_object_get_string(value), true);
	}
	record_with_output(exchange->adapter, (char **)argv->pdata);
	return (traces = traces_in(temporary_directory()))->len != 0 ||
	    debug_fail(exchange->error,
		"%s wrote no trace; build it with mtcc --mt-trace=+state",
		program);
}

/* Returns the trace or the directory of traces to open, or NULL. */
static const char *
find_trace(const struct exchange *exchange)
{
	const char *trace = member_text(exchange->arguments, "trace");
	const char *program = member_text(exchange->arguments, "program");
	const char *directory = member_text(exchange->arguments, "cwd");
	const char *given = exchange->adapter->request->traces[0];

	if (*directory != '\0' && chdir(directory) == -1) {
		debug_set_error(exchange->error, "%s: %s; check `cwd`",
		    directory, strerror(errno));
		return NULL;
	}
	if (*trace != '\0')
		return trace;
	if (*program != '\0')
		return record_program(exchange, program) ?
		    temporary_directory() :
		    NULL;
	if (given == NULL)
		debug_set_error(exchange->error,
		    "`launch` needs a `trace` or a `program`.");
	return given;
}

static void
add_source_map(json_object *map)
{
	json_object_object_foreach (map, from, to)
		if (json_object_is_type(to, json_type_string) && *from != '\0')
			source_map_add(from, json_object_get_string(to));
}

static bool
run_launch(const struct exchange *exchange)
{
	struct adapter *adapter = exchange->adapter;
	json_object *map =
	    member_of(exchange->arguments, "sourceMap", json_type_object);
	struct debugger *debugger;
	const char *path;

	if (exchange->debugger != NULL)
		return debug_fail(exchange->error, "A trace is already open.");
	if ((path = find_trace(exchange)) == NULL ||
	    !can_open(path, exchange->error))
		return false;
	if (map != NULL)
		add_source_map(map);
	adapter->session = session_open_path(adapter->request, path);
	if ((debugger = debugger_open(
		 adapter->session, NULL, exchange->error)) == NULL) {
		g_clear_pointer(&adapter->session, session_close);
		return false;
	}
	adapter->console = console_new(debugger);
	adapter->stops_on_entry =
	    member_truth(exchange->arguments, "stopOnEntry", false);
	if (!debugger->process->complete) {
		g_autofree char *text =
		    g_strdup_printf("The trace is incomplete: %s.\n",
			mt_shortfall(debugger->process));

		adapter_output(adapter, "important", text);
	}
	adapter_repeat_early(adapter);
	adapter_start(adapter);
	return true;
}

static bool
run_configuration_done(const struct exchange *exchange)
{
	exchange->adapter->is_configured = true;
	adapter_start(exchange->adapter);
	return true;
}

static bool
run_restart(const struct exchange *exchange)
{
	exchange->adapter->has_started = false;
	return run_configuration_done(exchange);
}

static bool
run_terminate(const struct exchange *exchange)
{
	adapter_event(exchange->adapter, "terminated");
	return true;
}

static bool
run_disconnect(const struct exchange *exchange)
{
	exchange->adapter->is_done = true;
	return true;
}

const struct adapter_request launch_requests[] = {
    {"initialize", run_initialize, 0, AT_ANY_TIME},
    {"launch", run_launch, 0, AT_ANY_TIME},
    {"configurationDone", run_configuration_done, 0, AT_ANY_TIME},
    {"restart", run_restart, 0, AFTER_LAUNCH},
    {"terminate", run_terminate, 0, AT_ANY_TIME},
    {"disconnect", run_disconnect, 0, AT_ANY_TIME}, {0}};
