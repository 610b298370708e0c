/* Declares every command. Each command's own file defines it. */
#ifndef COMMANDS_COMMANDS_H
#define COMMANDS_COMMANDS_H

#include "cli/command.h"

#define HEADING(text)
#define COMMAND(name) extern const struct command name##_command;
#include "commands/list.h"
#undef COMMAND
#undef HEADING

/* What bare `mttrace` runs: stats, followed by what to ask next. */
extern const struct command summary_command;

#endif
