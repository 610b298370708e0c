/* The requests for variables and expressions. */
#include <inttypes.h>
#include <string.h>

#include "debug/dap/requests.h"
#include "debug/expression/collections.h"
#include "debug/expression/containers.h"

/* An editor that wants more elements than this asks for them in pages. */
#define ELEMENTS_MAX 1000

/* Those of a map or a list are found in order, and no further than this. */
#define NODES_MAX (1 << 18)

struct child {
	char *name, *expression;
	struct value value;
};

static void
clear_child(void *data)
{
	struct child *child = data;

	g_free(child->name);
	g_free(child->expression);
}

/* Takes both strings. */
static void
add_child(GArray *children, char *name, char *expression, struct value value)
{
	struct child child = {name, expression, value};

	g_array_append_val(children, child);
}

/* A pointer to a structure shows its members, as a reference does. */
static struct value
look_through(struct target *target, struct value value)
{
	if (type_is_reference(value.type) ||
	    (type_is(value.type, DECLARED_POINTER) &&
		type_is_record(type_target(value.type))))
		return value_pointee(target, &value);
	return value;
}

static bool
has_elements(struct target *target, const struct value *value,
    struct container *elements)
{
	if (!type_is(value->type, DECLARED_ARRAY))
		return container_of(target, value, elements) &&
		    elements->certainty <= BYTE_LAST_SEEN;
	*elements = container_of_array(value);
	return true;
}

static bool
has_children(struct target *target, const struct value *value)
{
	if (type_is(value->type, DECLARED_POINTER)) {
		struct number address = value_number(target, value);

		return address.certainty <= BYTE_LAST_SEEN &&
		    address.integer != 0 &&
		    type_size(type_target(value->type)) != 0 &&
		    !type_is(type_target(value->type), DECLARED_SIGNATURE);
	}
	return value->certainty <= BYTE_LAST_SEEN &&
	    (type_is_record(value->type) ||
		type_is(value->type, DECLARED_ARRAY));
}

static void
add_variables(GArray *children, struct target *target)
{
	for (int is_argument = 1; is_argument >= 0; is_argument--) {
		g_autoptr(GPtrArray) variables =
		    scope_variables(target->scope, is_argument);

		for (unsigned i = 0; i < variables->len; i++) {
			const struct declaration *variable =
			    variables->pdata[i];

			if (symbols_find_local(target->scope, variable->name) ==
			    variable)
				add_child(children, g_strdup(variable->name),
				    g_strdup(variable->name),
				    value_of_variable(target, variable));
		}
	}
}

static void
add_members(GArray *children, struct target *target,
    const struct handle *handle, const struct value *record)
{
	const char *sign =
	    type_is(handle->value.type, DECLARED_POINTER) ? "->" : ".";

	FOR_CHILDREN (member, type_resolve(record->type)) {
		struct value value = value_child(target, record, member);
		GString *name = g_string_new(member->name);

		if (name->len == 0)
			type_write(name, member->type, "");
		add_child(children, g_string_free(name, false),
		    *member->name != '\0' ? g_strconcat(handle->expression,
						sign, member->name, NULL) :
					    g_strdup(handle->expression),
		    value);
	}
}

/* A map is indexed by key, so an element's expression is made from its address.
 */
static void
add_nodes(GArray *children, struct target *target,
    const struct collection *collection, uint64_t start, uint64_t count)
{
	g_autoptr(GArray) elements = collection_elements(
	    target, collection, start < NODES_MAX ? start + count : 0);

	for (uint64_t i = start; i < elements->len; i++) {
		struct value element = g_array_index(elements, struct value, i);
		GString *expression = g_string_new("(*(");

		type_write(expression, type_pointer_to(element.type), "");
		g_string_append_printf(
		    expression, ")0x%" PRIx64 ")", element.address);
		add_child(children, g_strdup_printf("[%" PRIu64 "]", i),
		    g_string_free(expression, false), element);
	}
}

