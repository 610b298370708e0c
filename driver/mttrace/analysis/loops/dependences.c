#include "analysis/loops/dependences.h"

#include "base/message.h"
#include "input/session.h"
#include "state/extent.h"
#include "state/maps/shadow_memory.h"

#define PAGE_SHIFT 9
#define ADDRESS_BITS 48 /* Above these, a unit of shadow has its stream. */
#define SITE_BITS 24

/* A byte's last store. Zero stands for none, or one outside any loop. */
struct stamp {
	uint64_t site : SITE_BITS, time : 64 - SITE_BITS;
};

/* How a store such as `i++` has behaved in the loop directly around it. */
struct stepping {
	struct record_key key;
	/* Those that followed its own store of the last turn. */
	uint64_t steps;
	bool is_irregular;
};

struct dependences {
	const struct mt_program *program;
	struct shadow_memory *shadow;
	struct keyed_records *found, *steppings;
	void **last;	    /* By site: the record that it last used. */
	GHashTable *births; /* Maps the address of each block to a time. */
};

struct dependences *
dependences_new(const struct mt_program *program)
{
	struct dependences *all = g_new(struct dependences, 1);

	if (program->site_count >> SITE_BITS != 0)
		fail(
		    "the program has over %d sites, which is too many for loops; trace a part of it, as mtcc-rules(5) describes",
		    1 << SITE_BITS);
	*all = (struct dependences){program,
	    shadow_new(sizeof(struct stamp), PAGE_SHIFT),
	    records_new(sizeof(struct dependence)),
	    records_new(sizeof(struct stepping)),
	    g_new0(void *, site_capacity(program)),
	    g_hash_table_new(NULL, NULL)};
	return all;
}

void
dependences_free(struct dependences *all)
{
	shadow_free(all->shadow);
	records_free(all->found);
	records_free(all->steppings);
	g_free(all->last);
	g_hash_table_unref(all->births);
	g_free(all);
}

void
dependences_forget(struct dependences *all)
{
	shadow_free(all->shadow);
	all->shadow = shadow_new(sizeof(struct stamp), PAGE_SHIFT);
	g_hash_table_remove_all(all->births);
}

/* Returns the stamps from `offset` bytes into an access, to a page's end. */
static struct stamp *
stamps_of(struct dependences *all, const struct state *state,
    const struct mt_event *access, uint64_t offset, uint64_t *count)
{
	uint64_t unit = (access->address + offset) ^
	    (uint64_t)state->stack->stream << ADDRESS_BITS;

	*count = MIN(extent_bytes(access) - offset,
	    (1 << PAGE_SHIFT) - unit % (1 << PAGE_SHIFT));
	return shadow_at(all->shadow, unit);
}

static void
note_step(struct dependences *all, const struct running_loop *running,
    uint32_t site, struct stamp old)
{
	struct stepping *stepping = records_find_near(all->steppings,
	    (struct record_key){running->loop, all->program->sites[site], NULL},
	    &all->last[site]);

	if (running->turn == 0)
		stepping->is_irregular |= old.time >= running->entry_time;
	else
		stepping->is_irregular |= old.site != site ||
		    old.time < running->previous_time ||
		    old.time >= running->turn_time;
	stepping->steps++;
}

/* A store outside all loops needs no stamp: older ones predate any new loop. */
void
dependences_store(struct dependences *all, const struct nest *nest,
    const struct state *state, const struct mt_event *store, uint64_t time)
{
	uint64_t count;

	if (nest->depth == 0)
		return;
	for (uint64_t done = 0; done < extent_bytes(store); done += count) {
		struct stamp *stamps =
		    stamps_of(all, state, store, done, &count);

		if (done == 0 && all->program->sites[store->site]->is_step)
			note_step(
			    all, nest_innermost(nest), store->site, *stamps);
		for (uint64_t i = 0; i < count; i++)
			stamps[i] = (struct stamp){store->site, time};
	}
}

void
dependences_allocate(
    struct dependences *all, const struct mt_event *event, uint64_t time)
{
	g_hash_table_insert(all->births, GSIZE_TO_POINTER(event->address),
	    GSIZE_TO_POINTER(time));
}

