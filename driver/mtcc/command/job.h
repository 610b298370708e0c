/* Reads and edits the command line of one of clang's jobs. */
#ifndef MTCC_JOB_H
#define MTCC_JOB_H

#include <stdbool.h>

#include <glib.h>

/* Whether the job runs clang's own compiler or assembler. */
bool job_is_clang(const GPtrArray *);
bool job_is_compiler(const GPtrArray *); /* clang -cc1 */
bool job_is_linker(const GPtrArray *);

/* NULL if it names none. */
const char *job_output(const GPtrArray *);

/* Whether it is part of a test that a build system makes of the compiler. */
bool job_is_configure_test(const GPtrArray *);

/* The rest apply to the compiler, whose last words are "-x LANGUAGE INPUT". */
#define INPUT_WORDS 3

const char *job_input(const GPtrArray *);
bool job_reads_ir(const GPtrArray *);

/* The index of the flag that asks for code or for IR, or 0 if none does. */
unsigned job_code_action(const GPtrArray *);

void job_set_action(GPtrArray *, const char *action);
void job_set_output(GPtrArray *, const char *path);
void job_set_ir_input(GPtrArray *, const char *path);
void job_add(GPtrArray *, const char *const *flags);

#endif
