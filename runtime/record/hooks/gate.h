/* The gate, a flag that keeps hooks from running inside hooks. */
#ifndef RECORD_GATE_H
#define RECORD_GATE_H

#include "base/sys.h"
#include "hook_abi.h"

extern EXPORT THREAD_LOCAL volatile uintptr_t __mtcc_hook_gate;

/* Fails if a hook is running. Opening puts errno back as it was. */
bool gate_close(int *saved_errno);
void gate_open(int saved_errno);

/* Whether there is something to call. Warns once of each that is missing. */
bool hook_is_defined(const struct abi_hook *);

/* False for a wrapped call whose callee runs the same hooks itself. */
bool pair_applies(struct abi_pair *);

#endif
