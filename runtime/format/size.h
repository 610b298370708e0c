/* Sizes as users write them. It needs no libc, so the recorder can use it. */
#ifndef FORMAT_SIZE_H
#define FORMAT_SIZE_H

#include <stdbool.h>
#include <stdint.h>

static inline bool
size_skip_letter(const char **at, char lower_case)
{
	bool is_there = (**at | ('a' - 'A')) == lower_case;

	*at += is_there;
	return is_there;
}

/* Reads a size such as 64, 32K, 0.5m or 8MiB. Units are powers of 1024. */
static inline bool
size_parse(const char *at, uint64_t *size)
{
	uint64_t whole = 0, millionths = 0, scale = 1000000, unit = 1;
	const char *start = at;

	for (; *at >= '0' && *at <= '9'; at++)
		if (__builtin_mul_overflow(whole, 10, &whole) ||
		    __builtin_add_overflow(whole, *at - '0', &whole))
			return false;
	if (at == start)
		return false;
	if (*at == '.' && at[1] >= '0' && at[1] <= '9')
		for (at++; *at >= '0' && *at <= '9'; at++)
			millionths += (*at - '0') * (scale /= 10);
	for (int i = 0; i < 4 && unit == 1; i++) {
		if (size_skip_letter(&at, "kmgt"[i])) {
			unit <<= 10 * (i + 1);
			size_skip_letter(&at, 'i');
		}
	}
	size_skip_letter(&at, 'b');
	if (*at != '\0' || (unit == 1 && millionths != 0) ||
	    __builtin_mul_overflow(whole, unit, &whole) || whole > INT64_MAX)
		return false;
	*size = whole + millionths * unit / 1000000;
	return true;
}

#endif
