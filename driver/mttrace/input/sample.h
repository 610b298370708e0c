/* Traces of a part of a run: windows, and samples taken under MTCC_SAMPLE. */
#ifndef INPUT_SAMPLE_H
#define INPUT_SAMPLE_H

#include "input/request.h"
#include "mttrace.h"

/* Whether any of the traces is a window that --pid recorded. */
bool program_has_window(const struct mt_program *);

/* The share of the run that the traces have, from 0 to 1. */
double program_sampled(const struct mt_program *);

/* Before a program is run: ends the process if its trace would be refused. */
void sample_check_environment(const struct request *);

/* Ends the process if the command cannot be trusted on these traces. */
void sample_check(const struct request *, const struct mt_program *);

/* The least share of all the traces that have been checked. */
double sample_share(void);

/* A sentence for the user, or NULL if the traces are whole. Use g_free(). */
char *sample_explain(const struct mt_program *);

#endif
