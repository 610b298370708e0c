#include "cli/parse.h"

#include <getopt.h>
#include <glib.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "base/output_file.h"
#include "cli/argument.h"
#include "cli/help.h"
#include "cli/mistakes.h"
#include "input/source_paths.h"

#define MAX_JOBS CPU_SETSIZE
#define MAX_OWNERS 3
#define FIRST_OPTION 256 /* What getopt_long() returns for options[0]. */

/* In the order of enum format. */
static const char *const format_names[] = {
    "text", "csv", "json", "jsonl", "dot"};

/* The arguments of the options that commands share. */
static struct {
	const char *function, *file, *under, *thread, *between, *window, *jobs;
	const char *source_map, *format, *top, *output, *help, *pid, *duration;
} given;

static const struct command_option filter_options[] = {
    {"fn", "GLOB", "only code written in these functions", &given.function},
    {"file", "GLOB", "only code written in these files", &given.file},
    {"under", "GLOB", "only what these functions do, with all that they call",
	&given.under},
    {"thread", "N", "only this thread of each process", &given.thread},
    {"between", "MARK,MARK", "only what happens between these marks",
	&given.between},
    {0}};

static const struct command_option reading_options[] = {
    {"window", "A..B",
	"only from A up to B: event names, shares (40%) or times (1.5s)",
	&given.window},
    {"jobs", "N", "threads to read with (default: one for each core)",
	&given.jobs},
    {"source-map", "FROM=TO", "look under TO for source compiled under FROM",
	&given.source_map},
    {0}};

static const struct command_option process_options[] = {
    {"pid", "PID", "record this paused or standby process", &given.pid},
    {"duration", "TIME", "how long to record it, such as 2s or 500ms",
	&given.duration},
    {0}};

static GStrv
formats_of(const struct command *command)
{
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();

	for (size_t i = 0; i < G_N_ELEMENTS(format_names); i++)
		if (command->formats & 1u << i)
			g_strv_builder_add(names, format_names[i]);
	return g_strv_builder_end(names);
}

static void
add_option(GArray *options, struct command_option option)
{
	g_array_append_val(options, option);
}

static void
add_options(GArray *options, const struct command_option *more)
{
	for (; more != NULL && more->name != NULL; more++)
		add_option(options, *more);
}

static GArray *
options_new(void)
{
	return g_array_new(true, true, sizeof(struct command_option));
}

static GArray *
input_options_of(const struct command *command)
{
	GArray *all = options_new();

	if (!command->records)
		add_options(all, reading_options);
	add_options(all, process_options);
	return all;
}

static GArray *
output_options_of(const struct command *command)
{
	GArray *all = options_new();
	g_auto(GStrv) formats = formats_of(command);
	g_autofree char *format_help = g_strjoinv(", ", formats);
	g_autofree char *top_help = command->top == SIZE_MAX ?
	    g_strdup("rows to show in text (default all)") :
	    g_strdup_printf("rows to show%s (default %zu; 0 for all)",
		command->formats != 0 ? " in text" : "", command->top);

	if (command->formats != 0)
		add_option(all,
		    (struct command_option){"format", "FORMAT",
			g_intern_string(format_help), &given.format});
	if (command->top != 0)
		add_option(all,
		    (struct command_option){
			"top", "N", g_intern_string(top_help), &given.top});
	add_option(all,
	    (struct command_option){"output", command->records ? "DIR" : "FILE",
		command->records ? "where the traces go" : "write to a file",
		&given.output});
	add_option(all,
	    (struct command_option){
		"help", NULL, "show this help", &given.help});
	return all;
}

static const struct command_option *
filters_of(const struct command *command)
{
	return command->records || command->refuses_filters ? NULL :
							      filter_options;
}

