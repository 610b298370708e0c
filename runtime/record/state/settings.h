/* What the user asked for, and what the process was when it started. */
#ifndef RECORD_SETTINGS_H
#define RECORD_SETTINGS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "file.h"

#define SAMPLE_WHOLE 1000000

struct settings {
	bool is_off, is_privileged, starts_paused, is_under_valgrind;
	bool has_share;	      /* MTCC_SAMPLE was given, even if it is 100%. */
	uint32_t sample;      /* In millionths; 0 for the whole run. */
	uint64_t limit, ring; /* In bytes; 0 for none. */
	uint64_t leak_scan;   /* The most memory to search at exit. */
	/* Bytes that all sharing the limit have used. */
	_Atomic uint64_t *spent;
	uint64_t stack_start;
	char name[NAME_MAX / 2];
	char command[sizeof((struct file_header){0}.command)];
	char pattern[PATH_MAX];
	char live_path[64]; /* Empty unless mttrace will read as we write. */
	char directory[PATH_MAX]; /* Empty if it is not known. */
};

extern struct settings settings;

/* Complains of each bad value, and keeps the default in its place. */
void settings_read(void);

#endif
