#include "exec/code_cache.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "exec/slot_uses.h"
#include "log.h"

/* Compiling a path to machine code costs about as much as this many runs. */
#define HOT_HITS 100

static uint64_t
hot_hits_from_environment(void)
{
	const char *text = getenv("MTTRACE_JIT");
	uint64_t runs;

	if (text == NULL || *text == '\0')
		return HOT_HITS;
	runs = strtoull(text, NULL, 10);
	return runs != 0 ? runs : UINT64_MAX;
}

static unsigned
wanted_of_code(const struct batch *batch)
{
	return batch->wanted & ~MT_WANT_OPEN_FRAMES;
}

/* An entry is known to be the top frame's only if no exit was left out. */
static bool
drops_empty_frames(const struct batch *batch)
{
	return batch->drops_empty_frames &&
	    (batch->wanted & (MT_WANT_STACK | MT_WANT_IDS)) == MT_WANT_STACK;
}

bool
code_cache_serves(const struct code_cache *cache, const struct batch *batch)
{
	return cache->trace == batch->trace &&
	    cache->id_count == batch->trace->id_count &&
	    cache->may_have_faulted == (batch->trace->about.signal != 0) &&
	    cache->wanted == wanted_of_code(batch) &&
	    cache->is_tally == (batch->tally != NULL) &&
	    cache->is_counted == batch->is_counted &&
	    cache->drops_empty_frames == drops_empty_frames(batch) &&
	    cache->line_filter == batch->line_filter &&
	    cache->repeats.line == batch->repeats.line &&
	    cache->repeats.sets == batch->repeats.sets;
}

void
code_cache_open(struct code_cache *cache, const struct batch *batch)
{
	const struct trace *trace = batch->trace;

	code_cache_clear(cache);
	cache->images =
	    POOL_NEW(&cache->pool, struct image_code *, trace->id_count);
	cache->trace = trace;
	cache->wanted = wanted_of_code(batch);
	cache->is_tally = batch->tally != NULL;
	cache->is_counted = batch->is_counted;
	cache->repeats = batch->repeats;
	cache->line_filter = batch->line_filter;
	cache->drops_empty_frames = drops_empty_frames(batch);
	cache->id_count = trace->id_count;
	cache->may_have_faulted = trace->about.signal != 0;
	cache->hot_hits = hot_hits_from_environment();
}

void
code_cache_clear(struct code_cache *cache)
{
	pool_clear(&cache->pool);
	pool_clear(&cache->scratch);
	VECTOR_CLEAR(&cache->steps);
	VECTOR_CLEAR(&cache->code);
	*cache = (struct code_cache){.trace = NULL};
}

void
code_cache_forget_hits(struct code_cache *cache)
{
	for (struct path *path = cache->newest;
	    code_cache_counts_hits(cache) && path != NULL; path = path->older)
		path->hits_counted = path->hits;
}

static struct image_code **
code_of(const struct code_cache *cache, const struct image *image)
{
	return &cache->images[image->id - cache->trace->first_id];
}

/* Finding a fault takes the address of every access. */
static struct translation
with_all_accesses(struct translation job)
{
	job.wanted |= MT_WANT_ACCESSES;
	job.skips_certain = false;
	job.is_counted = NULL;
	return job;
}

static struct translation
translation_of(const struct code_cache *cache, const struct image *image)
{
	const struct image_code *code = *code_of(cache, image);

	return (struct translation){.image = image,
	    .wanted = cache->wanted,
	    .skips_certain = cache->is_tally,
	    .is_counted = cache->is_counted,
	    .uses = code != NULL ? code->uses : NULL};
}

static void
prepare_image(struct code_cache *cache, struct image *image)
{
	struct translation job = translation_of(cache, image);
	size_t groups = image->function->plan.count[PLAN_GROUPS];
	struct image_code *code = pool_array(
	    &cache->pool, 1, sizeof(*code) + groups * sizeof(struct route));

	if (cache->may_have_faulted)
		job = with_all_accesses(job);
	code->uses = find_slot_uses(&job, &cache->pool, &cache->scratch);
	pool_clear(&cache->scratch);
	*code_of(cache, image) = code;
}