static GArray *
children_of(struct target *target, const struct handle *handle, uint64_t start,
    uint64_t count)
{
	GArray *children = g_array_new(false, false, sizeof(struct child));
	struct value value = look_through(target, handle->value);
	struct container elements;
	struct collection collection;

	g_array_set_clear_func(children, clear_child);
	if (handle->is_scope)
		add_variables(children, target);
	else if (has_elements(target, &value, &elements))
		for (uint64_t i = start;
		    i < elements.length && i - start < count; i++)
			add_child(children, g_strdup_printf("[%" PRIu64 "]", i),
			    g_strdup_printf(
				"%s[%" PRIu64 "]", handle->expression, i),
			    container_element(&elements, i));
	else if (collection_of(target, &value, &collection))
		add_nodes(children, target, &collection, start, count);
	else if (type_is_record(value.type))
		add_members(children, target, handle, &value);
	else
		add_child(children, g_strconcat("*", handle->expression, NULL),
		    g_strconcat("(*", handle->expression, ")", NULL),
		    value_pointee(target, &value));
	return children;
}

static int64_t
add_handle(struct adapter *adapter, struct handle handle)
{
	g_array_append_val(adapter->handles, handle);
	return adapter->handles->len;
}

/*
 * Puts the value's text under `key`, with its type and a handle for its parts.
 */
static void
put_value(const struct exchange *exchange, json_object *object, const char *key,
    struct frame_target *target, const struct child *child)
{
	bool is_hex = member_truth(
	    member_of(exchange->arguments, "format", json_type_object), "hex",
	    false);
	g_autoptr(GString) text = g_string_new(NULL);
	struct value value = type_is_reference(child->value.type) ?
	    value_pointee(&target->target, &child->value) :
	    child->value;
	struct container elements;
	struct collection collection;
	int64_t reference = 0;

	print_value(text, &target->target, &child->value,
	    (struct print_style){.letter = is_hex ? 'x' : 0});
	put_text(object, key, text->str);
	type_write(g_string_truncate(text, 0), child->value.type, "");
	put_text(object, "type", text->str);
	if (has_children(&target->target, &value))
		reference = add_handle(exchange->adapter,
		    (struct handle){target->frame, false, value,
			g_strdup(child->expression)});
	put_number(object, "variablesReference", reference);
	if (reference != 0 && has_elements(&target->target, &value, &elements))
		put_number(object, "indexedVariables",
		    (int64_t)MIN(elements.length, INT32_MAX));
	else if (reference != 0 &&
	    collection_of(&target->target, &value, &collection) &&
	    collection.certainty <= BYTE_LAST_SEEN)
		put_number(object, "indexedVariables",
		    (int64_t)MIN(collection.length, NODES_MAX));
}

static bool
run_scopes(const struct exchange *exchange)
{
	const struct source_frame *frame = exchange_frame(exchange);

	if (frame == NULL)
		return false;
	json_object *scope = append_object(put_list(exchange->body, "scopes"));

	put_text(
	    put_text(scope, "name", "Locals"), "presentationHint", "locals");
	put_truth(scope, "expensive", false);
	put_number(scope, "variablesReference",
	    add_handle(exchange->adapter,
		(struct handle){.frame = *frame, .is_scope = true}));
	return true;
}

/* Returns the children of the request's `variablesReference`, or NULL. */
static GArray *
find_children(const struct exchange *exchange, struct frame_target *target,
    uint64_t start, uint64_t count)
{
	const GArray *handles = exchange->adapter->handles;
	int64_t reference =
	    member_number(exchange->arguments, "variablesReference", 0);

	if (reference < 1 || reference > handles->len) {
		debug_set_error(exchange->error,
		    "There is no such variablesReference at this stop.");
		return NULL;
	}
	const struct handle *handle =
	    &g_array_index(handles, struct handle, reference - 1);

	*target = debugger_target(exchange->debugger, &handle->frame);
	return children_of(&target->target, handle, start, count);
}

static bool
run_variables(const struct exchange *exchange)
{
	int64_t count = member_number(exchange->arguments, "count", 0);
	const char *filter = member_text(exchange->arguments, "filter");
	struct frame_target target;
	g_autoptr(GArray) children = find_children(exchange, &target,
	    MAX(member_number(exchange->arguments, "start", 0), 0),
	    count > 0 ? MIN(count, ELEMENTS_MAX) : ELEMENTS_MAX);
	json_object *list = put_list(exchange->body, "variables");

	for (unsigned i = 0; children != NULL && i < children->len; i++) {
		const struct child *child =
		    &g_array_index(children, struct child, i);

		if (strcmp(filter, *child->name == '[' ? "named" : "indexed") ==
		    0)
			continue;
		json_object *item =
		    put_text(append_object(list), "name", child->name);

		put_value(exchange,
		    put_text(item, "evaluateName", child->expression), "value",
		    &target, child);
	}
	return children != NULL;
}

