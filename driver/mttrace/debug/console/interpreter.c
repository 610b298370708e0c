#include "debug/console/interpreter.h"

#include <string.h>

#include "debug/console/commands.h"

static bool run_help(const struct call *);
static bool run_info(const struct call *);

static const struct console_command own_commands[] = {
    {"help h", "[COMMAND]", "List the commands, or describe one.", run_help, 0,
	false},
    {"info i", "WHAT", "Show one of the things that are listed as `info WHAT`.",
	run_info, 0, false},
    {0}};

static const struct {
	const char *heading;
	const struct console_command *commands;
} groups[] = {{"Moving", moving_commands}, {"Stopping", stopping_commands},
    {"The stack and the source", stack_commands}, {"Values", value_commands},
    {"The whole run", past_commands}, {"Other", setting_commands},
    {NULL, own_commands}};

#define FOR_COMMANDS(command)                                         \
	for (size_t group = 0; group < G_N_ELEMENTS(groups); group++) \
		for (const struct console_command *(command) =        \
			 groups[group].commands;                      \
		    (command)->names != NULL; (command)++)

static bool
is_named(const struct console_command *command, const char *word)
{
	g_auto(GStrv) names = g_strsplit(command->names, " ", -1);

	return g_strv_contains((const char *const *)names, word);
}

static char *
full_name(const struct console_command *command)
{
	return g_strndup(command->names, strcspn(command->names, " "));
}

/* "info-X" is begun only by a word that has the "info-". */
static bool
is_begun_by(const struct console_command *command, const char *word)
{
	return g_str_has_prefix(command->names, word) &&
	    g_str_has_prefix(command->names, "info-") ==
	    g_str_has_prefix(word, "info-");
}

bool
console_has_command(const char *word)
{
	FOR_COMMANDS (command)
		if (is_named(command, word))
			return true;
	return false;
}

static const struct console_command *
find_command(const char *word, GError **error)
{
	g_autoptr(GString) choices = g_string_new(NULL);
	g_autofree char *shown = g_strdup(word);
	const struct console_command *found = NULL;
	unsigned count = 0;

	FOR_COMMANDS (command) {
		if (is_named(command, word))
			return command;
		if (*word == '\0' || !is_begun_by(command, word))
			continue;
		g_autofree char *name = full_name(found = command);

		g_string_append_printf(
		    choices, "%s%s", count++ != 0 ? ", " : "", name);
	}
	g_string_replace(choices, "info-", "info ", 0);
	if (g_str_has_prefix(word, "info-"))
		shown[strlen("info")] = ' ';
	if (count == 0)
		debug_set_error(
		    error, "Undefined command: \"%s\".  Try \"help\".", shown);
	else if (count > 1)
		debug_set_error(error, "Ambiguous command \"%s\": %s.", shown,
		    choices->str);
	return count == 1 ? found : NULL;
}

static void
write_help(GString *out, const struct console_command *command)
{
	g_auto(GStrv) names = g_strsplit(command->names, " ", -1);
	size_t start = out->len;

	if (g_str_has_prefix(names[0], "info-"))
		names[0][strlen("info")] = ' ';
	g_string_append_printf(out, "  %s", names[0]);
	for (char **name = names + 1;
	    *name != NULL && !g_str_has_prefix(*name, "info-"); name++)
		g_string_append_printf(out, ", %s", *name);
	g_string_append_printf(out, " %s", command->usage);
	if (out->len - start > 29)
		start = g_string_append_c(out, '\n')->len;
	g_string_append_printf(
	    out, "%*s%s\n", (int)(30 - (out->len - start)), "", command->help);
}

static bool
run_help(const struct call *call)
{
	g_autofree char *name = g_strdelimit(g_strdup(call->text), " ", '-');
	const struct console_command *found;

	if (*name != '\0') {
		if ((found = find_command(name, call->error)) != NULL)
			write_help(call->out, found);
		return found != NULL;
	}
	FOR_COMMANDS (command) {
		if (command == groups[group].commands &&
		    groups[group].heading != NULL)
			g_string_append_printf(
			    call->out, "%s:\n", groups[group].heading);
		write_help(call->out, command);
	}
	return true;
}

static bool
run_info(const struct call *call)
{
	struct call inner = *call;
	g_autofree char *word = take_word(&inner.text);
	g_autofree char *name = g_strconcat("info-", word, NULL);
	const struct console_command *command = find_command(name, call->error);

	if (command == NULL)
		return false;
	inner.variant = command->variant;
	return command->run(&inner);
}

