/*
 * The kind `sync`. A release is noted before it takes effect and an acquisition
 * after, each with the time, so that the merged order of threads respects both.
 */
#ifndef PASSLIB_PROBE_SYNC_H
#define PASSLIB_PROBE_SYNC_H

#include "record/probe/notes.h"

/* Whether a call has events of this kind after it returns. */
bool sync_is_probed(LLVMValueRef call);

/* Call the first before an instruction's other probes, and the second after. */
void probe_sync_after(const struct probe *);
void probe_sync_before(const struct probe *);

/* For the functions that OpenMP's library calls. */
void probe_sync_entry(struct traced_function *, LLVMValueRef start);
void probe_sync_exit(struct traced_function *, LLVMValueRef exit);

/* Whether the function has an event at its exit, so can make no tail call. */
bool sync_ends_function(const struct traced_function *);

#endif
