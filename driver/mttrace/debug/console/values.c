/* The commands that show values and types. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "debug/console/commands.h"
#include "debug/expression/operators.h"
#include "debug/expression/quoting.h"
#include "debug/expression/string_values.h"

#define EXAMINED_MAX 65536

static struct print_style
style_with(const struct console *console, int letter)
{
	struct print_style style = console->style;

	style.letter = (char)letter;
	style.names_type = true;
	return style;
}

static bool
read_style(
    const struct call *call, const char *format, struct print_style *style)
{
	*style = style_with(call->console, *format);
	return *format == '\0' ||
	    (format[1] == '\0' && strchr(PRINT_LETTERS, *format) != NULL) ||
	    debug_fail(call->error,
		"Undefined output format \"%s\"; use one of %s.", format,
		PRINT_LETTERS);
}

/* The variant says whether the value joins the history. */
static bool
run_print(const struct call *call)
{
	struct frame_target target = call_target(call);
	GArray *history = call->debugger->history;
	struct print_style style;
	struct value value;

	if (!read_style(call, call->format, &style) ||
	    !evaluate_text(&target.target,
		*call->text != '\0' ? call->text : "$", &value, call->error))
		return false;
	if (call->variant) {
		g_array_append_val(history, value);
		g_string_append_printf(call->out, "$%u = ", history->len);
	}
	print_value(call->out, &target.target, &value, style);
	g_string_append_c(call->out, '\n');
	return true;
}

/* The variant says whether to show members. */
static bool
run_type(const struct call *call)
{
	struct frame_target target = call_target(call);
	const struct declaration *type;
	bool is_named;

	if (!evaluate_type(
		&target.target, call->text, &type, &is_named, call->error))
		return false;
	g_string_append(call->out, "type = ");
	if (call->variant)
		type_write_body(call->out, type);
	else
		type_write(call->out,
		    is_named && type->kind == DECLARED_TYPEDEF ? type->type :
								 type,
		    "");
	g_string_append_c(call->out, '\n');
	return true;
}

struct examination {
	uint64_t count;
	char letter;
	enum basic_type unit;
};

static bool
read_examination(const struct call *call, struct examination *examination)
{
	static const char units[] = "bhwg";
	static const enum basic_type types[] = {
	    TYPE_CHAR, TYPE_SHORT, TYPE_INT, TYPE_LONG};
	char *at;

	*examination = (struct examination){
	    strtoull(call->format, &at, 10), 'x', TYPE_CODE};
	if (at == call->format)
		examination->count = 1;
	for (; *at != '\0'; at++) {
		if (strchr(units, *at) != NULL)
			examination->unit = types[strchr(units, *at) - units];
		else if (strchr(PRINT_LETTERS, *at) != NULL)
			examination->letter = *at;
		else
			return debug_fail(call->error,
			    "Undefined output format \"%c\".", *at);
	}
	if (examination->letter == 'f')
		examination->unit =
		    examination->unit == TYPE_INT ? TYPE_FLOAT : TYPE_DOUBLE;
	else if (examination->letter == 'a')
		examination->unit = TYPE_LONG;
	else if (examination->unit == TYPE_CODE || examination->letter == 's')
		examination->unit = strchr("cs", examination->letter) != NULL ?
		    TYPE_CHAR :
		    TYPE_INT;
	return examination->count <= EXAMINED_MAX ||
	    debug_fail(call->error, "At most %d items can be shown at once.",
		EXAMINED_MAX);
}

/* Returns how many bytes the string has, as far as it is shown. */
static uint64_t
examine_string(
    const struct call *call, struct target *target, const struct value *first)
{
	g_autoptr(GString) text = g_string_new(NULL);

	string_write(
	    call->out, target, first, 0, STRING_TO_NUL, PRINT_ELEMENTS);
	string_read(target, *first, text, PRINT_ELEMENTS - 1);
	return text->len + 1;
}

