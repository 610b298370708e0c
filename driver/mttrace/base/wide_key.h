/* For hash tables whose keys are two 32-bit numbers in one pointer. */
#ifndef BASE_WIDE_KEY_H
#define BASE_WIDE_KEY_H

#include "base/fingerprint.h"

/* g_direct_hash() ignores the upper half, so such keys would collide. */
static inline unsigned
wide_key_hash(const void *key)
{
	return fingerprint_pair(0, (uintptr_t)key);
}

#endif
