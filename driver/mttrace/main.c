/*
 * mttrace: answers questions about traces. A request (cli/) picks a command
 * (commands/), which reads events through a session (input/), feeds them to
 * models (model/) and prints what these hold (output/, export/).
 */
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "base/output_file.h"
#include "cli/parse.h"
#include "commands/stats.h"
#include "input/trace_files.h"

static const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "commands/list.h"
#undef COMMAND
};

static int
show_usage(void)
{
	puts("usage: mttrace COMMAND [OPTIONS] [TRACE...]\n"
	     "       mttrace COMMAND [OPTIONS] -- PROGRAM [ARG...]\n\n"
	     "Reads the traces that programs built with mtcc write. With no "
	     "TRACE, it reads\nthe newest one here; with no COMMAND, it "
	     "summarises that.\n");
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		printf("  %-10s%s\n", commands[i]->name, commands[i]->summary);
	puts("\nSee 'mttrace COMMAND --help', and mttrace(1).");
	output_finish();
	return EXIT_SUCCESS;
}

static const struct command *
command_named(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		if (strcmp(name, commands[i]->name) == 0)
			return commands[i];
	return NULL;
}

static int
run(const struct command *command, int argc, char **argv)
{
	static struct request request;
	int status;

	request_parse(&request, command, argc, argv);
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
	const struct command *command = command_named(word);

	if (command != NULL)
		return run(command, argc - 1, argv + 1);
	if (strcmp(word, "help") == 0 && argc > 2 && command_named(argv[2]))
		return run(
		    command_named(argv[2]), 2, (char *[]){"", "--help", NULL});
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
		fail("'%s' is neither a command nor a trace; see "
		     "'mttrace --help'",
		    word);
	return run(&summary_command, argc, argv);
}
