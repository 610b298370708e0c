/* What a command is, and what the command line asks of it. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum format {
	FORMAT_TEXT = 1 << 0,
	FORMAT_CSV = 1 << 1,
	FORMAT_JSON = 1 << 2,
	FORMAT_JSONL = 1 << 3,
	FORMAT_DOT = 1 << 4
};

#define FORMATS_TABLE (FORMAT_TEXT | FORMAT_CSV | FORMAT_JSON)

/* The options that commands share, and the operands. Lists end in NULL. */
struct request {
	const struct command *command;
	char **functions, **files; /* Globs, or NULL for no restriction. */
	uint32_t thread;	   /* 0 for all. */
	/* Both NULL without --between. An empty one is that end of the run. */
	const char *first_mark, *last_mark;
	enum format format;
	size_t top;	    /* Rows of a text table; SIZE_MAX for all. */
	const char *output; /* -o, or NULL. */
	char **traces;	    /* May be empty. */
	char **program;	    /* What follows `--`, or NULL. */
};

/* An option of one command's own. */
struct command_option {
	const char *name;     /* Without its dashes. */
	const char *argument; /* Such as "N"; NULL for a switch. */
	const char *help;
	/*
	 * Left alone unless the option is given; a switch sets it to "". Where
	 * `argument` is "LIST", repeats are joined by commas.
	 */
	const char **value;
};

struct command {
	const char *name;
	const char *summary;		      /* One line, for --help. */
	const struct command_option *options; /* Ends in a row of zeros. */
	unsigned formats; /* What --format may name; 0 if there is no choice. */
	size_t top;	  /* The default of --top; 0 if it has no tables. */
	/* It takes -o for a directory, and neither traces nor filters. */
	bool records;
	/*
	 * Prints to stdout, which -o has redirected, and returns the exit
	 * status. It checks its options before it opens a session, since that
	 * may run a program.
	 */
	int (*run)(const struct request *);
};

#define DEFAULT_TOP 20

/* Each command's file defines its row. */
#define COMMAND(name) extern const struct command name##_command;
#include "commands/list.h"
#undef COMMAND

#endif
