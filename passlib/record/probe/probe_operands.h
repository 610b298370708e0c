/* Events of the `operands` rule and of the kind `select`. */
#ifndef PASSLIB_PROBE_OPERANDS_H
#define PASSLIB_PROBE_OPERANDS_H

#include "record/probe/notes.h"

void probe_operands(const struct probe *);
void probe_select(const struct probe *);

#endif
