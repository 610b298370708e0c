#include "cli/help.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

#define HELP_COLUMN 24
#define LINE_WIDTH 80

static void
show_usage(const struct command *command)
{
	static const char *const runs[] = {
	    "-- PROGRAM [ARG...]", "--pid=PID --duration=TIME"};
	const char *start = command->records ? "-o DIR" :
	    command->takes_two_runs	     ? "[OPTIONS] TRACE" :
					       "[OPTIONS]";

	if (!command->records)
		printf("usage: mttrace %s %s %s\n", command->name, start,
		    command->takes_two_runs ? "TRACE" : "[TRACE...]");
	for (size_t i = 0; i < G_N_ELEMENTS(runs); i++)
		printf("%6s mttrace %s %s %s\n",
		    command->records && i == 0 ? "usage:" : "", command->name,
		    start, runs[i]);
}

static void
show_option(const struct command_option *option)
{
	g_auto(GStrv) words = g_strsplit(option->help, " ", 0);
	bool has_letter = strcmp(option->name, "output") == 0 ||
	    strcmp(option->name, "help") == 0;
	int column =
	    has_letter ? printf("  -%c, ", *option->name) : printf("  ");

	column += printf("--%s", option->name);
	if (option->argument != NULL)
		column += printf("=%s", option->argument);
	for (char **word = words; *word != NULL; word++) {
		if (word == words ? column > HELP_COLUMN - 2 :
				    column + strlen(*word) >= LINE_WIDTH) {
			putchar('\n');
			column = 0;
		}
		column +=
		    printf("%*s%s", MAX(HELP_COLUMN - column, 1), "", *word);
	}
	putchar('\n');
}

void
help_show(const struct command *command, const struct option_group *group)
{
	show_usage(command);
	printf("\n%s\n", command->summary);
	for (; group->heading != NULL; group++) {
		const struct command_option *option = group->options;

		if (option == NULL || option->name == NULL)
			continue;
		printf("\n%s:\n", group->heading);
		for (; option->name != NULL; option++)
			show_option(option);
	}
	printf("\nSee mttrace-%s(1) for more.\n", command->name);
}
