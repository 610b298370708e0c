/* The arguments or the result of the call whose hook is running. */
#ifndef RECORD_VALUES_H
#define RECORD_VALUES_H

#include <stdarg.h>

#include "hook_abi.h"

/* A letter of `types`, and a uint64_t in `words`, for each value. */
struct hook_values {
	bool is_result;
	const char *types;
	va_list words;
};

/*
 * Says what the next hook of this thread may read, which is nothing if NULL.
 * Call it only while the gate is closed.
 */
void values_offer(struct hook_values *);

/* For a call that did not return. Asking for its result is no mistake. */
void values_offer_no_result(void);

#endif
