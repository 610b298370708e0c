/*
 * mttrace: answers questions about traces. The command line (cli/) picks a
 * command (commands/), which opens the traces (input/), runs analyses over
 * their events (analysis/, with state/) and prints the results (output/,
 * export/, report/).
 */
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "base/output_file.h"
#include "cli/mistakes.h"
#include "cli/parse.h"
#include "commands/commands.h"
#include "input/traces/trace_files.h"

/* Each row has a heading or a command. */
static const struct {
	const char *heading;
	const struct command *command;
} menu[] = {
#define HEADING(text) {.heading = (text)},
#define COMMAND(name) {.command = &name##_command},
#include "commands/list.h"
};

#undef COMMAND
#undef HEADING

static const struct command *const commands[] = {
#define HEADING(text)
#define COMMAND(name) &name##_command,
#include "commands/list.h"
    NULL};

static int
show_usage(void)
{
	puts(
	    "usage: mttrace COMMAND [OPTIONS] [TRACE...]\n"
	    "       mttrace COMMAND [OPTIONS] -- PROGRAM [ARG...]\n\n"
	    "A program that was built with mtcc writes a trace when it runs. With no TRACE,\n"
	    "mttrace reads the newest one in this directory. With no COMMAND, it summarises\n"
	    "the trace and suggests what to ask next.");
	for (size_t i = 0; i < G_N_ELEMENTS(menu); i++) {
		const struct command *command = menu[i].command;

		if (command == NULL)
			printf("\n%s:\n", menu[i].heading);
		else
			printf("  %-10s%s\n", command->name, command->summary);
	}
	puts("\nSee 'mttrace COMMAND --help', and mttrace(1).");
	output_finish();
	return EXIT_SUCCESS;
}

static int
run(const struct command *command, int argc, char **argv)
{
	static struct request request;
	int status;

	request_parse(&request, commands, command, argc, argv);
	if (request.output != NULL && !command->records) {
		if (is_trace_name(request.output))
			fail("%s: that is a trace's name; give -o another",
			    request.output);
		output_redirect(request.output);
	}
	status = command->run(&request);
	output_finish();
	return status;
}

int
main(int argc, char **argv)
{
	const char *word = argc > 1 ? argv[1] : "--";
	const struct command *command = command_named(commands, word);

	catch_library_errors();
	if (command != NULL)
		return run(command, argc - 1, argv + 1);
	if (strcmp(word, "help") == 0 && argc > 2) {
		if ((command = command_named(commands, argv[2])) == NULL)
			refuse_command(commands, argv[2]);
		return run(command, 2, (char *[]){"", "--help", NULL});
	}
	if (g_strv_contains(
		(const char *[]){"--help", "-h", "help", NULL}, word))
		return show_usage();
	if (strcmp(word, "--version") == 0) {
		puts("mttrace " MTCC_VERSION);
		output_finish();
		return EXIT_SUCCESS;
	}
	if (*word != '-' && !is_trace_name(word) &&
	    !g_file_test(word, G_FILE_TEST_EXISTS))
		refuse_command(commands, word);
	return run(&summary_command, argc, argv);
}
