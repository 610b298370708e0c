/* Sums up the loops of the compiled code as loops of the source. */
#ifndef LOOPS_SOURCE_LOOPS_H
#define LOOPS_SOURCE_LOOPS_H

#include "analysis/loops/loops.h"

/* Whether a loop's turns could have run in any order. */
enum independence { TURNS_UNKNOWN, TURNS_DEPENDENT, TURNS_INDEPENDENT };

/* One loop of the source, with all the copies that the compiler made of it. */
struct source_loop {
	struct record_key key;
	const struct mt_position *position;
	const struct mt_position *parent; /* That of the loop around it. */
	unsigned depth;
	uint64_t entries, iterations, fewest, most, repeats;
	GArray *carried;    /* Of struct dependence, commonest first. */
	GPtrArray *strides; /* Of struct stride, in the order of the code. */
	unsigned register_count;
	const char *register_names;
	bool is_widened, is_described;
	enum independence independence;
};

/*
 * The loops that ran and that pass --fn and --file, as records of struct
 * source_loop, with most iterations first. They borrow from the analysis.
 */
struct keyed_records *source_loops_new(struct loop_analysis *);
void source_loops_free(struct keyed_records *);

#endif
