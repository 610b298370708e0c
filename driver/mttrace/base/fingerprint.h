/* Hashes that stand for a thing in both of two runs. Each extends `key`. */
#ifndef BASE_FINGERPRINT_H
#define BASE_FINGERPRINT_H

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "mttrace.h"

static inline uint64_t
fingerprint(uint64_t key, const void *bytes, size_t size)
{
	return XXH3_64bits_withSeed(bytes, size, key);
}

static inline uint64_t
fingerprint_number(uint64_t key, uint64_t number)
{
	return fingerprint(key, &number, sizeof(number));
}

/* Mixes two numbers in a few cycles, for work that is done on every event. */
static inline uint64_t
fingerprint_pair(uint64_t key, uint64_t number)
{
	unsigned __int128 product =
	    (unsigned __int128)(key ^ XXH_PRIME64_1) * (number ^ XXH_PRIME64_2);

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t
fingerprint_text(uint64_t key, const char *text)
{
	return fingerprint(key, text, strlen(text));
}

/* The file's name tells static functions apart; its directory may vary. */
static inline uint64_t
fingerprint_function(const struct mt_function *function)
{
	const char *file = function->position->file;
	const char *slash = strrchr(file, '/');

	return fingerprint_text(fingerprint_text(0, function->position->symbol),
	    slash != NULL ? slash + 1 : file);
}

#endif
