/*
 * A standby function has two bodies, which share its frame: the traced one, and
 * a plain copy. A flag chooses between them at the entry, and again at each
 * turn of an outermost loop, so a function that is already running can switch.
 */
#ifndef PASSLIB_STANDBY_H
#define PASSLIB_STANDBY_H

#include "record/emit/restart.h"

/*
 * These note which instructions the plain body needs, before the function is
 * probed and after. The first leaves `uses` NULL if it can have only one body.
 */
void standby_note_program(struct traced_function *);
void standby_note_probes(struct traced_function *);

/* Adds the plain body to a function whose traced body is complete. */
void standby_add_plain_body(struct emitter *);

/* Call this once all of the unit's functions have been through the pass. */
void standby_finish_unit(struct unit *);

#endif
