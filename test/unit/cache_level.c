/* Sends seeded addresses through both kinds of level, and a naive model. */
#include <err.h>
#include <inttypes.h>
#include <string.h>

#include "analysis/cache/hinted_level.h"

enum { TOUCHES = 4000 };

struct way {
	uint64_t line, used; /* `used` is 0 while the way is empty. */
};

static bool
naive_touch(struct way *set, uint64_t ways, uint64_t line, uint64_t now)
{
	struct way *oldest = set;

	for (struct way *way = set; way != set + ways; way++) {
		if (way->used != 0 && way->line == line) {
			way->used = now;
			return true;
		}
		if (way->used < oldest->used)
			oldest = way;
	}
	*oldest = (struct way){line, now};
	return false;
}

static void
compare_contents(const struct hinted_level *hinted, const struct level *level,
    const struct cache_geometry *geometry)
{
	struct level copy = level_new(geometry);

	hinted_level_apply(hinted, &copy);
	if (memcmp(copy.tags, level->tags,
		level->sets * level->stride * sizeof(*level->tags)) != 0)
		errx(1, "a hinted level has other lines, or another order");
	level_clear(&copy);
}

static void
compare(GRand *generator, uint64_t sets, uint64_t ways, uint64_t line_size)
{
	struct cache_geometry geometry = {
	    sets * ways * line_size, ways, line_size};
	g_autofree struct way *naive = g_new0(struct way, sets * ways);
	struct level level = level_new(&geometry);
	g_autofree struct hinted_level *hinted =
	    hinted_level_suits(&geometry) ? hinted_level_new(&geometry) : NULL;
	uint64_t hits = 0;

	for (uint64_t now = 1; now <= TOUCHES; now++) {
		/* The addresses wrap, so both ends of memory are used. */
		uint64_t near =
		    g_rand_int(generator) % (2 * geometry.size) - geometry.size;
		/* Lines this far apart have the same hint. */
		uint64_t address = near +
		    g_rand_boolean(generator) * line_size * HINT_COUNT *
			HINT_COUNT;
		uint64_t line = address / line_size;
		bool is_hit =
		    naive_touch(&naive[line % sets * ways], ways, line, now);

		if (level_touch(&level, address) != is_hit ||
		    (hinted != NULL &&
			hinted_level_touch(hinted, line) != is_hit))
			errx(1,
			    "touch %" PRIu64 " differs, with %" PRIu64
			    " sets of %" PRIu64 " ways",
			    now, sets, ways);
		hits += is_hit;
	}
	if (hits == 0 || hits == TOUCHES)
		errx(1, "the addresses should both hit and miss");
	if (hinted != NULL)
		compare_contents(hinted, &level, &geometry);
	level_clear(&level);
}

int
main(void)
{
	g_autoptr(GRand) generator = g_rand_new_with_seed(1);

	for (uint64_t ways = 1; ways <= 200; ways += ways < 26 ? 1 : 19)
		for (uint64_t sets = 1; sets <= 8; sets += sets < 4 ? 1 : 4)
			compare(generator, sets, ways, 2 << ways % 8);
}
