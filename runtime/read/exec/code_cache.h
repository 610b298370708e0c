/* The paths of one process's functions, compiled when they are first met. */
#ifndef READ_CODEBOOK_H
#define READ_CODEBOOK_H

#include "exec/translate.h"

/* A group of one image. */
struct route {
	struct image *image;
	const struct plan_group *group;
	struct path **by_tag; /* From `first_tag`. NULL until compiled. */
	uint32_t first_tag, tag_count;
	uint32_t live_size;
};

struct image_code {
	const bool *needed;
	struct route routes[];
};

struct codebook {
	struct pool pool, scratch;
	unsigned wanted;
	bool is_tally; /* Certain events are left to be counted by hits. */
	bool may_have_faulted;
	size_t most_events; /* That one path can make. */
	struct path *newest;
	step_vector steps;
	instruction_vector code;
};

/* Forgets all code, which the trace's images refer to. */
void codebook_clear(struct codebook *, struct trace *);

/* `group` must be one that the image has. */
struct route *codebook_route(struct codebook *, struct image *, uint32_t group);

/* These return NULL if the plan has no such path. */
struct path *codebook_compile(struct codebook *, struct route *, uint8_t tag);
struct path *codebook_way(
    struct codebook *, const struct path *, uint32_t group);

/* Puts a path's steps in `steps`, with or without its tail. */
void codebook_list_steps(
    struct codebook *, const struct path *, bool with_tail);

/* Compiles some of `steps` to a path that stops, with all accesses in it. */
struct path *codebook_excerpt(
    struct codebook *, const struct path *, size_t first, size_t end);

static inline struct path *
codebook_path(struct codebook *book, struct route *route, uint8_t tag)
{
	uint32_t index = tag - route->first_tag;

	if (index >= route->tag_count)
		return NULL;
	if (route->by_tag[index] != NULL)
		return route->by_tag[index];
	return codebook_compile(book, route, tag);
}

#endif
