/* The text of the traced program's source files, where they can be found. */
#ifndef INPUT_SOURCE_H
#define INPUT_SOURCE_H

#include "mttrace.h"

struct source {
	char **lines; /* Line 1 first; fit to print, with tabs expanded. */
	size_t line_count;
};

/* The position's file, or NULL. It is read once, and kept until exit. */
const struct source *source_of(const struct mt_position *);

/* The position's line without its indentation, or "". */
const char *source_line(const struct mt_position *);

#endif