static const struct plan_node *
route_nodes(const struct route *route)
{
	return route->image->function->plan.nodes + route->group->first_node;
}

static void
prepare_route(struct code_cache *cache, struct image *image, uint32_t index)
{
	const struct tables *plan = &image->function->plan;
	const struct plan_group *group = &plan->groups[index];
	struct route *route = &(*code_of(cache, image))->routes[index];
	uint32_t end_tag = index == 0 ? TAG_RESTART : TAG_ENTRY;
	uint64_t live_size = 0;

	*route = (struct route){.image = image,
	    .group = group,
	    .first_tag = index == 0 ? TAG_ENTRY : TAG_NODE};
	for (uint32_t i = 0; i < group->node_count; i++) {
		uint32_t tag = route_nodes(route)[i].tag;

		if (tag >= route->first_tag && tag < end_tag)
			route->tag_count =
			    MAX(route->tag_count, tag - route->first_tag + 1);
	}
	for (uint32_t i = 0; i < group->live_count; i++)
		live_size += plan->lives[group->first_live + i].size;
	route->live_size = MIN(live_size, CHUNK_LOG_MAX);
	route->by_tag = POOL_NEW(&cache->pool, struct path *, route->tag_count);
}

struct route *
code_cache_route(struct code_cache *cache, struct image *image, uint32_t group)
{
	struct image_code **code = code_of(cache, image);

	if (*code == NULL)
		prepare_image(cache, image);
	if ((*code)->routes[group].by_tag == NULL)
		prepare_route(cache, image, group);
	return &(*code)->routes[group];
}

static void
list_steps(struct code_cache *cache, const struct route *route,
    const struct plan_node *last, bool with_tail)
{
	const struct plan_step *steps = route->image->function->plan.steps;
	const struct plan_node *node = last;
	step_vector *list = &cache->steps;

	/* Parents are found from their children, so list backwards and turn. */
	list->count = 0;
	for (;;) {
		uint32_t count = node->body_count +
		    (node == last && with_tail ? node->tail_count : 0);

		while (count-- != 0)
			VECTOR_PUSH(list, &steps[node->first_step + count]);
		if (node->parent == PLAN_NONE || last->tag == 0)
			break;
		node = &route_nodes(route)[node->parent];
	}
	for (size_t i = 0; i < list->count / 2; i++) {
		const struct plan_step *step = list->items[i];

		list->items[i] = list->items[list->count - 1 - i];
		list->items[list->count - 1 - i] = step;
	}
}

void
code_cache_list_steps(
    struct code_cache *cache, const struct path *path, bool with_tail)
{
	list_steps(cache, path->route, path->node, with_tail);
}

/* The path's last instruction is a stop, which is in `*exit`. */
static struct path *
assemble(struct code_cache *cache, const struct translation *job, size_t first,
    size_t end, struct instruction **exit)
{
	struct path *path;
	size_t most_events = 0;

	cache->code.count = 0;
	if (first < end)
		most_events = translate(
		    job, cache->steps.items, first, end, &cache->code);
	cache->most_events = MAX(cache->most_events, most_events);
	VECTOR_PUSH(&cache->code, (struct instruction){.run = run_stop});
	path = pool_array(&cache->pool, 1,
	    sizeof(*path) + cache->code.count * sizeof(struct instruction));
	memcpy(path->code, cache->code.items,
	    cache->code.count * sizeof(struct instruction));
	path->size = job->group_size;
	*exit = &path->code[cache->code.count - 1];
	(*exit)->exit.path = path;
	(*exit)->exit.size = path->size;
	return path;
}

