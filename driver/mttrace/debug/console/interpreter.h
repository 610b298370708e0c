/* Finds the command that a line names, and runs or completes it. */
#ifndef DEBUG_INTERPRETER_H
#define DEBUG_INTERPRETER_H

#include "debug/console/console.h"

bool console_run(struct console *, const char *line, GError **);

/* Whether a word is a command's full name, or one of its short forms. */
bool console_has_command(const char *word);

/*
 * The words, sorted, that could end a line. `*start` is where its last begins.
 */
GPtrArray *console_complete(struct console *, const char *line, size_t *start);

#endif
