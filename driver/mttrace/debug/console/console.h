/*
 * The debugger's commands, by gdb's names. The terminal runs them, and so does
 * an editor's debug console. Their output is text, which the front end takes.
 */
#ifndef DEBUG_CONSOLE_H
#define DEBUG_CONSOLE_H

#include "debug/engine/motion.h"

struct console {
	struct debugger *debugger; /* `inferior` replaces it. */
	GString *out;
	/* If not NULL, this is called to take the output when there is much. */
	void (*flush)(struct console *);

	enum direction direction; /* Of the commands that have no "reverse-". */
	struct print_style style; /* What `set print` has chosen. */
	GPtrArray *displays; /* Expressions, or NULL where one was deleted. */
	/* Gives the file that `list` is in. */
	const struct mt_position *listed;
	unsigned next_line;
	uint64_t next_address; /* For `x`. */
	GArray *findings;      /* NULL until they are asked for. */
	char *repeat;	       /* What an empty line does, or NULL. */
	bool has_moved, has_quit;
};

/* The console takes the debugger. */
struct console *console_new(struct debugger *);
void console_free(struct console *);

/* Replaces the debugger, and so drops its breakpoints. */
bool console_open_process(
    struct console *, const struct mt_process *, GError **);

/* Lets the front end take the output so far. */
void console_offer(struct console *);

#endif
