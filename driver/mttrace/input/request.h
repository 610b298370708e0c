/* What the user asked for: which traces, which part of them, in what form. */
#ifndef INPUT_REQUEST_H
#define INPUT_REQUEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "input/kinds.h"

enum format {
	FORMAT_TEXT = 1 << 0,
	FORMAT_CSV = 1 << 1,
	FORMAT_JSON = 1 << 2,
	FORMAT_JSONL = 1 << 3,
	FORMAT_DOT = 1 << 4
};

#define FORMATS_TABLE (FORMAT_TEXT | FORMAT_CSV | FORMAT_JSON)

struct window_end {
	enum { END_OPEN, END_AT_NAME, END_AT_SHARE, END_AT_TIME } kind;
	const char *name;
	double share;  /* From 0 to 1. */
	uint64_t time; /* In nanoseconds since the run began. */
};

/* The options that commands share, and the operands. Lists end in NULL. */
struct request {
	const struct command *command;
	char **functions, **files; /* Globs, or NULL for no restriction. */
	char **under;		   /* The same. */
	uint32_t thread;	   /* 0 for all. */
	/* Both NULL without --between. An empty one is that end of the run. */
	const char *first_mark, *last_mark;
	const char *window; /* As it was given, or NULL. */
	struct window_end window_ends[2];
	unsigned jobs; /* Threads to read with; at least 1. */
	enum format format;
	size_t top;	    /* Rows of a text table; SIZE_MAX for all. */
	const char *output; /* -o, or NULL. */
	char **traces;	    /* May be empty. */
	char **program;	    /* What follows `--`, or NULL. */
	int pid;	    /* --pid, or 0. */
	uint64_t duration;  /* In nanoseconds. */
	/* If not NULL, the command's name: it cannot be trusted on a sample. */
	const char *refuses_samples;
};

/* Each file or directory is one run, and so is a program or a process. */
static inline size_t
request_run_count(const struct request *request)
{
	size_t count = request->program != NULL || request->pid != 0;

	for (char **trace = request->traces; *trace != NULL; trace++)
		count++;
	return count;
}

/* Whether only some times of the run are asked about. */
static inline bool
request_limits_time(const struct request *request)
{
	return request->first_mark != NULL || request->under != NULL ||
	    request->window != NULL;
}

/* Whether any filter was given. */
static inline bool
request_is_filtered(const struct request *request)
{
	return request->functions != NULL || request->files != NULL ||
	    request->thread != 0 || request_limits_time(request);
}

#endif