/* Returns all the options that a command takes, and then a row of zeros. */
static GArray *
options_of(const struct command *command)
{
	g_autoptr(GArray) input = input_options_of(command);
	g_autoptr(GArray) output = output_options_of(command);
	GArray *all = options_new();

	add_options(all, command->options);
	add_options(all, filters_of(command));
	add_options(all, (void *)input->data);
	add_options(all, (void *)output->data);
	return all;
}

static __attribute__((noreturn)) void
show_help(const struct command *command)
{
	g_autoptr(GArray) input = input_options_of(command);
	g_autoptr(GArray) output = output_options_of(command);

	help_show(command,
	    (struct option_group[]){{"Options", command->options},
		{"Filters", filters_of(command)},
		{"Input", (void *)input->data},
		{"Output", (void *)output->data}, {0}});
	output_finish();
	exit(EXIT_SUCCESS);
}

static bool
has_option(const struct command *command, const char *name)
{
	g_autoptr(GArray) options = options_of(command);

	for (size_t i = 0; i < options->len; i++)
		if (strcmp(
			g_array_index(options, struct command_option, i).name,
			name) == 0)
			return true;
	return false;
}

/* Names the commands that do have the option, if they are few. */
static __attribute__((noreturn)) void
refuse_option(const struct command *const *commands,
    const struct command *command, const char *word)
{
	g_autofree char *option = g_strndup(word, strcspn(word, "="));
	const char *name = option + strspn(option, "-");
	g_autoptr(GString) owners = g_string_new(NULL);
	size_t count = 0;

	if (has_option(command, name) && name == option + 2)
		fail("%s takes no argument", option);
	if (has_option(command, name))
		fail("unknown option '%s'; write --%s", option, name);
	for (; *commands != NULL; commands++)
		if (has_option(*commands, name))
			g_string_append_printf(owners, "%s%s",
			    count++ != 0 ? ", " : "", (*commands)->name);
	if (count != 0 && count <= MAX_OWNERS)
		fail("'%s' is not an option of %s, but of %s", option,
		    command->name, owners->str);
	fail(count != 0 ?
		"'%s' is not an option of %s; see 'mttrace %s --help'" :
		"unknown option '%s' for %s; see 'mttrace %s --help'",
	    option, command->name, command->name);
}

static void
list_add(char ***list, char *item)
{
	size_t length = *list == NULL ? 0 : g_strv_length(*list);

	*list = g_renew(char *, *list, length + 2);
	(*list)[length] = item;
	(*list)[length + 1] = NULL;
}

static void
take_source_map(const char *argument)
{
	const char *equals = strchr(argument, '=');
	g_autofree char *from = NULL;

	if (equals == NULL || equals[1] == '\0')
		fail("--source-map=%s: expected two paths, as in "
		     "--source-map=/build/src=$HOME/src",
		    argument);
	if (!g_file_test(equals + 1, G_FILE_TEST_EXISTS))
		notice("warning: --source-map=%s: %s does not exist", argument,
		    equals + 1);
	from = g_strndup(argument, equals - argument);
	source_map_add(from, equals + 1);
}

static void
take_option(struct request *request, const struct command_option *option,
    char *argument)
{
	static char **lists; /* Keeps the joined lists reachable. */

	if (option->value == &given.function) {
		list_add(&request->functions, argument);
	} else if (option->value == &given.file) {
		list_add(&request->files, argument);
	} else if (option->value == &given.under) {
		list_add(&request->under, argument);
	} else if (option->value == &given.source_map) {
		take_source_map(argument);
	} else if (g_strcmp0(option->argument, "LIST") == 0 &&
	    *option->value != NULL) {
		argument = g_strconcat(*option->value, ",", argument, NULL);
		list_add(&lists, argument);
	}
	*option->value = argument != NULL ? argument : "";
}

static struct option *
getopt_table(const GArray *options)
{
	struct option *table = g_new0(struct option, options->len + 1);

	for (size_t i = 0; i < options->len; i++) {
		const struct command_option *option =
		    &g_array_index(options, struct command_option, i);

		table[i] = (struct option){option->name,
		    option->argument != NULL ? required_argument : no_argument,
		    NULL, FIRST_OPTION + (int)i};
	}
	return table;
}

