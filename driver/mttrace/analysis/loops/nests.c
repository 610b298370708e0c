#include "analysis/loops/nests.h"

#include <string.h>

#include "input/session.h"

#define TIMES_MAX (1 << 16) /* A power of two. */

/* What taking an edge means. */
struct crossing {
	struct loop *to; /* The innermost loop at its end, or NULL. */
	bool is_known;
	bool begins_turn;
	bool fails_top_test; /* The turn that it ends had no body. */
};

static void
free_nest(void *data)
{
	struct nest *nest = data;

	for (size_t i = 0; nest != NULL && i < nest->capacity; i++)
		g_free(nest->loops[i].times);
	if (nest != NULL)
		g_free(nest->loops);
	g_free(nest);
}

struct nests *
nests_new(const struct mt_program *program)
{
	struct nests *nests = g_new(struct nests, 1);

	*nests = (struct nests){.program = program,
	    .loops = g_ptr_array_new_with_free_func(g_free),
	    .by_stream = g_ptr_array_new_with_free_func(free_nest),
	    .functions = g_hash_table_new_full(
		NULL, NULL, NULL, (GDestroyNotify)mt_free_loops),
	    .crossings = g_new0(struct crossing, site_capacity(program))};
	return nests;
}

void
nests_free(struct nests *nests)
{
	g_free(nests->crossings);
	g_hash_table_unref(nests->functions);
	g_ptr_array_unref(nests->by_stream);
	g_ptr_array_unref(nests->loops);
	g_free(nests);
}

struct nest *
nests_find(struct nests *nests, uint32_t stream)
{
	GPtrArray *all = nests->by_stream;

	if (stream >= all->len)
		g_ptr_array_set_size(all, (int)stream + 1);
	if (all->pdata[stream] == NULL)
		all->pdata[stream] = g_new0(struct nest, 1);
	return all->pdata[stream];
}

static bool
is_within(const struct loop *inner, const struct loop *outer)
{
	while (inner != NULL && inner->about->depth > outer->about->depth)
		inner = inner->parent;
	return inner == outer;
}

/* The optimiser puts a block of its own on some back edges. */
static bool
leads_to_header(const struct mt_edge *edge, const struct mt_loop *loop)
{
	return edge->to == loop->header ||
	    strstr(edge->to->name, "_crit_edge") != NULL ||
	    strstr(edge->to->name, ".backedge") != NULL;
}

/* The test of a `for` or a `while` is at the loop's keyword. */
static bool
is_top_test(const struct mt_site *site, const struct mt_loop *loop)
{
	const struct mt_edge *first = site->edge, *last = site->edge;
	const struct mt_edge *edges = site->owner->edges;

	if (site->position->line != loop->position->line ||
	    site->position->column != loop->position->column)
		return false;
	while (first > edges && first[-1].from == first->from)
		first--;
	while (last + 1 < edges + site->owner->edge_count &&
	    last[1].from == last->from)
		last++;
	for (; first <= last; first++)
		if (leads_to_header(first, loop))
			return false;
	return true;
}

static void
add_crossings(struct nests *nests, const struct mt_function *function,
    const struct mt_loops *found, struct loop *const *loops)
{
	for (size_t i = 0; i < function->edge_count; i++) {
		const struct mt_edge *edge = &function->edges[i];
		const struct mt_site *site = nests->program->sites[edge->site];
		const struct mt_loop *from =
		    found->by_block[edge->from - function->blocks];
		const struct mt_loop *to =
		    found->by_block[edge->to - function->blocks];
		struct crossing *crossing = &nests->crossings[edge->site];

		crossing->to = to == NULL ? NULL : loops[to->index];
		crossing->begins_turn = to != NULL && edge->to == to->header;
		crossing->fails_top_test = from != NULL &&
		    !is_within(crossing->to, loops[from->index]) &&
		    is_top_test(site, from);
	}
}

static void
learn_function(struct nests *nests, const struct mt_function *function)
{
	struct mt_loops *found = mt_find_loops(function);
	g_autofree struct loop **loops = g_new(struct loop *, found->count);

	g_hash_table_insert(nests->functions, (void *)function, found);
	for (size_t i = 0; i < found->count; i++) {
		const struct mt_loop *parent = found->loops[i]->parent;

		loops[i] = g_new(struct loop, 1);
		*loops[i] = (struct loop){.about = found->loops[i],
		    .parent = parent == NULL ? NULL : loops[parent->index],
		    .fewest = UINT64_MAX};
		g_ptr_array_add(nests->loops, loops[i]);
	}
	add_crossings(nests, function, found, loops);
}

