/* Compares the minimum cut of random networks with the best of all cuts. */
#include <assert.h>

#include <glib.h>

#include "record/slice/mincut.h"

enum { ROUNDS = 3000, VERTICES_MAX = 10, ARCS_MAX = 30, CHAIN_LENGTH = 200000 };

struct arc {
	uint32_t from, to;
	uint64_t capacity;
};

/* A bit of `sink_side` is set for each vertex on that side. */
static uint64_t
cost_of_cut(const struct arc *arcs, int count, unsigned sink_side)
{
	uint64_t cost = 0;

	for (const struct arc *arc = arcs; arc < arcs + count; arc++)
		if (!(sink_side >> arc->from & 1) && (sink_side >> arc->to & 1))
			cost = MIN(cost + arc->capacity, CAPACITY_UNLIMITED);
	return cost;
}

/* As in the pass, no arc into the sink is unlimited, so some cut is finite. */
static struct arc
random_arc(GRand *random, int vertices)
{
	struct arc arc = {g_rand_int_range(random, 0, vertices),
	    g_rand_int_range(random, 0, vertices),
	    g_rand_int_range(random, 1, g_rand_boolean(random) ? 4 : 1000)};

	if (arc.to != NETWORK_SINK && g_rand_int_range(random, 0, 4) == 0)
		arc.capacity = CAPACITY_UNLIMITED;
	return arc;
}

static void
check_random_network(GRand *random)
{
	int vertices = g_rand_int_range(random, 2, VERTICES_MAX + 1);
	int count = g_rand_int_range(random, 0, ARCS_MAX + 1);
	struct network *network = network_new();
	struct arc arcs[ARCS_MAX];
	uint64_t best = CAPACITY_UNLIMITED;
	unsigned found = 0, fixed = 1 << NETWORK_SINK;

	for (int i = 2; i < vertices; i++)
		network_add_vertex(network);
	for (int i = 0; i < count; i++) {
		arcs[i] = random_arc(random, vertices);
		network_add_arc(
		    network, arcs[i].from, arcs[i].to, arcs[i].capacity);
	}
	assert(network_cut(network));
	for (int i = 0; i < vertices; i++)
		found |= network_is_on_sink_side(network, i) << i;
	for (unsigned side = fixed; side < 1u << vertices; side += 4)
		best = MIN(best, cost_of_cut(arcs, count, side));
	assert(found % 4 == fixed);
	assert(cost_of_cut(arcs, count, found) == best);
	network_free(network);
}

/* A search that recursed would overflow the stack. */
static void
check_long_chain(void)
{
	struct network *network = network_new();
	uint32_t last = NETWORK_SOURCE, narrowest = CHAIN_LENGTH / 2;

	for (int i = 0; i < CHAIN_LENGTH; i++) {
		uint32_t next = network_add_vertex(network);

		network_add_arc(network, last, next, next == narrowest ? 1 : 2);
		last = next;
	}
	network_add_arc(network, last, NETWORK_SINK, 2);
	assert(network_cut(network));
	assert(!network_is_on_sink_side(network, narrowest - 1));
	assert(network_is_on_sink_side(network, narrowest));
	network_free(network);
}

int
main(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < ROUNDS; round++)
		check_random_network(random);
	check_long_chain();
}
