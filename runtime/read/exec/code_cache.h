/* The paths of one process's functions, compiled when they are first met. */
#ifndef READ_CODE_CACHE_H
#define READ_CODE_CACHE_H

#include "exec/translate.h"

/* A loop of tail calls takes no stack, so it must not take memory here. */
#define TAIL_CALLS_MAX 64

/* Where a route's machine code and its table are. See native/output.h. */
struct native_route {
	uint32_t dispatch, stop, table;
};

/* A group of one image. */
struct route {
	struct image *image;
	const struct plan_group *group;
	struct path **by_tag; /* From `first_tag`. NULL until compiled. */
	uint32_t first_tag, tag_count;
	uint32_t live_size;
	struct native_route native;
};

struct image_code {
	const uint8_t *uses;
	struct route routes[];
};

struct code_cache {
	const struct trace *trace;
	uint32_t id_count;	    /* A live trace gains ids. */
	struct image_code **images; /* As the trace's. NULL until needed. */
	struct pool pool, scratch;
	unsigned wanted;
	bool is_tally; /* Certain events are left to be counted by hits. */
	const bool *is_counted; /* So are those at these sites; or NULL. */
	bool may_have_faulted, drops_empty_frames;
	struct repeat_geometry repeats;
	const struct line_filter *line_filter;
	uint64_t hot_hits;  /* For each new path. */
	size_t most_events; /* That one path can make. */
	struct path *newest;
	step_vector steps;
	instruction_vector code;
};

/* Whether its code makes what the batch asks for. */
bool code_cache_serves(const struct code_cache *, const struct batch *);

void code_cache_open(struct code_cache *, const struct batch *);
void code_cache_clear(struct code_cache *);

void code_cache_forget_hits(struct code_cache *);

/* `group` must be one that the image has. */
struct route *code_cache_route(
    struct code_cache *, struct image *, uint32_t group);

/* These return NULL if the plan has no such path. */
struct path *code_cache_compile(
    struct code_cache *, struct route *, uint8_t tag);
struct path *code_cache_way(
    struct code_cache *, const struct path *, uint32_t group);

/* Puts a path's steps in `steps`, with or without its tail. */
void code_cache_list_steps(
    struct code_cache *, const struct path *, bool with_tail);

/* Puts a path's instructions in `code`. Returns the most events they make. */
size_t code_cache_translate(struct code_cache *, const struct path *);

/* An enum slot_use for each slot of an image that has a route. */
const uint8_t *code_cache_slot_uses(
    const struct code_cache *, const struct image *);

/* Compiles some of `steps` to a path that stops, with all accesses in it. */
struct path *code_cache_excerpt(
    struct code_cache *, const struct path *, size_t first, size_t end);

static inline bool
code_cache_counts_hits(const struct code_cache *cache)
{
	return cache->is_tally || cache->is_counted != NULL;
}

/* The site of a path's exit. */
static inline const struct site *
path_site(const struct path *path)
{
	return &path->route->image->function->sites[path->node->site];
}

/* The site of the call that a path ends with, which may be a tail call. */
static inline const struct site *
path_call(const struct path *path)
{
	return path->node->exit == EXIT_TAIL ?
	    &path->route->image->function->sites[path->node->target] :
	    path_site(path);
}

static inline uint32_t
route_number(const struct route *route)
{
	return route->group - route->image->function->plan.groups;
}

static inline struct path *
code_cache_path(struct code_cache *cache, struct route *route, uint8_t tag)
{
	uint32_t index = tag - route->first_tag;

	if (index >= route->tag_count)
		return NULL;
	if (route->by_tag[index] != NULL)
		return route->by_tag[index];
	return code_cache_compile(cache, route, tag);
}

#endif
