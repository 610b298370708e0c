/* Dinic's algorithm. Arc n ^ 1 is the reverse of arc n. */
#include <string.h>

#include <glib.h>

#include "record/slice/mincut.h"

#define NONE UINT32_MAX

#define EFFORT_BASE 1000000
#define EFFORT_PER_ARC 400

struct arc {
	uint64_t residual;
	uint32_t to, next;
};

struct vertex {
	uint32_t first, current; /* Indices of arcs. */
	uint32_t level;		 /* NONE if the source cannot reach it. */
};

struct network {
	GArray *vertices, *arcs;
	int64_t effort; /* The work that the search may still do. */
};

static struct vertex *
vertex_at(const struct network *network, uint32_t index)
{
	return &g_array_index(network->vertices, struct vertex, index);
}

static struct arc *
arc_at(const struct network *network, uint32_t index)
{
	return &g_array_index(network->arcs, struct arc, index);
}

struct network *
network_new(void)
{
	struct network *network = g_new(struct network, 1);

	network->vertices = g_array_new(false, false, sizeof(struct vertex));
	network->arcs = g_array_new(false, false, sizeof(struct arc));
	while (network_add_vertex(network) != NETWORK_SINK)
		continue;
	return network;
}

void
network_free(struct network *network)
{
	g_array_unref(network->vertices);
	g_array_unref(network->arcs);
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
add_arc(struct network *network, uint32_t from, uint32_t to, uint64_t residual)
{
	struct arc arc = {residual, to, vertex_at(network, from)->first};

	vertex_at(network, from)->first = network->arcs->len;
	g_array_append_val(network->arcs, arc);
}

void
network_add_arc(
    struct network *network, uint32_t from, uint32_t to, uint64_t capacity)
{
	add_arc(network, from, to, capacity);
	add_arc(network, to, from, 0);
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
		    n = arc_at(network, n)->next) {
			const struct arc *arc = arc_at(network, n);
			struct vertex *to = vertex_at(network, arc->to);

			if (arc->residual > 0 && to->level == NONE) {
				to->level = from->level + 1;
				queue[count++] = arc->to;
			}
		}
	}
	network->effort -= network->arcs->len;
	return vertex_at(network, NETWORK_SINK)->level != NONE;
}

static uint32_t
next_admissible_arc(struct network *network, struct vertex *from)
{
	while (from->current != NONE) {
		const struct arc *arc = arc_at(network, from->current);

		if (arc->residual > 0 &&
		    vertex_at(network, arc->to)->level == from->level + 1)
			break;
		from->current = arc->next;
	}
	return from->current;
}

/* Saturates a path, and returns the length of its unsaturated prefix. */
static size_t
augment_path(struct network *network, const uint32_t *path, size_t length)
{
	size_t bottleneck = 0;

	for (size_t i = 1; i < length; i++)
		if (arc_at(network, path[i])->residual <
		    arc_at(network, path[bottleneck])->residual)
			bottleneck = i;
	uint64_t amount = arc_at(network, path[bottleneck])->residual;

	for (size_t i = 0; i < length; i++) {
		arc_at(network, path[i])->residual -= amount;
		arc_at(network, path[i] ^ 1)->residual += amount;
	}
	network->effort -= (int64_t)length;
	return bottleneck;
}

static void
find_blocking_flow(struct network *network, uint32_t *path)
{
	for (size_t length = 0; network->effort > 0;) {
		uint32_t at = length == 0 ?
		    NETWORK_SOURCE :
		    arc_at(network, path[length - 1])->to;

		if (at == NETWORK_SINK) {
			length = augment_path(network, path, length);
			continue;
		}
		path[length] =
		    next_admissible_arc(network, vertex_at(network, at));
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
	    EFFORT_BASE + EFFORT_PER_ARC * (int64_t)network->arcs->len;
	while (find_levels(network, scratch)) {
		if (network->effort <= 0)
			return false;
		find_blocking_flow(network, scratch);
	}
	return true;
}

bool
network_is_on_sink_side(const struct network *network, uint32_t vertex)
{
	return vertex_at(network, vertex)->level == NONE;
}