bool
exchange_child(
    const struct exchange *exchange, const char *name, struct value *value)
{
	struct frame_target target;
	g_autoptr(GArray) children = find_children(exchange, &target,
	    *name == '[' ? g_ascii_strtoull(name + 1, NULL, 10) : 0, 1);

	for (unsigned i = 0; children != NULL && i < children->len; i++) {
		if (strcmp(g_array_index(children, struct child, i).name,
			name) == 0) {
			*value = g_array_index(children, struct child, i).value;
			return true;
		}
	}
	return debug_fail(
	    exchange->error, "There is no variable %s there.", name);
}

/* Commands look from the frame that the editor has selected. */
static void
select_frame(struct debugger *debugger, const struct source_frame *frame)
{
	if (frame->activation.thread != debugger->thread)
		debugger_select_thread(
		    debugger, frame->activation.thread, NULL);
	for (unsigned i = 0; i < debugger->frames->len; i++) {
		const struct source_frame *own = frame_in(debugger->frames, i);

		if (own->activation.stream == frame->activation.stream &&
		    own->activation.depth == frame->activation.depth &&
		    own->inlined == frame->inlined)
			debugger->selected = i;
	}
}

static bool
run_command(const struct exchange *exchange, struct source_frame frame,
    const char *line)
{
	struct console *console = exchange->adapter->console;

	select_frame(console->debugger, &frame);
	console->has_moved = false;
	bool is_done = console_run(console, line, exchange->error);

	put_text(exchange->body, "result", g_strchomp(console->out->str));
	put_number(exchange->body, "variablesReference", 0);
	g_string_truncate(console->out, 0);
	if (console->has_moved)
		adapter_report(exchange->adapter,
		    (struct stop){.reason = STOP_ARRIVED}, "goto");
	return is_done;
}

/*
 * In the debug console a line is an expression if it can be, or else a command.
 */
static bool
run_evaluate(const struct exchange *exchange)
{
	const char *text = member_text(exchange->arguments, "expression");
	const char *context = member_text(exchange->arguments, "context");
	const struct source_frame *frame = exchange_frame(exchange);
	g_autofree char *word = g_strndup(text, strcspn(text, " /"));
	g_autofree char *enclosed = g_strconcat("(", text, ")", NULL);
	g_autoptr(GError) error = NULL;
	struct child result = {NULL, enclosed, {0}};

	if (frame == NULL)
		return false;
	struct frame_target target = debugger_target(exchange->debugger, frame);

	if (evaluate_text(&target.target, text, &result.value, &error)) {
		put_value(exchange, exchange->body, "result", &target, &result);
		return true;
	}
	if ((*context == '\0' || strcmp(context, "repl") == 0) &&
	    console_has_command(word) &&
	    (strlen(word) > 2 || strchr(text, ' ') != NULL ||
		strcmp(word, "bt") == 0 || *word == 'r'))
		return run_command(exchange, *frame, text);
	return debug_fail(exchange->error, "%s", error->message);
}

static bool
run_completions(const struct exchange *exchange)
{
	const char *text = member_text(exchange->arguments, "text");
	int64_t column =
	    member_number(exchange->arguments, "column", INT32_MAX);
	g_autofree char *typed = g_strndup(text,
	    CLAMP(column, 1,
		(int64_t)strlen(text) + exchange->adapter->first_column) -
		exchange->adapter->first_column);
	g_autofree char *line = g_strconcat("print ", typed, NULL);
	size_t start;
	g_autoptr(GPtrArray) words =
	    console_complete(exchange->adapter->console, line, &start);
	json_object *list = put_list(exchange->body, "targets");

	for (unsigned i = 0; i < MIN(words->len, ELEMENTS_MAX); i++)
		put_text(append_object(list), "label", words->pdata[i]);
	return true;
}

const struct adapter_request variable_requests[] = {
    {"scopes", run_scopes, 0, AFTER_LAUNCH},
    {"variables", run_variables, 0, AFTER_LAUNCH},
    {"evaluate", run_evaluate, 0, AFTER_LAUNCH},
    {"completions", run_completions, 0, AFTER_LAUNCH}, {0}};