static bool
run_examine(const struct call *call)
{
	struct frame_target target = call_target(call);
	uint64_t *address = &call->console->next_address;
	struct examination how;

	if (!read_examination(call, &how) ||
	    !call_number(call, call->text, (int64_t *)address))
		return false;
	uint64_t size = type_size(type_basic(how.unit));
	uint64_t columns = how.letter == 's' ? 1 : MIN(16 / size, 8);

	for (uint64_t i = 0; i < how.count; i++) {
		struct value value =
		    value_at(&target.target, type_basic(how.unit), *address);

		if (i % columns == 0) {
			print_address(
			    call->out, call->debugger->symbols, *address);
			g_string_append_c(call->out, ':');
		}
		g_string_append_c(call->out, '\t');
		if (how.letter == 's')
			size = examine_string(call, &target.target, &value);
		else
			print_value(call->out, &target.target, &value,
			    (struct print_style){.letter = how.letter == 'x' ?
				    'z' :
				    how.letter});
		*address += size;
		if ((i + 1) % columns == 0 || i + 1 == how.count)
			g_string_append_c(call->out, '\n');
	}
	call->console->repeat = g_strconcat("x/", call->format, NULL);
	return true;
}

/* An entry is a format's letter or a space, and then the expression. */
static bool
write_display(struct console *console, unsigned n, GError **error)
{
	const char *entry = console->displays->pdata[n];
	struct frame_target target = debugger_target(
	    console->debugger, debugger_frame(console->debugger));
	struct value value;

	if (entry == NULL)
		return false;
	g_autoptr(expression_tree) tree = expression_parse(
	    entry + 1, target.target.symbols, target.target.scope, error);
	g_autoptr(GError) problem = NULL;

	if (tree == NULL ||
	    !expression_check_names(
		target.target.symbols, target.target.scope, tree, error))
		return false;
	g_string_append_printf(console->out, "%u: ", n + 1);
	if (*entry != ' ')
		g_string_append_printf(console->out, "/%c ", *entry);
	g_string_append_printf(console->out, "%s = ", entry + 1);
	if (evaluate(&target.target, tree, &value, &problem))
		print_value(console->out, &target.target, &value,
		    style_with(console, *entry != ' ' ? *entry : 0));
	else
		g_string_append_printf(
		    console->out, "<error: %s>", problem->message);
	g_string_append_c(console->out, '\n');
	return true;
}

void
write_displays(struct console *console)
{
	for (unsigned n = 0; n < console->displays->len; n++)
		write_display(console, n, NULL);
}

static bool
run_display(const struct call *call)
{
	GPtrArray *displays = call->console->displays;
	struct print_style style;

	if (*call->text == '\0') {
		write_displays(call->console);
		return true;
	}
	if (!read_style(call, call->format, &style))
		return false;
	g_ptr_array_add(displays,
	    g_strdup_printf(
		"%c%s", style.letter != 0 ? style.letter : ' ', call->text));
	if (write_display(call->console, displays->len - 1, call->error))
		return true;
	g_ptr_array_remove_index(displays, displays->len - 1);
	return false;
}

static bool
run_undisplay(const struct call *call)
{
	GPtrArray *displays = call->console->displays;
	int64_t number = 0;

	if (!call_number(call, call->text, &number))
		return false;
	if (*call->text != '\0' && (number < 1 || number > displays->len))
		return debug_fail(
		    call->error, "No display number %s.", call->text);
	for (unsigned n = 0; n < displays->len; n++)
		if (number == 0 || number == n + 1)
			g_clear_pointer(&displays->pdata[n], g_free);
	return true;
}

const struct console_command value_commands[] = {
    {"print p inspect call", "[/FORMAT] EXPRESSION",
	"Show a value, and keep it as $N.", run_print, true, false},
    {"output", "[/FORMAT] EXPRESSION", "Show a value alone.", run_print, false,
	false},
    {"x", "[/NFU] ADDRESS", "Show N units of memory in a format.", run_examine,
	0, true},
    {"whatis", "EXPRESSION", "Show the name of a type.", run_type, false,
	false},
    {"ptype", "EXPRESSION", "Show a type in full.", run_type, true, false},
    {"display", "[/FORMAT] [EXPRESSION]", "Show a value at every stop.",
	run_display, 0, false},
    {"undisplay", "[N]", "Stop showing one, or all.", run_undisplay, 0, false},
    {0}};
