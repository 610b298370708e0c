/* Decides which instructions are events, and notes what each must log. */
#ifndef PASSLIB_PROBE_H
#define PASSLIB_PROBE_H

#include "record/function/traced.h"

void probe_function(struct traced_function *);

#endif
