/* Pairs the lines of two versions of a function, keeping their order. */
#ifndef ANALYSIS_COMPARE_LINE_ALIGNMENT_H
#define ANALYSIS_COMPARE_LINE_ALIGNMENT_H

#include <glib.h>
#include <stdint.h>

/* What is known of a line that has code. */
struct line_shape {
	unsigned number;
	uint64_t columns;  /* A bit for each column with code, modulo 64. */
	uint64_t features; /* A bit for each thing that the code does. */
	uint64_t events;   /* How many it made. */
	uint64_t text;	   /* A fingerprint, or 0 if the source is gone. */
	/* Of an old line; NULL if it has none. */
	const struct line_shape *twin;
};

/* Sets the twins of the old lines. Both arrays are in order of number. */
void lines_align(const GPtrArray *old, const GPtrArray *new);

#endif
