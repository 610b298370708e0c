#include "analysis/cache/hinted_level.h"

enum { MAX_WAYS = 32 };

bool
hinted_level_suits(const struct cache_geometry *geometry)
{
	return geometry->size / geometry->line <= HINT_COUNT &&
	    geometry->ways <= MAX_WAYS;
}

struct hinted_level *
hinted_level_new(const struct cache_geometry *geometry)
{
	uint64_t lines = geometry->size / geometry->line;
	struct hinted_level *level =
	    g_malloc0(sizeof(*level) + lines * sizeof(*level->slots));

	level->sets = lines / geometry->ways;
	level->ways = geometry->ways;
	return level;
}

/* The slot's way is kept below its time, so that one minimum finds both. */
bool
hinted_level_search(struct hinted_level *level, uint64_t line)
{
	const uint64_t ways = level->ways;
	uint64_t first = set_of_line(level->sets, line) * ways;
	struct hinted_slot *set = &level->slots[first];
	uint64_t least = UINT64_MAX, way;

	for (way = 0; way < ways; way++) {
		uint64_t rank = (set[way].time + 1) * MAX_WAYS &
		    -(uint64_t)(set[way].tag != ~line);

		least = MIN(least, rank + way);
	}
	way = least % MAX_WAYS;
	set[way] = (struct hinted_slot){~line, ++level->clock};
	*hinted_level_hint(level, line) = first + way;
	return least < MAX_WAYS;
}

static void
apply_set(const struct hinted_slot *set, size_t ways, struct level *level)
{
	struct hinted_slot sorted[MAX_WAYS];
	size_t count = 0, at;

	for (; count < ways && set[count].tag != 0; count++) {
		for (at = count;
		    at > 0 && sorted[at - 1].time > set[count].time; at--)
			sorted[at] = sorted[at - 1];
		sorted[at] = set[count];
	}
	for (at = 0; at < count; at++)
		level->touch(level, ~sorted[at].tag);
}

void
hinted_level_apply(const struct hinted_level *hinted, struct level *level)
{
	for (uint64_t set = 0; set < hinted->sets; set++)
		apply_set(
		    &hinted->slots[set * hinted->ways], hinted->ways, level);
}
