/* Searches sorted arrays of numbers, such as sites or the indexes of events. */
#ifndef DEBUG_SORTED_H
#define DEBUG_SORTED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The first of some sorted numbers that is not less than `number`, or `end`. */
static inline const uint32_t *
sorted_split(const uint32_t *first, const uint32_t *end, uint32_t number)
{
	while (first < end) {
		const uint32_t *middle = first + (end - first) / 2;

		if (*middle < number)
			first = middle + 1;
		else
			end = middle;
	}
	return first;
}

static inline bool
sorted_has(const uint32_t *numbers, size_t count, uint32_t number)
{
	if (count == 0)
		return false;
	return *sorted_split(numbers, numbers + count - 1, number) == number;
}

#endif
