#include "replay/tail_calls.h"

#include <string.h>

#define VISITS_MAX 64

static bool
tail_calls(const struct function *caller, const struct function *callee)
{
	for (uint32_t i = 0; i < caller->tail_callee_count; i++)
		if (strcmp(caller->tail_callees[i], callee->symbol) == 0)
			return true;
	return false;
}

bool
is_tail_called(const struct trace *trace, const struct function *function)
{
	for (uint32_t i = 0; i < trace->id_count; i++)
		if (trace->images[i] != NULL &&
		    tail_calls(trace->images[i]->function, function))
			return true;
	return false;
}

static bool
is_among(
    const struct function *function, const struct function **list, size_t count)
{
	while (count != 0 && list[count - 1] != function)
		count--;
	return count != 0;
}

bool
may_recur_by_tail_calls(
    const struct trace *trace, const struct function *function)
{
	const struct function *reached[VISITS_MAX] = {function};
	size_t count = 1;

	for (size_t next = 0; next < count; next++)
		for (uint32_t i = 0; i < trace->id_count; i++) {
			const struct image *image = trace->images[i];

			if (image == NULL ||
			    !tail_calls(reached[next], image->function))
				continue;
			if (image->function == function || count == VISITS_MAX)
				return true;
			if (!is_among(image->function, reached, count))
				reached[count++] = image->function;
		}
	return false;
}
