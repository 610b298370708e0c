#include "debug/dap/adapter.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "debug/dap/requests.h"
#include "input/source_paths.h"

static void
send_message(struct adapter *adapter, json_object *message)
{
	message_write(
	    adapter->output, put_number(message, "seq", ++adapter->sequence));
}

json_object *
adapter_event(struct adapter *adapter, const char *name)
{
	json_object *body = json_object_new_object();

	put(put_text(put_text(append_object(adapter->events), "type", "event"),
		"event", name),
	    "body", body);
	return body;
}

void
adapter_output(struct adapter *adapter, const char *category, const char *text)
{
	if (*text != '\0')
		put_text(put_text(adapter_event(adapter, "output"), "category",
			     category),
		    "output", text);
}

void
put_position(const struct adapter *adapter, json_object *object,
    const struct mt_position *position)
{
	const char *path = position != NULL ? position_path(position) : "";
	g_autofree char *name = g_path_get_basename(path);

	put_number(object, "line",
	    *path != '\0' ? MAX(position->line, 1) - 1 + adapter->first_line :
			    0);
	put_number(object, "column",
	    *path != '\0' ?
		MAX(position->column, 1) - 1 + adapter->first_column :
		0);
	if (*path != '\0')
		put(object, "source",
		    put_text(put_text(json_object_new_object(), "name", name),
			"path", path));
}

/* Takes the body. */
static void
respond(struct adapter *adapter, json_object *request, json_object *body,
    const GError *error)
{
	json_object *response =
	    put_text(json_object_new_object(), "type", "response");

	put_number(response, "request_seq", member_number(request, "seq", 0));
	put_text(response, "command", member_text(request, "command"));
	put_truth(response, "success", error == NULL);
	if (error != NULL) {
		json_object_put(body);
		body = json_object_new_object();
		put_text(response, "message", error->message);
	}
	send_message(adapter, put(response, "body", body));
	for (size_t i = 0; i < list_length(adapter->events); i++)
		send_message(adapter,
		    json_object_get(
			json_object_array_get_idx(adapter->events, i)));
	json_object_put(adapter->events);
	adapter->events = json_object_new_array();
}

static const struct adapter_request *
find_request(const char *command)
{
	static const struct adapter_request *const tables[] = {launch_requests,
	    motion_requests, breakpoint_requests, variable_requests};

	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		for (const struct adapter_request *row = tables[i];
		    row->command != NULL; row++)
			if (strcmp(row->command, command) == 0)
				return row;
	return NULL;
}

/* Returns the body of the response. */
static json_object *
run_request(struct adapter *adapter, json_object *request, GError **error)
{
	const char *command = member_text(request, "command");
	const struct adapter_request *row = find_request(command);
	struct exchange exchange = {adapter,
	    adapter->console != NULL ? adapter->console->debugger : NULL,
	    member_of(request, "arguments", json_type_object),
	    json_object_new_object(), row != NULL ? row->variant : 0, error};

	if (row == NULL)
		debug_set_error(error,
		    "mttrace does not know the request \"%s\".", command);
	else if (exchange.debugger == NULL && row->time == AFTER_LAUNCH)
		debug_set_error(
		    error, "No trace is open: `launch` must come first.");
	else if (row->run(&exchange) && exchange.debugger == NULL &&
	    row->time == AGAIN_AT_LAUNCH)
		json_object_array_add(adapter->early, json_object_get(request));
	return exchange.body;
}

/*
 * The breakpoints get the same ids as the first time, so they can be updated.
 */
void
adapter_repeat_early(struct adapter *adapter)
{
	for (size_t i = 0; i < list_length(adapter->early); i++) {
		json_object *body = run_request(adapter,
		    json_object_array_get_idx(adapter->early, i), NULL);
		json_object *list =
		    member_of(body, "breakpoints", json_type_array);

		for (size_t n = 0; n < list_length(list); n++)
			put(put_text(adapter_event(adapter, "breakpoint"),
				"reason", "changed"),
			    "breakpoint",
			    json_object_get(
				json_object_array_get_idx(list, n)));
		json_object_put(body);
	}
}

static void
clear_handle(void *handle)
{
	g_free(((struct handle *)handle)->expression);
}

static void
clear_adapter(struct adapter *adapter)
{
	g_array_unref(adapter->frames);
	g_array_unref(adapter->handles);
	g_hash_table_destroy(adapter->stacks);
	json_object_put(adapter->events);
	json_object_put(adapter->early);
	g_clear_pointer(&adapter->console, console_free);
	g_clear_pointer(&adapter->session, session_close);
}

void
adapter_serve(const struct request *request, FILE *input, FILE *output)
{
	struct adapter adapter = {.output = output,
	    .events = json_object_new_array(),
	    .request = request,
	    .first_line = 1,
	    .first_column = 1,
	    .frames = g_array_new(false, false, sizeof(struct source_frame)),
	    .handles = g_array_new(false, false, sizeof(struct handle)),
	    .stacks = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	    .early = json_object_new_array()};

	g_array_set_clear_func(adapter.handles, clear_handle);
	while (!adapter.is_done && !ferror(output)) {
		g_autoptr(GError) error = NULL;
		json_object *message = message_read(input, &error);

		if (message == NULL && error == NULL)
			break;
		json_object *body = message != NULL ?
		    run_request(&adapter, message, &error) :
		    NULL;

		respond(&adapter, message, body, error);
		json_object_put(message);
	}
	clear_adapter(&adapter);
}

void
adapter_serve_standard(const struct request *request)
{
	FILE *input = fdopen(
	    fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "r");
	FILE *output = fdopen(
	    fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");

	if (input == NULL || output == NULL ||
	    freopen("/dev/null", "r", stdin) == NULL)
		fail("--dap needs a standard input and a standard output");
	dup2(STDERR_FILENO, STDOUT_FILENO);
	progress_silence();
	adapter_serve(request, input, output);
	fclose(input);
	fclose(output);
}
