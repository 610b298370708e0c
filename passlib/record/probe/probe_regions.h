/* MT_REGION events, for the memory that has a name but no fixed address. */
#ifndef PASSLIB_PROBE_REGIONS_H
#define PASSLIB_PROBE_REGIONS_H

#include "record/probe/notes.h"

/* Notes the structures that the function is passed by value. */
void probe_parameters(struct traced_function *, LLVMValueRef start);

void probe_region(const struct probe *);

/* Whether probe_region() has something to note after the call. */
bool region_is_probed(LLVMValueRef call);

#endif
