/* The requests that set breakpoints. Each replaces all of one group. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "debug/dap/requests.h"
#include "debug/engine/locations.h"

enum group_kind { BY_LINE, BY_FUNCTION, BY_DATA };

struct owner {
	struct adapter *adapter;
	char *group;   /* The file's path, or the kind of request. */
	char *message; /* Of a logpoint. */
};

static void
free_owner(void *data)
{
	struct owner *owner = data;

	g_free(owner->group);
	g_free(owner->message);
	g_free(owner);
}

/* Expressions in braces are replaced by their values. */
static void
log_message(const struct breakpoint *breakpoint, struct target *target)
{
	const struct owner *owner = breakpoint->owner;
	g_autoptr(GString) text = g_string_new(NULL);

	for (const char *at = owner->message, *end; *at != '\0'; at++) {
		if (*at != '{' || (end = strchr(at, '}')) == NULL) {
			g_string_append_c(text, *at);
			continue;
		}
		g_autofree char *expression = g_strndup(at + 1, end - at - 1);
		g_autoptr(GError) error = NULL;
		struct value value;

		if (evaluate_text(target, expression, &value, &error))
			print_value(
			    text, target, &value, (struct print_style){0});
		else
			g_string_append_printf(
			    text, "<error: %s>", error->message);
		at = end;
	}
	adapter_output(
	    owner->adapter, "console", g_string_append_c(text, '\n')->str);
}

static void
delete_group(struct debugger *debugger, const char *group)
{
	for (unsigned i = debugger->breakpoints->len; i-- > 0;) {
		struct breakpoint *breakpoint = debugger->breakpoints->pdata[i];
		const struct owner *owner = breakpoint->owner;

		if (owner != NULL && strcmp(owner->group, group) == 0)
			breakpoint_delete(debugger, breakpoint);
	}
}

/* A dataId is an index into the debugger's history of values, from 1. */
static struct watch *
watch_of_data(struct debugger *debugger, json_object *wanted, GError **error)
{
	const char *id = member_text(wanted, "dataId"),
		   *access = member_text(wanted, "accessType");
	guint64 number;

	if (*id != '$' || debugger->history->len == 0 ||
	    !g_ascii_string_to_unsigned(
		id + 1, 10, 1, debugger->history->len, &number, NULL) ||
	    !g_array_index(debugger->history, struct value, number - 1)
		.is_in_memory) {
		debug_set_error(error, "That dataId is not from this session.");
		return NULL;
	}
	struct watch *watch = watch_of_place(debugger,
	    &g_array_index(debugger->history, struct value, number - 1));

	watch_limit_to_object(watch, watch->place.time);
	if (strcmp(access, "read") == 0)
		watch->kind = WATCH_READS;
	else if (strcmp(access, "readWrite") == 0)
		watch->kind = WATCH_ACCESSES;
	return watch;
}

/* Only a breakpoint on a line has an empty text. */
static struct breakpoint *
add_breakpoint(const struct exchange *exchange, json_object *wanted,
    const char *group, GError **error)
{
	struct debugger *debugger = exchange->debugger;
	const char *name = member_text(
	    wanted, exchange->variant == BY_DATA ? "dataId" : "name");
	int64_t line = CLAMP(member_number(wanted, "line", 0), 0, INT_MAX);
	struct watch *watch = NULL;
	GArray *sites = NULL;

	if (exchange->variant == BY_DATA)
		watch = watch_of_data(debugger, wanted, error);
	else if (exchange->variant == BY_FUNCTION)
		sites =
		    location_find(debugger, *name != '\0' ? name : "''", error);
	else
		sites = location_in_file(debugger, group,
		    line + 1 - exchange->adapter->first_line, error);
	if (sites != NULL || watch != NULL)
		return breakpoint_add(debugger,
		    exchange->variant != BY_LINE ? name : "", sites, watch);
	debugger->last_number++;
	return NULL;
}

static bool
configure(const struct exchange *exchange, struct breakpoint *breakpoint,
    json_object *wanted, GError **error)
{
	const char *count = member_text(wanted, "hitCondition");
	struct owner *owner = breakpoint->owner;
	guint64 number = 1;

	count += strspn(count, " >=");
	if (*count != '\0' &&
	    !g_ascii_string_to_unsigned(count, 10, 1, INT64_MAX, &number, NULL))
		return debug_fail(error,
		    "A hit count is a number: the first hit to stop at.");
	breakpoint->ignored = number - 1;
	if (*member_text(wanted, "logMessage") != '\0') {
		owner->message = g_strdup(member_text(wanted, "logMessage"));
		breakpoint->log = log_message;
	}
	return breakpoint_set_condition(exchange->debugger, breakpoint,
	    member_text(wanted, "condition"), error);
}