void
dependences_free_block(struct dependences *all, const struct mt_event *event)
{
	g_hash_table_remove(all->births, GSIZE_TO_POINTER(event->address));
}

static bool
has_local(const struct state *state, size_t frame, const struct mt_variable *v)
{
	const struct mt_function *function =
	    state->program->sites[state->stack->frames[frame].site]->owner;

	return function != NULL && v >= function->locals &&
	    v < function->locals + function->local_count;
}

/* Whether it belongs to a function that was called in the current turn. */
static bool
is_callees_local(const struct state *state, const struct running_loop *running,
    const struct mt_variable *variable)
{
	if (running->frame == 0 ||
	    has_local(state, running->frame - 1, variable))
		return false;
	for (size_t frame = state->stack->depth; frame-- > running->frame;)
		if (has_local(state, frame, variable))
			return true;
	return false;
}

/* Whether the store was to an earlier block or local at the same address. */
static bool
is_stale(struct dependences *all, struct state *state,
    const struct running_loop *running, const struct mt_event *load,
    const struct object *object, struct stamp stamp)
{
	struct place place;

	if (object->kind != OBJECT_HEAP &&
	    (object->kind != OBJECT_STACK ||
		running->frame == state->stack->depth))
		return false;
	object_map_find_access(state->objects, load, &place);
	if (object->kind == OBJECT_STACK)
		return is_callees_local(state, running, place.variable);
	return stamp.time < GPOINTER_TO_SIZE(g_hash_table_lookup(
				all->births, GSIZE_TO_POINTER(place.base)));
}

static void
note_dependence(struct dependences *all, struct state *state,
    const struct running_loop *running, const struct mt_event *load,
    struct stamp stamp)
{
	const struct mt_site *const *sites = all->program->sites;
	const struct object_field *data =
	    object_map_resolve(state->objects, load);

	if (is_stale(all, state, running, load, data->object, stamp))
		return;
	struct record_key key = {
	    running->loop, sites[stamp.site], sites[load->site]};
	struct dependence *found =
	    records_find_near(all->found, key, &all->last[load->site]);

	if (found->count == 0)
		*found = (struct dependence){key, running->loop,
		    sites[stamp.site], sites[load->site], data,
		    .nearest = UINT64_MAX, .is_exact = true};
	uint64_t distance = turns_since(running, stamp.time, &found->is_exact);

	found->count++;
	found->nearest = MIN(found->nearest, distance);
	found->farthest = MAX(found->farthest, distance);
}

void
dependences_load(struct dependences *all, const struct nest *nest,
    struct state *state, const struct mt_event *load)
{
	struct stamp seen = {0};
	uint64_t count;

	if (nest->depth == 0)
		return;
	for (uint64_t done = 0; done < extent_bytes(load); done += count) {
		const struct stamp *stamps =
		    stamps_of(all, state, load, done, &count);

		for (uint64_t i = 0; i < count; i++) {
			const struct running_loop *running;

			if (stamps[i].time == seen.time &&
			    stamps[i].site == seen.site)
				continue;
			seen = stamps[i];
			if (seen.time < nest_innermost(nest)->turn_time &&
			    (running = nest_find_earlier_turn(nest, seen.time)))
				note_dependence(
				    all, state, running, load, seen);
		}
	}
}

/* An induction variable is a local that takes one fixed step in every turn. */
static bool
is_of_induction(struct dependences *all, const struct dependence *dependence)
{
	const struct stepping *stepping = records_find(all->steppings,
	    (struct record_key){dependence->loop, dependence->store, NULL});

	return dependence->data->object->kind == OBJECT_STACK &&
	    !stepping->is_irregular &&
	    stepping->steps >= dependence->loop->repeats;
}

GPtrArray *
dependences_list(struct dependences *all)
{
	GPtrArray *list = g_ptr_array_new();

	for (unsigned i = 0; i < all->found->records->len; i++)
		if (!is_of_induction(all, all->found->records->pdata[i]))
			g_ptr_array_add(list, all->found->records->pdata[i]);
	return list;
}
