/* The tables of commands, and what their functions share. */
#ifndef DEBUG_COMMANDS_H
#define DEBUG_COMMANDS_H

#include "debug/console/console.h"
#include "debug/symbols/error.h"

#define SPACES " \t\r\n"

/* A command as it was typed. */
struct call {
	struct console *console;
	struct debugger *debugger;
	GString *out;
	const char *format; /* What followed a slash, as in print/x, or "". */
	const char *text;   /* The rest, without spaces around it. */
	int variant;	    /* From the command's row. */
	GError **error;
};

struct console_command {
	const char *names; /* The full name, then short ones, between spaces. */
	const char *usage, *help;
	bool (*run)(const struct call *);
	int variant;
	bool repeats; /* An empty line runs it again. */
};

/* Each ends with a row of zeros. Those for `info` are named "info-X". */
extern const struct console_command moving_commands[], stopping_commands[],
    stack_commands[], value_commands[], past_commands[], setting_commands[];

/* An empty text leaves the number as it is. */
bool call_number(const struct call *, const char *text, int64_t *number);

/* Returns a copy of the first word, and moves `*text` to the next. */
char *take_word(const char **text);

/* Splits "X if CONDITION". Returns a copy of X; with no "if", `*condition` is
 * "". */
char *split_condition(const char *text, const char **condition);

/* Looks from the selected frame. */
struct frame_target call_target(const struct call *);

/* Writes the expressions of `display`. */
void write_displays(struct console *);

#endif
