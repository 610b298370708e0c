#ifndef COMMANDS_STATS_H
#define COMMANDS_STATS_H

#include "cli/command.h"

/* What bare `mttrace` runs: stats, and what to ask next. */
extern const struct command summary_command;

#endif
