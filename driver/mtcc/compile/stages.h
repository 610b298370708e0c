/*
 * The jobs that one compiler job is split into, so that the pass can see the
 * module between them. Each function returns a changed copy of the original.
 */
#ifndef MTCC_STAGES_H
#define MTCC_STAGES_H

#include <stdbool.h>

#include <glib.h>

/* Makes a job that reads source keep block names and source positions. */
void stage_keep_positions(GPtrArray *job);

/* Has a first stage describe every variable, and every type in full. */
void stage_keep_variables(GPtrArray *stage);
bool stage_wants_debug_info(const GPtrArray *job);

/* From the job's input to IR in the file `output`. */
GPtrArray *stage_front(GPtrArray *job, bool optimise, const char *output);

/* From IR on standard input to optimised IR in the file `output`. */
GPtrArray *stage_optimiser(GPtrArray *job, const char *output);

/* From IR on standard input to the job's output, with no more optimising. */
GPtrArray *stage_back(GPtrArray *job);

/* The original job, run only for its messages and reports. */
GPtrArray *stage_original(GPtrArray *job);

/* Whether the job writes a report that all of the stages would add to. */
bool stage_writes_report(const GPtrArray *job);

#endif
