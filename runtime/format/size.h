/*
 * Reads a size as a user writes it: 64, 32K, 0.5M or 8MiB. Units are powers of
 * 1024. It calls no library function, so that the recorder can use it too.
 */
#ifndef FORMAT_SIZE_H
#define FORMAT_SIZE_H

#include <stdbool.h>
#include <stdint.h>

#define SIZE_FRACTION_SCALE 1000000

static inline bool
size_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool
size_skip_letter(const char **at, char lower_case)
{
	if (**at != lower_case && **at != lower_case - 'a' + 'A')
		return false;
	++*at;
	return true;
}

/* Returns 0 if the text is not a unit. */
static inline uint64_t
size_parse_unit(const char *at)
{
	uint64_t unit = 1;

	for (int i = 0; i < 4 && unit == 1; i++) {
		if (size_skip_letter(&at, "kmgt"[i])) {
			unit = (uint64_t)1024 << 10 * i;
			size_skip_letter(&at, 'i');
		}
	}
	size_skip_letter(&at, 'b');
	return *at == '\0' ? unit : 0;
}

/* Returns false, and leaves `size` alone, if the text is not a size. */
static inline bool
size_parse(const char *at, uint64_t *size)
{
	uint64_t whole = 0, fraction = 0, unit;

	if (!size_is_digit(*at))
		return false;
	for (; size_is_digit(*at); at++)
		if (__builtin_mul_overflow(whole, 10, &whole) ||
		    __builtin_add_overflow(whole, *at - '0', &whole))
			return false;
	if (*at == '.' && size_is_digit(at[1]))
		for (int scale = SIZE_FRACTION_SCALE; size_is_digit(*++at);)
			fraction += (*at - '0') * (scale /= 10);
	unit = size_parse_unit(at);
	if (unit == 0 || (unit == 1 && fraction != 0) ||
	    __builtin_mul_overflow(whole, unit, &whole) || whole > INT64_MAX)
		return false;
	*size = whole + fraction * unit / SIZE_FRACTION_SCALE;
	return true;
}

#endif
