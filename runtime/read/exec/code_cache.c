#include "exec/code_cache.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "log.h"

void
codebook_clear(struct codebook *book, struct trace *trace)
{
	for (uint32_t i = 0; i < trace->id_count; i++)
		if (trace->images[i] != NULL)
			trace->images[i]->code = NULL;
	pool_clear(&book->pool);
	pool_clear(&book->scratch);
	VECTOR_CLEAR(&book->steps);
	VECTOR_CLEAR(&book->code);
	book->newest = NULL;
}

/* Finding a fault takes the address of every access. */
static struct translation
with_all_accesses(struct translation job)
{
	job.wanted |= MT_WANT_ACCESSES;
	job.skips_certain = false;
	return job;
}

static struct translation
translation_of(const struct codebook *book, const struct image *image)
{
	return (struct translation){.image = image,
	    .wanted = book->wanted,
	    .skips_certain = book->is_tally,
	    .needed = image->code != NULL ? image->code->needed : NULL};
}

static void
prepare_image(struct codebook *book, struct image *image)
{
	struct translation job = translation_of(book, image);
	size_t groups = image->function->plan.count[PLAN_GROUPS];
	struct image_code *code = pool_array(
	    &book->pool, 1, sizeof(*code) + groups * sizeof(struct route));

	if (book->may_have_faulted)
		job = with_all_accesses(job);
	code->needed = find_needed_slots(&job, &book->pool, &book->scratch);
	pool_clear(&book->scratch);
	image->code = code;
}

static const struct plan_node *
route_nodes(const struct route *route)
{
	return route->image->function->plan.nodes + route->group->first_node;
}

static void
prepare_route(struct codebook *book, struct image *image, uint32_t index)
{
	const struct tables *plan = &image->function->plan;
	const struct plan_group *group = &plan->groups[index];
	struct route *route = &image->code->routes[index];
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
	route->by_tag = POOL_NEW(&book->pool, struct path *, route->tag_count);
}

struct route *
codebook_route(struct codebook *book, struct image *image, uint32_t group)
{
	if (image->code == NULL)
		prepare_image(book, image);
	if (image->code->routes[group].by_tag == NULL)
		prepare_route(book, image, group);
	return &image->code->routes[group];
}

static void
list_steps(struct codebook *book, const struct route *route,
    const struct plan_node *last, bool with_tail)
{
	const struct plan_step *steps = route->image->function->plan.steps;
	const struct plan_node *node = last;
	step_vector *list = &book->steps;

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
codebook_list_steps(
    struct codebook *book, const struct path *path, bool with_tail)
{
	list_steps(book, path->route, path->node, with_tail);
}

/* The path's last instruction is a stop, which is in `*exit`. */
static struct path *
assemble(struct codebook *book, const struct translation *job, size_t first,
    size_t end, struct instruction **exit)
{
	struct path *path;
	size_t most_events = 0;

	book->code.count = 0;
	if (first < end)
		most_events = translate(
		    job, book->steps.items + first, end - first, &book->code);
	book->most_events = MAX(book->most_events, most_events);
	VECTOR_PUSH(&book->code, (struct instruction){.run = run_stop});
	path = pool_array(&book->pool, 1,
	    sizeof(*path) + book->code.count * sizeof(struct instruction));
	memcpy(path->code, book->code.items,
	    book->code.count * sizeof(struct instruction));
	path->size = job->group_size;
	*exit = &path->code[book->code.count - 1];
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
list_ways(struct codebook *book, struct path *path)
{
	const struct plan_node *nodes = route_nodes(path->route);
	uint32_t node_count = path->route->group->node_count;
	uint32_t count = 0;

	for (uint32_t i = 0; i < node_count; i++)
		count += is_way_out(nodes, i, path->node);
	while (path->way_mask < 2 * count)
		path->way_mask = path->way_mask << 1 | 1;
	path->ways = POOL_NEW(&book->pool, struct way, path->way_mask + 1);
	for (uint32_t i = 0; i < node_count; i++)
		if (is_way_out(nodes, i, path->node))
			*path_way(path, nodes[i].target) =
			    (struct way){nodes[i].target, i, NULL};
}

static void
link_exit(struct codebook *book, struct path *path, struct instruction *exit)
{
	const struct plan_node *node = path->node;

	if (node->exit == EXIT_GOTO ||
	    (node->exit == EXIT_CALL && node->target != PLAN_NONE))
		path->next =
		    codebook_route(book, path->route->image, node->target);
	if (node->exit == EXIT_GOTO) {
		exit->run = run_goto;
		exit->exit.next = path->next->by_tag;
		exit->exit.next_count = path->next->tag_count;
	} else if (node->exit == EXIT_DYNAMIC) {
		exit->run = run_dynamic;
		list_ways(book, path);
	}
}

static struct path *
compile(
    struct codebook *book, struct route *route, const struct plan_node *node)
{
	struct translation job = translation_of(book, route->image);
	struct instruction *exit;
	struct path *path;

	job.group_size = node->tag != 0 ? node->size : 0;
	list_steps(book, route, node, true);
	path = assemble(book, &job, 0, book->steps.count, &exit);
	path->node = node;
	path->route = route;
	link_exit(book, path, exit);
	pair_instructions(path->code, exit + 1 - path->code);
	path->older = book->newest;
	book->newest = path;
	return path;
}

struct path *
codebook_compile(struct codebook *book, struct route *route, uint8_t tag)
{
	const struct plan_node *nodes = route_nodes(route);

	for (uint32_t i = 0; i < route->group->node_count; i++)
		if (nodes[i].tag == tag)
			return route->by_tag[tag - route->first_tag] =
				   compile(book, route, &nodes[i]);
	return NULL;
}

struct path *
codebook_way(struct codebook *book, const struct path *from, uint32_t group)
{
	struct way *way = path_way(from, group);

	if (way->group != 0 && way->path == NULL)
		way->path = compile(
		    book, from->route, &route_nodes(from->route)[way->node]);
	return way->path;
}

struct path *
codebook_excerpt(
    struct codebook *book, const struct path *path, size_t first, size_t end)
{
	struct translation job = translation_of(book, path->route->image);
	struct instruction *exit;

	job.skips_certain = false;
	if (book->may_have_faulted)
		job = with_all_accesses(job);
	job.group_size = path->size;
	return assemble(book, &job, first, end, &exit);
}
