/*
 * Most jobs need not be split, because clang can run the pass as a plug-in.
 * That saves loading LLVM twice more, and writing and reading the module twice.
 */
#ifndef MTCC_ONE_PROCESS_H
#define MTCC_ONE_PROCESS_H

#include "command/options.h"

/*
 * Compiles a job that reads source, and prints its messages. If it returns
 * false, it has printed nothing, and the job must be run in stages.
 */
bool one_process_compile(const struct options *, GPtrArray *job);

#endif