static void
end_innermost(struct nest *nest, bool is_last_turn_empty)
{
	const struct running_loop *running = &nest->loops[--nest->depth];
	struct loop *loop = running->loop;
	uint64_t iterations = running->turn + !is_last_turn_empty;

	loop->entries++;
	loop->repeats += running->turn;
	loop->iterations += iterations;
	loop->fewest = MIN(loop->fewest, iterations);
	loop->most = MAX(loop->most, iterations);
}

static void
begin_turn(struct nests *nests, struct running_loop *running, uint64_t turn)
{
	if (turn == running->time_capacity && turn < TIMES_MAX) {
		running->time_capacity = MAX(2 * turn, 4);
		running->times =
		    g_renew(uint64_t, running->times, running->time_capacity);
	}
	running->turn = turn;
	running->previous_time = running->turn_time;
	running->times[turn % TIMES_MAX] = running->turn_time = ++nests->time;
}

static void
enter_loop(
    struct nests *nests, struct nest *nest, struct loop *loop, size_t frame)
{
	if (nest->depth == nest->capacity) {
		nest->capacity = 2 * nest->depth + 4;
		nest->loops =
		    g_renew(struct running_loop, nest->loops, nest->capacity);
		memset(&nest->loops[nest->depth], 0,
		    (nest->capacity - nest->depth) * sizeof(*nest->loops));
	}
	struct running_loop *running = &nest->loops[nest->depth++];

	running->loop = loop;
	running->frame = frame;
	begin_turn(nests, running, 0);
	running->entry_time = running->turn_time;
}

static struct loop *
innermost_of_frame(const struct nest *nest, size_t frame)
{
	const struct running_loop *running = nest_innermost(nest);

	return running != NULL && running->frame == frame ? running->loop :
							    NULL;
}

/* A goto, or the start of a window, may enter several loops at once. */
static void
enter_down_to(
    struct nests *nests, struct nest *nest, struct loop *target, size_t frame)
{
	for (struct loop *now;
	    (now = innermost_of_frame(nest, frame)) != target;) {
		struct loop *next = target;

		while (next->parent != now)
			next = next->parent;
		enter_loop(nests, nest, next, frame);
	}
}

void
nest_follow(struct nests *nests, struct nest *nest, uint32_t site, size_t frame)
{
	struct crossing *crossing = &nests->crossings[site];
	const struct mt_function *owner;
	struct loop *now;

	if (!crossing->is_known) {
		owner = nests->program->sites[site]->owner;
		if (!g_hash_table_contains(nests->functions, owner))
			learn_function(nests, owner);
		crossing->is_known = true;
	}
	for (bool is_empty = crossing->fails_top_test;
	    (now = innermost_of_frame(nest, frame)) != NULL &&
	    !is_within(crossing->to, now);
	    is_empty = false)
		end_innermost(nest, is_empty);
	if (now != crossing->to)
		enter_down_to(nests, nest, crossing->to, frame);
	else if (crossing->begins_turn)
		begin_turn(nests, nest_innermost(nest),
		    nest_innermost(nest)->turn + 1);
}

void
nest_leave(struct nest *nest, size_t frame)
{
	while (nest->depth != 0 && nest_innermost(nest)->frame >= frame)
		end_innermost(nest, false);
}

void
nests_leave_all(struct nests *nests)
{
	for (unsigned i = 0; i < nests->by_stream->len; i++)
		if (nests->by_stream->pdata[i] != NULL)
			nest_leave(nests->by_stream->pdata[i], 0);
}

const struct running_loop *
nest_find_earlier_turn(const struct nest *nest, uint64_t time)
{
	size_t low = 0, high = nest->depth;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (nest->loops[middle].entry_time <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low != 0 && time < nest->loops[low - 1].turn_time ?
	    &nest->loops[low - 1] :
	    NULL;
}

uint64_t
turns_since(const struct running_loop *running, uint64_t time, bool *is_exact)
{
	uint64_t near = 1, far = MIN(running->turn, TIMES_MAX - 1);

	if (time >= running->previous_time)
		return 1;
	/* With no other loop in between, each tick is one of its turns. */
	if (running->turn_time - running->entry_time == running->turn)
		return running->turn_time - time;
	if (time < running->times[(running->turn - far) % TIMES_MAX]) {
		*is_exact = false;
		return far + 1;
	}
	while (near < far) {
		uint64_t middle = (near + far) / 2;

		if (running->times[(running->turn - middle) % TIMES_MAX] <=
		    time)
			far = middle;
		else
			near = middle + 1;
	}
	return near;
}
