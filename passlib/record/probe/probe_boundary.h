/* What is noted of a call that may leave traced code. */
#ifndef PASSLIB_PROBE_BOUNDARY_H
#define PASSLIB_PROBE_BOUNDARY_H

#include "record/probe/notes.h"

/* Adds the calls by which the runtime logs what only it can find out. */
void boundary_add_loggers(struct traced_function *);

/* Call it just after adding the call's own site. */
void probe_boundary(const struct probe *);

#endif
