/*
 * Matches the functions and lines of two builds of a program, although lines
 * may have moved and files may have been renamed. The old source is usually
 * gone by then, so this works from what the traces say about each line.
 */
#ifndef ANALYSIS_COMPARE_SOURCE_MATCH_H
#define ANALYSIS_COMPARE_SOURCE_MATCH_H

#include "mttrace.h"

enum run { RUN_BEFORE, RUN_AFTER, RUN_COUNT };

/* The tallies are from session_tally(). */
struct source_match *source_match_new(
    const struct mt_program *[RUN_COUNT], const uint64_t *tallies[RUN_COUNT]);
void source_match_free(struct source_match *);

/* Each gives a number that only matching functions, or lines, share. */
uint64_t source_match_function(
    struct source_match *, enum run, const struct mt_position *);
uint64_t source_match_line(
    struct source_match *, enum run, const struct mt_position *);

#endif
