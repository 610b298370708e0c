/* Finds a minimum cut between a flow network's source and its sink. */
#ifndef PASSLIB_MINCUT_H
#define PASSLIB_MINCUT_H

#include <stdbool.h>
#include <stdint.h>

enum { NETWORK_SOURCE, NETWORK_SINK };

#define CAPACITY_UNLIMITED (UINT64_MAX / 2)

struct network;

struct network *network_new(void);
void network_free(struct network *);

uint32_t network_add_vertex(struct network *);
void network_add_arc(
    struct network *, uint32_t from, uint32_t to, uint64_t capacity);

/* Returns false if the search would take much more than linear time. */
bool network_cut(struct network *);

bool network_is_on_sink_side(const struct network *, uint32_t vertex);

#endif
