/* Loads the modules, units, functions and globals that a trace describes. */
#ifndef READ_DESCRIPTIONS_H
#define READ_DESCRIPTIONS_H

#include "file/trace.h"

/* Loads the chunks that trace_scan() has found since the last call. */
void trace_load_descriptions(struct trace *, struct program *);

#endif
