/* From a command's arguments to a request. */
#ifndef CLI_PARSE_H
#define CLI_PARSE_H

#include "cli/command.h"

/*
 * Reads argv[1] onwards, and fills the command's own options too. Exits after
 * --help, or on a mistake. `commands` is all of them, and ends in NULL.
 */
void request_parse(struct request *, const struct command *const *commands,
    const struct command *, int argc, char **argv);

#endif
