/* Dinic's algorithm. Link n ^ 1 is the reverse of link n. */
#include <string.h>

#include <glib.h>

#include "mincut.h"

#define NONE UINT32_MAX

#define EFFORT_BASE 1000000
#define EFFORT_PER_LINK 400

struct link {
	uint64_t room;
	uint32_t to, next;
};

struct vertex {
	uint32_t first, current; /* Links. */
	uint32_t level;		 /* NONE if the source cannot reach it. */
};

struct network {
	GArray *vertices, *links;
	int64_t effort; /* What is left. */
};

static struct vertex *
vertex_at(const struct network *network, uint32_t index)
{
	return &g_array_index(network->vertices, struct vertex, index);
}

static struct link *
link_at(const struct network *network, uint32_t index)
{
	return &g_array_index(network->links, struct link, index);
}

struct network *
network_new(void)
{
	struct network *network = g_new(struct network, 1);

	network->vertices = g_array_new(false, false, sizeof(struct vertex));
	network->links = g_array_new(false, false, sizeof(struct link));
	while (network_add_vertex(network) != NETWORK_SINK)
		continue;
	return network;
}

void
network_free(struct network *network)
{
	g_array_unref(network->vertices);
	g_array_unref(network->links);
	g_free(network);
}

uint32_t
network_add_vertex(struct network *network)
{
	struct vertex vertex = {.first = NONE};

	g_array_append_val(network->vertices, vertex);
	return network->vertices->len - 1;
}

static void
add_link(struct network *network, uint32_t from, uint32_t to, uint64_t room)
{
	struct link link = {room, to, vertex_at(network, from)->first};

	vertex_at(network, from)->first = network->links->len;
	g_array_append_val(network->links, link);
}

void
network_link(
    struct network *network, uint32_t from, uint32_t to, uint64_t capacity)
{
	add_link(network, from, to, capacity);
	add_link(network, to, from, 0);
}

/* Returns whether the sink can still be reached. */
static bool
find_levels(struct network *network, uint32_t *queue)
{
	size_t count = 0;

	for (uint32_t i = 0; i < network->vertices->len; i++) {
		vertex_at(network, i)->level = NONE;
		vertex_at(network, i)->current = vertex_at(network, i)->first;
	}
	vertex_at(network, NETWORK_SOURCE)->level = 0;
	queue[count++] = NETWORK_SOURCE;
	for (size_t i = 0; i < count; i++) {
		const struct vertex *from = vertex_at(network, queue[i]);

		for (uint32_t n = from->first; n != NONE;
		    n = link_at(network, n)->next) {
			const struct link *link = link_at(network, n);
			struct vertex *to = vertex_at(network, link->to);

			if (link->room > 0 && to->level == NONE) {
				to->level = from->level + 1;
				queue[count++] = link->to;
			}
		}
	}
	network->effort -= network->links->len;
	return vertex_at(network, NETWORK_SINK)->level != NONE;
}

static uint32_t
next_useful_link(struct network *network, struct vertex *from)
{
	while (from->current != NONE) {
		const struct link *link = link_at(network, from->current);

		if (link->room > 0 &&
		    vertex_at(network, link->to)->level == from->level + 1)
			break;
		from->current = link->next;
	}
	return from->current;
}

/* Fills a path, and returns how much of it still has room. */
static size_t
fill_path(struct network *network, const uint32_t *path, size_t length)
{
	size_t tightest = 0;

	for (size_t i = 1; i < length; i++)
		if (link_at(network, path[i])->room <
		    link_at(network, path[tightest])->room)
			tightest = i;
	uint64_t flow = link_at(network, path[tightest])->room;

	for (size_t i = 0; i < length; i++) {
		link_at(network, path[i])->room -= flow;
		link_at(network, path[i] ^ 1)->room += flow;
	}
	network->effort -= (int64_t)length;
	return tightest;
}

static void
fill_shortest_paths(struct network *network, uint32_t *path)
{
	for (size_t length = 0; network->effort > 0;) {
		uint32_t at = length == 0 ?
		    NETWORK_SOURCE :
		    link_at(network, path[length - 1])->to;

		if (at == NETWORK_SINK) {
			length = fill_path(network, path, length);
			continue;
		}
		path[length] =
		    next_useful_link(network, vertex_at(network, at));
		if (path[length] != NONE) {
			length++;
			continue;
		}
		if (length-- == 0)
			return;
		vertex_at(network, at)->level = NONE;
	}
}

bool
network_cut(struct network *network)
{
	g_autofree uint32_t *scratch = g_new(uint32_t, network->vertices->len);

	network->effort =
	    EFFORT_BASE + EFFORT_PER_LINK * (int64_t)network->links->len;
	while (find_levels(network, scratch)) {
		if (network->effort <= 0)
			return false;
		fill_shortest_paths(network, scratch);
	}
	return true;
}

bool
network_is_past_cut(const struct network *network, uint32_t vertex)
{
	return vertex_at(network, vertex)->level == NONE;
}
