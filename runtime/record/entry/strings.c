/* What instrumented code asks about the program's memory. */
#include <string.h>

#include "abi.h"
#include "base/sys.h"

typedef uint8_t block __attribute__((vector_size(16)));
typedef bool block_flags __attribute__((ext_vector_type(sizeof(block))));

/* An aligned block that starts in the string cannot reach another page. */
static size_t
length_of(const char *string, size_t limit)
{
	size_t skipped = (uintptr_t)string % sizeof(block), length = 0;
	const block *at = (const block *)(string - skipped);

	for (; length < limit; length += sizeof(block) - skipped, skipped = 0) {
		union {
			block_flags flags;
			uint16_t bits;
		} ends = {__builtin_convertvector(*at++ == 0, block_flags)};

		if (ends.bits >> skipped != 0) {
			length += __builtin_ctz(ends.bits >> skipped);
			break;
		}
	}
	return length < limit ? length : limit;
}

EXPORT size_t
__mtcc_string_length(const char *string, size_t limit)
{
	return string == NULL ? 0 : length_of(string, limit);
}

EXPORT size_t
__mtcc_string_size(const char *string, size_t limit)
{
	if (string == NULL || limit == 0)
		return 0;
	return length_of(string, limit - 1) + 1;
}

EXPORT const char *
__mtcc_string_at(const char *const *place)
{
	return place == NULL ? NULL : *place;
}

static char
folded(char c)
{
	return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

EXPORT size_t
__mtcc_compared_size(
    const char *one, const char *other, size_t limit, size_t ignores_case)
{
	if (one == NULL || other == NULL)
		return 0;
	for (size_t i = 0; i < limit; i++) {
		char a = one[i], b = other[i];

		if (a == '\0' ||
		    (a != b && (!ignores_case || folded(a) != folded(b))))
			return i + 1;
	}
	return limit;
}

EXPORT void
__mtcc_peek(uint8_t *to, const void *from, size_t size)
{
	to[0] = sys_peek(to + 1, from, size);
	if (!to[0])
		memset(to + 1, 0, size);
}
