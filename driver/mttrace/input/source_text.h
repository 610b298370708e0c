/* The text of the traced program's source files, where they can be found. */
#ifndef INPUT_SOURCE_TEXT_H
#define INPUT_SOURCE_TEXT_H

#include <time.h>

#include "mttrace.h"

struct source {
	char **lines; /* Line 1 first; fit to print, with tabs expanded. */
	size_t line_count;
	time_t modified;
};

/* The position's file, or NULL. It is read once, and kept until exit. */
const struct source *source_of(const struct mt_position *);

/* Whether it was written after the first of the traces. */
bool source_is_newer(const struct source *, const struct mt_program *);

/* The position's line without its indentation, or "". */
const char *source_line(const struct mt_position *);

/* Tells the user that source_of() found none. */
void source_warn_of_loss(const struct mt_position *);

#endif
