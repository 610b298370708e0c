/*
 * Where the runtime for a target is. This machine's is in lib, and another
 * processor's is in lib/mtcc/PROCESSOR if the build had its cross tools.
 */
#ifndef MTCC_RUNTIME_H
#define MTCC_RUNTIME_H

#include <stdbool.h>

/* The path of one of the runtime's libraries, such as "libmtccrt.a". */
const char *runtime_path(const char *triple, const char *name);

/*
 * The directory to put in a program's run path. It holds only the shared
 * runtime, so it cannot hide one of the user's libraries.
 */
const char *runtime_run_path(const char *triple);

bool runtime_is_installed(const char *triple);

#endif
