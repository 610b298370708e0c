/* The text of the traced program's source files, where they can be found. */
#ifndef INPUT_SOURCE_TEXT_H
#define INPUT_SOURCE_TEXT_H

#include <time.h>

#include "mttrace.h"

struct source {
	char **lines; /* Line 1 first; fit to print, with tabs expanded. */
	size_t line_count;
	char *text; /* Holds most of the lines. */
	time_t modified;
	char *checksum; /* The MD5 of its bytes, in hexadecimal. */
};

/* The position's file, or NULL. It is read once, and kept until exit. */
const struct source *source_of(const struct mt_position *);

/* The same if its checksum is right, or else NULL. It leads to no warning. */
const struct source *source_if_unchanged(const struct mt_position *);

/*
 * Whether the position's file is no longer what was compiled. Where the
 * compiler gave no checksum, this asks whether it is newer than the trace.
 */
bool source_has_changed(const struct mt_position *, const struct mt_program *);

/* A line without its indentation, or "" if the file has no such line. */
const char *source_trimmed_line(const struct source *, unsigned number);

/* The position's line without its indentation, or "". */
const char *source_line(const struct mt_position *);

/* Tells the user that source_of() found none. */
void source_warn_of_loss(const struct mt_position *);

/* Warns of the changed files among those that source_of() has given. */
void source_warn_of_changes(const struct mt_program *);

#endif