static void
set_breakpoint(const struct exchange *exchange, json_object *wanted,
    const char *group, json_object *result)
{
	struct debugger *debugger = exchange->debugger;
	g_autoptr(GError) error = NULL;
	struct breakpoint *breakpoint =
	    add_breakpoint(exchange, wanted, group, &error);

	put_number(result, "id", debugger->last_number);
	if (breakpoint != NULL) {
		breakpoint->owner = g_memdup2(
		    &(struct owner){exchange->adapter, g_strdup(group), NULL},
		    sizeof(struct owner));
		breakpoint->free_owner = free_owner;
		if (!configure(exchange, breakpoint, wanted, &error))
			breakpoint_delete(
			    debugger, g_steal_pointer(&breakpoint));
	}
	put_truth(result, "verified", breakpoint != NULL);
	if (breakpoint == NULL) {
		put_text(result, "message", error->message);
	} else if (breakpoint->sites != NULL) {
		put_position(exchange->adapter, result,
		    debugger_site(
			debugger, g_array_index(breakpoint->sites, uint32_t, 0))
			->position);
		json_object_object_del(result, "column");
	}
	/* The editor's own spelling of the file is the one that it knows. */
	if (exchange->variant == BY_LINE)
		put(result, "source",
		    put_text(json_object_new_object(), "path", group));
}

static bool
run_set(const struct exchange *exchange)
{
	json_object *list =
	    member_of(exchange->arguments, "breakpoints", json_type_array);
	json_object *results = put_list(exchange->body, "breakpoints");
	const char *group =
	    exchange->variant == BY_DATA ? "\ndata" : "\nfunctions";

	if (exchange->variant == BY_LINE)
		group = member_text(
		    member_of(exchange->arguments, "source", json_type_object),
		    "path");
	if (*group == '\0')
		return debug_fail(exchange->error, "`source` needs a `path`.");
	if (exchange->debugger != NULL)
		delete_group(exchange->debugger, group);
	for (size_t i = 0; i < list_length(list); i++) {
		json_object *wanted = json_object_array_get_idx(list, i),
			    *result = append_object(results);

		if (exchange->debugger != NULL)
			set_breakpoint(exchange, wanted, group, result);
		else
			put_text(
			    put_truth(put_number(result, "id",
					  ++exchange->adapter->early_count),
				"verified", false),
			    "reason", "pending");
	}
	return true;
}

static bool
find_data(
    const struct exchange *exchange, const char *name, struct value *value)
{
	const struct source_frame *frame;

	if (member_number(exchange->arguments, "variablesReference", 0) != 0)
		return exchange_child(exchange, name, value);
	if ((frame = exchange_frame(exchange)) == NULL)
		return false;
	struct frame_target target = debugger_target(exchange->debugger, frame);

	return evaluate_text(&target.target, name, value, exchange->error);
}

static bool
run_data_info(const struct exchange *exchange)
{
	static const char *const accesses[] = {"write", "read", "readWrite"};
	const char *name = member_text(exchange->arguments, "name");
	GArray *history = exchange->debugger->history;
	struct value value;

	if (!find_data(exchange, name, &value))
		return false;
	if (!value.is_in_memory || value.certainty > BYTE_LAST_SEEN) {
		put_text(put(exchange->body, "dataId", NULL), "description",
		    "It is not in memory.");
		return true;
	}
	g_array_append_val(history, value);
	g_autofree char *id = g_strdup_printf("$%u", history->len);
	json_object *list = put_list(exchange->body, "accessTypes");

	put_text(put_text(exchange->body, "dataId", id), "description", name);
	for (size_t i = 0; i < G_N_ELEMENTS(accesses); i++)
		json_object_array_add(
		    list, json_object_new_string(accesses[i]));
	return true;
}

/* A crash always stops the run, so there is nothing to choose. */
static bool
run_set_exceptions(const struct exchange *exchange)
{
	put_list(exchange->body, "breakpoints");
	return true;
}

const struct adapter_request breakpoint_requests[] = {
    {"setBreakpoints", run_set, BY_LINE, AGAIN_AT_LAUNCH},
    {"setFunctionBreakpoints", run_set, BY_FUNCTION, AGAIN_AT_LAUNCH},
    {"setDataBreakpoints", run_set, BY_DATA, AGAIN_AT_LAUNCH},
    {"dataBreakpointInfo", run_data_info, 0, AFTER_LAUNCH},
    {"setExceptionBreakpoints", run_set_exceptions, 0, AT_ANY_TIME}, {0}};
