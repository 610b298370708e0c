/* What happened on each line of source. */
#ifndef ANALYSIS_FLOW_LINE_COUNTS_H
#define ANALYSIS_FLOW_LINE_COUNTS_H

#include <glib.h>

#include "input/session.h"

/* A conditional branch or a switch, added up over all its inlined copies. */
struct branch_counts {
	unsigned column;
	uint64_t count;
	const char *usual; /* The label of the most common outcome. */
	uint64_t usual_count;
	GHashTable *outcomes; /* A count for each label. */
};

struct line_counts {
	unsigned line;
	const char *function; /* The first function found on the line. */
	bool knows_runs;      /* It was built with `branch` or `counts`. */
	/* Of the line's busiest block, summed over the copies of its code. */
	uint64_t runs;
	uint64_t loads, stores, branches;
	GArray *branch_list; /* By column; NULL if there are none. */
};

struct file_counts {
	const struct mt_position *position; /* One in the file. */
	GPtrArray *lines;		    /* Those with code, in order. */
	GHashTable *by_line;
	uint64_t weight;
};

/*
 * The files (struct file_counts *) in which something ran that passes the
 * filters, busiest first and library headers last. `tally` is from
 * session_tally(). Free with g_ptr_array_unref().
 */
GPtrArray *line_counts_new(const struct session *, const uint64_t *tally);

/* The set of the `count` busiest lines. Free with g_hash_table_unref(). */
GHashTable *line_counts_busiest(const GPtrArray *files, size_t count);

/*
 * From the name of each function that ran to the position of its busiest site.
 * Free with g_hash_table_unref().
 */
GHashTable *busiest_positions(const struct mt_program *, const uint64_t *tally);

/* Returns NULL for a line that has no code. */
static inline const struct line_counts *
file_line(const struct file_counts *file, uint64_t number)
{
	return g_hash_table_lookup(file->by_line, GSIZE_TO_POINTER(number));
}

static inline uint64_t
line_weight(const struct line_counts *line)
{
	return line->runs + line->loads + line->stores;
}

#endif
