#include "stack/parking.h"

#include <search.h>
#include <stdlib.h>

struct visitor {
	void (*visit)(const struct parked *, void *);
	void *argument;
};

static int
compare_parked(const void *a, const void *b)
{
	uint64_t x = ((const struct parked *)a)->token;
	uint64_t y = ((const struct parked *)b)->token;

	return (x > y) - (x < y);
}

struct parked *
parking_take(struct parking *parking, uint64_t token)
{
	struct parked key = {.token = token};
	struct parked **found =
	    (struct parked **)tfind(&key, &parking->tree, compare_parked);
	struct parked *parked = found != NULL ? *found : NULL;

	if (parked == NULL)
		return NULL;
	tdelete(parked, &parking->tree, compare_parked);
	parking->frame_count -= parked->count;
	return parked;
}

struct parked *
parking_add(struct parking *parking, uint64_t token, size_t count)
{
	struct parked *parked;

	free(parking_take(parking, token));
	parked = malloc(sizeof(*parked) + count * sizeof(struct frame));
	if (parked == NULL)
		fail_for_memory();
	*parked = (struct parked){token, count};
	if (tsearch(parked, &parking->tree, compare_parked) == NULL) {
		free(parked);
		fail_for_memory();
	}
	parking->frame_count += count;
	return parked;
}

static void
visit_node(const void *node, VISIT order, void *argument)
{
	const struct visitor *visitor = argument;

	if (order == postorder || order == leaf)
		visitor->visit(
		    *(const struct parked *const *)node, visitor->argument);
}

void
parking_visit(const struct parking *parking,
    void (*visit)(const struct parked *, void *), void *argument)
{
	twalk_r(parking->tree, visit_node, &(struct visitor){visit, argument});
}

void
parking_clear(struct parking *parking)
{
	tdestroy(parking->tree, free);
	*parking = (struct parking){.tree = NULL};
}
