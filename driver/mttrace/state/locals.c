#include "state/locals.h"

#include <glib.h>
#include <stdlib.h>

/* Variables that are never live together may share a slot: greatest first. */
static int
compare_locals(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	if (a->base != b->base)
		return a->base < b->base ? 1 : -1;
	return (a->size < b->size) - (a->size > b->size);
}

static void
sort_locals(struct range *ranges, size_t count)
{
	for (size_t i = 1; i < count; i++)
		if (compare_locals(&ranges[i - 1], &ranges[i]) > 0) {
			qsort(ranges, count, sizeof *ranges, compare_locals);
			return;
		}
}

void
locals_push(struct locals *locals, const struct mt_batch *batch,
    const struct mt_event *event, const struct mt_function *function,
    struct object *object, uint64_t serial)
{
	size_t first = locals->count;

	if (first + function->local_count > locals->capacity) {
		locals->capacity = 2 * (first + function->local_count);
		locals->ranges =
		    g_renew(struct range, locals->ranges, locals->capacity);
	}
	for (size_t n = 0; n < function->local_count; n++) {
		const struct mt_variable *variable = &function->locals[n];
		uint64_t base = mt_local_address(batch, event, n);

		if (base != 0 && variable->size != 0)
			locals->ranges[locals->count++] = (struct range){base,
			    variable->size, object, variable, .serial = serial};
	}
	sort_locals(&locals->ranges[first], locals->count - first);
}

static bool
shares_slot(const struct locals *locals, size_t n, const struct range *range)
{
	return n < locals->count && locals->ranges[n].base == range->base;
}

struct range *
locals_find(const struct locals *locals, uint64_t address)
{
	size_t high = locals->count, reach = 1;

	if (!locals_may_hold(locals, address))
		return NULL;
	/* Most accesses are to the innermost frames, so start from there. */
	while (reach < high && locals->ranges[high - 1 - reach].base <= address)
		reach *= 2;

	size_t low = reach < high ? high - reach : 0;

	for (high -= 1 + reach / 2; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (locals->ranges[middle].base <= address)
			high = middle;
		else
			low = middle + 1;
	}
	for (size_t n = low; shares_slot(locals, n, &locals->ranges[low]); n++)
		if (range_holds(&locals->ranges[n], address))
			return &locals->ranges[n];
	return NULL;
}

void
locals_claim(
    struct locals *locals, uint64_t address, const struct mt_variable *variable)
{
	struct range *first = locals_find(locals, address);
	size_t n;

	if (first == NULL || first->variable == variable)
		return;
	for (n = first - locals->ranges; shares_slot(locals, n, first); n++) {
		struct range claimant = locals->ranges[n];

		if (claimant.variable == variable) {
			locals->ranges[n] = *first;
			*first = claimant;
			return;
		}
	}
}
