/* Prints a command's --help. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/command.h"

/* Some options under a heading. They end in a row of zeros. */
struct option_group {
	const char *heading;
	const struct command_option *options;
};

/* The groups end in a row of zeros. An empty group is left out. */
void help_show(const struct command *, const struct option_group *);

#endif