bool
console_run(struct console *console, const char *line, GError **error)
{
	g_autofree char *text = g_strstrip(g_strdup(line));
	size_t length =
	    strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_");
	g_autofree char *word = g_strndup(text, MAX(length, 1));
	struct call call = {console, console->debugger, console->out, "",
	    text + length, 0, error};
	const struct console_command *command;
	g_autofree char *format = NULL;

	if (*text == '\0' || *text == '#')
		return true;
	g_clear_pointer(&console->repeat, g_free);
	if ((command = find_command(word, error)) == NULL)
		return false;
	call.text += strspn(call.text, SPACES);
	if (*call.text == '/' && g_str_has_prefix(command->usage, "[/"))
		call.format = (format = take_word(&call.text)) + 1;
	call.variant = command->variant;
	console->debugger->timeline->is_interrupted = false;
	if (!command->run(&call))
		return false;
	if (command->repeats && console->repeat == NULL)
		console->repeat = g_steal_pointer(&text);
	if (!console->debugger->timeline->is_interrupted)
		return true;
	console->debugger->timeline->is_interrupted = false;
	return debug_fail(error, "Interrupted.");
}

static void
offer_word(GHashTable *words, const char *word, const char *prefix)
{
	if (*word != '\0' && g_str_has_prefix(word, prefix))
		g_hash_table_add(words, g_strndup(word, strcspn(word, " (")));
}

static void
offer_members(GHashTable *words, const struct declaration *type,
    const char *prefix, unsigned depth)
{
	if (type_is(type, DECLARED_POINTER) || type_is_reference(type))
		type = type_target(type);
	if (!type_is_record(type) || depth > 4)
		return;
	FOR_CHILDREN (child, type_resolve(type)) {
		offer_word(words, child->name, prefix);
		if (*child->name == '\0')
			offer_members(words, child->type, prefix, depth + 1);
	}
}

static void
offer_names(struct debugger *debugger, GHashTable *words, const char *prefix)
{
	const struct mt_program *program = debugger->session->program;
	GHashTableIter names;
	void *name;

	for (int is_argument = 0; is_argument < 2; is_argument++) {
		g_autoptr(GPtrArray) variables = scope_variables(
		    debugger_frame(debugger)->scope, is_argument);

		for (unsigned i = 0; i < variables->len; i++)
			offer_word(words,
			    ((struct declaration *)variables->pdata[i])->name,
			    prefix);
	}
	g_hash_table_iter_init(&names, debugger->symbols->values);
	while (g_hash_table_iter_next(&names, &name, NULL))
		offer_word(words, name, prefix);
	for (size_t i = 0; i < program->function_count; i++) {
		const struct mt_function *function = program->functions[i];
		const struct declaration *scope =
		    debugger->symbols->sites[function->site].declaration;
		const char *slash = strrchr(function->position->file, '/');

		offer_word(words, scope != NULL ? scope->name : "", prefix);
		offer_word(words,
		    slash != NULL ? slash + 1 : function->position->file,
		    prefix);
	}
}

/* The expression before a member is taken to have no spaces in it. */
static bool
offer_members_after(struct debugger *debugger, GHashTable *words,
    const char *line, size_t start)
{
	size_t end = start - (line[start - 1] == '.' ? 1 : 2), first = end;
	struct frame_target target =
	    debugger_target(debugger, debugger_frame(debugger));
	const struct declaration *type;
	bool is_named_type;

	if (line[start - 1] != '.' &&
	    (start < 2 || strncmp(line + end, "->", 2) != 0))
		return false;
	while (first > 0 && strchr(" *&!(", line[first - 1]) == NULL)
		first--;
	g_autofree char *text = g_strndup(line + first, end - first);

	if (evaluate_type(&target.target, text, &type, &is_named_type, NULL))
		offer_members(words, type, line + start, 0);
	return true;
}

static int
compare_words(gconstpointer a, gconstpointer b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *
console_complete(struct console *console, const char *line, size_t *start)
{
	g_autoptr(GHashTable) words =
	    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	GPtrArray *sorted = g_ptr_array_new_with_free_func(g_free);
	bool is_first = strchr(line, ' ') == NULL;
	bool is_info =
	    g_str_has_prefix(line, "info ") || g_str_has_prefix(line, "i ");
	GHashTableIter all;
	void *word;

	for (*start = is_first ? 0 : strlen(line); *start > 0 &&
	    (g_ascii_isalnum(line[*start - 1]) ||
		strchr("_:", line[*start - 1]) != NULL);)
		--*start;
	FOR_COMMANDS (command)
		if (g_str_has_prefix(command->names, "info-") ? is_info :
								is_first)
			offer_word(words,
			    command->names + (is_info ? strlen("info-") : 0),
			    line + *start);
	if (!is_first && !is_info &&
	    !offer_members_after(console->debugger, words, line, *start))
		offer_names(console->debugger, words, line + *start);
	g_hash_table_iter_init(&all, words);
	while (g_hash_table_iter_next(&all, &word, NULL))
		g_ptr_array_add(sorted, g_strdup(word));
	g_ptr_array_sort(sorted, compare_words);
	return sorted;
}