static bool
is_way_out(
    const struct plan_node *nodes, uint32_t i, const struct plan_node *from)
{
	return nodes[i].parent == (uint32_t)(from - nodes) &&
	    nodes[i].tag == 0 && nodes[i].exit == EXIT_GOTO;
}

static void
list_ways(struct code_cache *cache, struct path *path)
{
	const struct plan_node *nodes = route_nodes(path->route);
	uint32_t node_count = path->route->group->node_count;
	uint32_t count = 0;

	for (uint32_t i = 0; i < node_count; i++)
		count += is_way_out(nodes, i, path->node);
	while (path->way_mask < 2 * count)
		path->way_mask = path->way_mask << 1 | 1;
	path->ways = POOL_NEW(&cache->pool, struct way, path->way_mask + 1);
	for (uint32_t i = 0; i < node_count; i++)
		if (is_way_out(nodes, i, path->node))
			*path_way(path, nodes[i].target) =
			    (struct way){nodes[i].target, i, NULL};
}

static void
link_exit(struct code_cache *cache, struct path *path, struct instruction *exit)
{
	const struct plan_node *node = path->node;

	if (node->exit == EXIT_GOTO ||
	    (node->exit == EXIT_CALL && node->target != PLAN_NONE))
		path->next =
		    code_cache_route(cache, path->route->image, node->target);
	if (node->exit == EXIT_GOTO) {
		exit->run = run_goto;
		exit->exit.next = path->next->by_tag;
		exit->exit.next_count = path->next->tag_count;
	} else if (node->exit == EXIT_DYNAMIC) {
		exit->run = run_dynamic;
		list_ways(cache, path);
	}
}

static struct translation
begin_path(struct code_cache *cache, const struct route *route,
    const struct plan_node *node)
{
	struct translation job = translation_of(cache, route->image);

	job.group_size = node->tag != 0 ? node->size : 0;
	job.is_way = node->tag == 0;
	list_steps(cache, route, node, true);
	return job;
}

size_t
code_cache_translate(struct code_cache *cache, const struct path *path)
{
	struct translation job = begin_path(cache, path->route, path->node);

	cache->code.count = 0;
	return translate(
	    &job, cache->steps.items, 0, cache->steps.count, &cache->code);
}

const uint8_t *
code_cache_slot_uses(const struct code_cache *cache, const struct image *image)
{
	return (*code_of(cache, image))->uses;
}

static struct path *
compile(
    struct code_cache *cache, struct route *route, const struct plan_node *node)
{
	struct translation job = begin_path(cache, route, node);
	struct instruction *exit;
	struct path *path;

	path = assemble(cache, &job, 0, cache->steps.count, &exit);
	path->node = node;
	path->route = route;
	path->hot_hits = cache->hot_hits;
	link_exit(cache, path, exit);
	pair_instructions(path->code, exit + 1 - path->code);
	path->older = cache->newest;
	cache->newest = path;
	return path;
}

struct path *
code_cache_compile(struct code_cache *cache, struct route *route, uint8_t tag)
{
	const struct plan_node *nodes = route_nodes(route);

	for (uint32_t i = 0; i < route->group->node_count; i++)
		if (nodes[i].tag == tag)
			return route->by_tag[tag - route->first_tag] =
				   compile(cache, route, &nodes[i]);
	return NULL;
}

struct path *
code_cache_way(
    struct code_cache *cache, const struct path *from, uint32_t group)
{
	struct way *way = path_way(from, group);

	if (way->group != 0 && way->path == NULL)
		way->path = compile(
		    cache, from->route, &route_nodes(from->route)[way->node]);
	return way->path;
}

struct path *
code_cache_excerpt(
    struct code_cache *cache, const struct path *path, size_t first, size_t end)
{
	struct translation job = translation_of(cache, path->route->image);
	struct instruction *exit;

	job.skips_certain = false;
	if (cache->may_have_faulted)
		job = with_all_accesses(job);
	job.group_size = path->size;
	return assemble(cache, &job, first, end, &exit);
}
