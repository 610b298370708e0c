/* Events of the kinds `mem` and `value`. */
#ifndef PASSLIB_PROBE_ACCESS_H
#define PASSLIB_PROBE_ACCESS_H

#include "record/probe/notes.h"

void probe_accesses(const struct probe *);

#endif