static void
take_arguments(struct request *request, const struct command *const *commands,
    int argc, char **argv)
{
	const char *name = request->command->name;
	g_autoptr(GArray) options = options_of(request->command);
	g_autofree struct option *table = getopt_table(options);
	int code, at = optind;

	/* The leading dash stops getopt from moving operands past `--`. */
	while ((code = getopt_long(argc, argv, "-:ho:", table, NULL)) != -1) {
		if (code == 1)
			check_operand(commands, request->command, optarg);
		if (code == 1)
			list_add(&request->traces, optarg);
		else if (code == 'h')
			given.help = "";
		else if (code == 'o')
			given.output = optarg;
		else if (code == ':')
			fail("%s needs an argument; see 'mttrace %s --help'",
			    argv[at], name);
		else if (code == '?')
			refuse_option(commands, request->command, argv[at]);
		else
			take_option(request,
			    &g_array_index(options, struct command_option,
				code - FIRST_OPTION),
			    optarg);
		at = optind;
	}
	if (at < argc)
		request->program = argv + at + 1;
}

static void
take_marks(struct request *request, const char *marks)
{
	const char *comma = strchr(marks, ',');

	if (comma == NULL)
		fail("--between=%s: expected two labels of mtcc_mark(), as in "
		     "--between=start,stop",
		    marks);
	request->first_mark = g_strndup(marks, comma - marks);
	request->last_mark = comma + 1;
}

static enum format
format_named(const struct command *command, const char *name)
{
	g_auto(GStrv) formats = formats_of(command);
	size_t index = 0;

	argument_word("format", name, (const char *const *)formats);
	while (strcmp(format_names[index], name) != 0)
		index++;
	return 1u << index;
}

static unsigned
available_cores(void)
{
	cpu_set_t cores;

	return sched_getaffinity(0, sizeof(cores), &cores) == 0 ?
	    CPU_COUNT(&cores) :
	    1;
}

static void
take_shared_options(struct request *request)
{
	if (given.thread != NULL)
		request->thread =
		    argument_number("thread", given.thread, 1, UINT32_MAX);
	if (given.between != NULL)
		take_marks(request, given.between);
	if ((request->window = given.window) != NULL)
		argument_window(given.window, request->window_ends);
	request->jobs = given.jobs != NULL ?
	    argument_number("jobs", given.jobs, 1, MAX_JOBS) :
	    available_cores();
	if (given.format != NULL)
		request->format = format_named(request->command, given.format);
	if (given.top != NULL)
		request->top = argument_number("top", given.top, 0, SIZE_MAX);
	if (request->top == 0)
		request->top = SIZE_MAX;
	request->output = given.output;
	if (request->output != NULL && *request->output == '\0')
		fail("-o needs a path");
}

static void
take_process(struct request *request)
{
	if (given.pid == NULL && given.duration == NULL)
		return;
	if (given.pid == NULL || given.duration == NULL)
		fail(
		    "--pid and --duration go together, as in --pid=1234 --duration=2s");
	if (request->program != NULL)
		fail("give either --pid or '-- PROGRAM', not both");
	request->pid = (int)argument_number("pid", given.pid, 1, INT_MAX);
	request->duration = argument_duration("duration", given.duration);
}

void
request_parse(struct request *request, const struct command *const *commands,
    const struct command *command, int argc, char **argv)
{
	*request = (struct request){.command = command,
	    .format = FORMAT_TEXT,
	    .top = command->top,
	    .refuses_samples = command->refuses_samples ? command->name : NULL,
	    .traces = g_new0(char *, 1)};
	take_arguments(request, commands, argc, argv);
	if (given.help != NULL)
		show_help(command);
	take_shared_options(request);
	take_process(request);
	if (request->program != NULL && request->program[0] == NULL)
		fail("'--' must be followed by a program to run");
}
