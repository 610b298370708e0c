/*
 * Loading clang takes as long as compiling a small file, and listing the jobs
 * loads it an extra time. So for a command that plainly compiles one file, mtcc
 * guesses the job, and has clang's own driver run it with the plug-in. Clang
 * logs the job that it ran, and the object stands only if the guess was right.
 */
#ifndef MTCC_SHORTCUT_H
#define MTCC_SHORTCUT_H

#include "command/options.h"

/*
 * Carries out the whole command, and prints its messages. If it returns false,
 * it has printed nothing, and the command's jobs must be listed and run.
 */
bool shortcut_compile(const struct options *, bool wants_colour);

#endif
