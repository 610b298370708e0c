/*
 * Most jobs need not be split, because clang can run the pass as a plug-in.
 * That saves loading LLVM twice more, and writing and reading the module twice.
 */
#ifndef MTCC_ONE_PROCESS_H
#define MTCC_ONE_PROCESS_H

#include "base/process.h"
#include "command/options.h"

/*
 * Compiles a job that reads source, and prints its messages. If it returns
 * false, it has printed nothing, and the job must be run in stages.
 */
bool one_process_compile(const struct options *, GPtrArray *job);

/* The rest are its steps, for a caller that starts clang in another way. */
bool one_process_suits(const struct options *, const GPtrArray *job);

/* The flags to add to the job, which must also keep the names of values. */
GPtrArray *one_process_flags(const struct options *, GPtrArray *job);

/* The process's messages are held back until one_process_end(). */
struct process_setup one_process_begin(
    const struct options *, const GPtrArray *job);

/* Returns as one_process_compile() does. */
bool one_process_end(struct process_setup, bool has_succeeded);

#endif
