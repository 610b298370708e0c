/*
 * Recognises common mistakes on a command line, and says what was probably
 * meant. `commands` is all of them, and ends in NULL.
 */
#ifndef CLI_MISTAKES_H
#define CLI_MISTAKES_H

#include "cli/command.h"

/* Returns NULL if there is no such command. */
const struct command *command_named(
    const struct command *const *commands, const char *name);

/* Fails for a first word that is not a command, an option or a file. */
__attribute__((noreturn)) void refuse_command(
    const struct command *const *commands, const char *word);

/* Fails if an operand is a program or a misplaced command, and not a trace. */
void check_operand(const struct command *const *commands,
    const struct command *, const char *operand);

#endif
