/* Adds, removes and finds seeded ranges, in the map and in a plain list. */
#include <err.h>
#include <glib.h>
#include <inttypes.h>

#include "state/maps/range_map.h"

enum { ROUNDS = 60, STEPS = 1500 };

static GRand *generator;
static struct {
	uint64_t base, size;
	const struct range *range;
} list[STEPS];
static size_t count;

static uint64_t
random_bits(unsigned bits)
{
	uint64_t word = g_rand_int(generator);

	return (word << 32 | g_rand_int(generator)) >> (64 - bits);
}

static void
add(struct ranges *ranges, uint64_t base, uint64_t size)
{
	const struct range *range = ranges_add(ranges, base, size);

	size = MIN(size, UINT64_MAX - base);
	if ((range == NULL) != (size == 0))
		errx(1, "only an empty range may be refused");
	if (size == 0)
		return;
	for (size_t n = count; n-- > 0;)
		if (list[n].base < base + size &&
		    base < list[n].base + list[n].size)
			list[n] = list[--count];
	list[count].base = base;
	list[count].size = size;
	list[count++].range = range;
}

static void
remove_at(struct ranges *ranges, uint64_t base)
{
	size_t n = 0;

	while (n < count && list[n].base != base)
		n++;
	if (ranges_remove(ranges, base) != (n < count))
		errx(1, "removing %#" PRIx64 " gave the wrong result", base);
	if (n < count)
		list[n] = list[--count];
}

static void
find(struct ranges *ranges, uint64_t address)
{
	const struct range *holder = NULL, *last = NULL;

	for (size_t n = 0; n < count; n++) {
		if (address - list[n].base < list[n].size)
			holder = list[n].range;
		if (list[n].base <= address &&
		    (last == NULL || last->base < list[n].base))
			last = list[n].range;
	}
	if (ranges_find(ranges, address) != holder ||
	    ranges_last_from(ranges, address) != last)
		errx(1, "the wrong range was found for %#" PRIx64, address);
}

/* Half of the addresses are at the edge of a range, or one byte away. */
static uint64_t
choose_address(uint64_t origin, unsigned spread)
{
	if (count == 0 || random_bits(1))
		return origin + random_bits(spread);

	size_t n = random_bits(32) % count;

	return list[n].base + random_bits(1) * list[n].size - random_bits(1);
}

int
main(void)
{
	generator = g_rand_new_with_seed(1);
	for (unsigned round = 0; round < ROUNDS; round++) {
		struct ranges *ranges = ranges_new();
		unsigned spread = 5 + round;
		uint64_t origin = round % 4 ? random_bits(47) : -UINT64_C(999);

		count = 0;
		for (unsigned step = 0; step < STEPS; step++) {
			unsigned bits = 1 + random_bits(32) % (spread - 3);

			if (random_bits(2))
				add(ranges, choose_address(origin, spread),
				    random_bits(bits));
			remove_at(ranges, choose_address(origin, spread));
			for (int n = 0; n < 3; n++)
				find(ranges, choose_address(origin, spread));
		}
		ranges_free(ranges);
	}
	g_rand_free(generator);
}
