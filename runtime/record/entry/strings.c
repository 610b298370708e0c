/* What instrumented code asks about the program's memory. */
#include <errno.h>
#include <string.h>
#include <wchar.h>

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

EXPORT size_t
__mtcc_measure_wide(const wchar_t *string)
{
	size_t length = 0;

	while (string != NULL && string[length++] != L'\0')
		continue;
	return length * sizeof(*string);
}

EXPORT size_t
__mtcc_measure_socklen(const uint32_t *length)
{
	return length != NULL ? *length : 0;
}

/* A program with no C library has no errno. */
#pragma weak __errno_location

EXPORT size_t
__mtcc_measure_path(const char *path, size_t has_succeeded)
{
	if (!has_succeeded && (__errno_location == NULL || errno == EFAULT))
		return 0;
	return __mtcc_string_size(path, SIZE_MAX);
}

static const char *
skip_digits(const char *at, size_t base)
{
	for (;; at++) {
		char c = folded(*at);

		if (!(c >= '0' && c <= '9' && (size_t)(c - '0') < base) &&
		    !(c >= 'a' && c <= 'z' && (size_t)(c - 'a') + 10 < base))
			return at;
	}
}

static const char *
skip_sign(const char *at)
{
	return at + (*at == '+' || *at == '-');
}

static const char *
skip_number(const char *at, size_t base, bool is_real)
{
	while (*at == ' ' || (*at >= '\t' && *at <= '\r'))
		at++;
	at = skip_sign(at);
	if ((base == 0 || base == 16) && *at == '0' && folded(at[1]) == 'x') {
		at += 2;
		base = 16;
	} else if (base == 0) {
		base = *at == '0' && !is_real ? 8 : 10;
	}
	at = skip_digits(at, base);
	if (is_real && *at == '.')
		at = skip_digits(at + 1, base);
	if (is_real && folded(*at) == (base == 16 ? 'p' : 'e'))
		at = skip_digits(skip_sign(at + 1), 10);
	return at;
}

EXPORT size_t
__mtcc_measure_number(const char *text, const char *const *end, size_t base)
{
	if (end != NULL && *end >= text)
		return *end - text + 1;
	return skip_number(
		   text, base == ABI_REAL ? 0 : base, base == ABI_REAL) -
	    text + 1;
}

/* The NUL that ended the string which strtok() was last given. */
static const char *end_of_tokens;

EXPORT size_t
__mtcc_measure_tokens(const char *string)
{
	if (string != NULL)
		end_of_tokens = string + length_of(string, SIZE_MAX);
	return 0;
}

EXPORT size_t
__mtcc_measure_token_end(const char *token, const char *const *position)
{
	if (token == NULL)
		return 0;
	const char *end = token + length_of(token, SIZE_MAX);
	bool was_written =
	    position != NULL ? *position == end + 1 : end < end_of_tokens;

	return was_written ? (uintptr_t)end : 0;
}
