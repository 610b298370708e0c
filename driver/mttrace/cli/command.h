/* How a command describes itself to the option parser and to --help. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "input/request.h"

/* An option that only one command takes. */
struct command_option {
	const char *name;     /* Without its dashes. */
	const char *argument; /* Such as "N"; NULL for a switch. */
	const char *help;
	/*
	 * Receives the argument, or "" for a switch, if the option is given. If
	 * `argument` is "LIST", the arguments of a repeated option are joined
	 * by commas.
	 */
	const char **value;
};

struct command {
	const char *name;
	const char *summary;		      /* One line, for --help. */
	const struct command_option *options; /* NULL, or ends in zeros. */
	unsigned formats; /* What --format may name; 0 if there is no choice. */
	size_t top;	  /* The default of --top; 0 if it has no tables. */
	/* It takes -o for a directory, and neither traces nor filters. */
	bool records;
	bool takes_two_runs;
	/* It must see every event, though it may take a --window. */
	bool refuses_filters;
	/* Its answer would be wrong if parts of the run were missing. */
	bool refuses_samples;
	/*
	 * Prints to stdout, which -o has redirected, and returns the exit
	 * status. It checks its options before it opens a session, since that
	 * may run a program.
	 */
	int (*run)(const struct request *);
};

#define DEFAULT_TOP 20

#endif
