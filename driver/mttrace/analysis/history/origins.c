#include "analysis/history/origins.h"

#include <string.h>

#include "analysis/history/known_bytes.h"
#include "libc_table.h"
#include "state/extent.h"

/* A search for the load behind a store. */
struct source_search {
	const struct snapshot *store;
	struct address_range range; /* Of the bytes that were stored. */
	struct lead *origin;
	uint32_t site; /* Of the load, and the depth of its frame. */
	size_t depth;
	bool is_last; /* No access has come since the load that was found. */
};

struct write_search {
	struct address_range range;
	struct snapshot write;
	struct snapshot last_free, moved; /* `moved` goes with an allocation. */
};

uint64_t
value_word(const struct mt_value *value, size_t offset, size_t size)
{
	uint64_t word = 0;

	memcpy(&word, value->bytes + offset, MIN(size, sizeof(word)));
	return word;
}

uint32_t
argument_site(const struct snapshot *use)
{
	if (use->path == NULL)
		return 0;
	return use->program->sites[use->path->caller]->address_from;
}

static struct address_range
shifted(struct address_range range, uint64_t from, uint64_t to)
{
	return (struct address_range){
	    range.first - from + to, range.last - from + to};
}

static bool
is_resize(const struct seen_event *seen, const struct snapshot *release)
{
	const struct mt_site *site =
	    seen->state->program->sites[seen->event->site];

	return release->process != NULL &&
	    release->stream == seen->batch->stream &&
	    snapshot_site(release)->position == site->position &&
	    snapshot_site(release)->name == site->name && site_may_resize(site);
}

static bool
visit_write(void *context, const struct seen_event *seen)
{
	struct write_search *search = context;
	const struct mt_event *event = seen->event;

	if (event->kind == MT_FREE) {
		if (site_may_resize(seen->state->program->sites[event->site]))
			seen_keep(seen, &search->last_free);
		return false;
	}
	struct snapshot *release = &search->last_free;
	bool resizes = event->kind == MT_ALLOC && is_resize(seen, release);
	bool counts = ranges_overlap(range_of(event), search->range) &&
	    !(event->flags & MT_FAULTED) &&
	    !(resizes && release->event.address == event->address);

	if (counts) {
		search->moved = resizes ? *release : (struct snapshot){0};
		seen_keep(seen, &search->write);
	}
	if (event->kind == MT_ALLOC)
		release->process = NULL;
	return counts;
}

static bool
is_in_stream(const struct source_search *search, const struct seen_event *seen)
{
	return seen->batch->stream == search->store->stream;
}

/* With no site, it takes the stream's last load. */
static bool
visit_site(void *context, const struct seen_event *seen)
{
	struct source_search *search = context;

	return is_in_stream(search, seen) &&
	    seen->state->stack->depth == search->depth &&
	    (search->site != 0 ?
		    seen->event->site == search->site :
		    seen->state->program->sites[seen->event->site]->position ==
			snapshot_site(search->store)->position) &&
	    seen_keep(seen, &search->origin->load);
}

static bool
search_source(struct looker *looker, struct source_search *search,
    unsigned wanted, bool (*visit)(void *, const struct seen_event *))
{
	*search->origin = (struct lead){0};
	return look_back(looker,
	    &(struct search_back){
		search->store->moment, wanted, LOOK_NEAR, visit, search, NULL});
}

static bool
origin_at_site(struct looker *looker, struct source_search *search)
{
	const struct mt_event *load = &search->origin->load.event;

	if (!search_source(looker, search, MT_WANT(MT_LOAD), visit_site))
		return false;
	search->origin->range =
	    shifted(search->range, search->store->event.address, load->address);
	return search->origin->range.last <= range_of(load).last;
}

static const struct mt_flow *
copy_flow(const struct mt_program *program, uint32_t site, enum mt_flow_use use,
    uint32_t index)
{
	const struct mt_function *owner = program->sites[site]->owner;

	for (size_t i = 0; owner != NULL && i < owner->flow_count; i++) {
		const struct mt_flow *flow = &owner->flows[i];

		if (flow->site == site && flow->use == use &&
		    flow->index == index && flow->way == MT_COPIED)
			return flow;
	}
	return NULL;
}

/* Follows a stored value back to a load, through any arguments. */
static bool
find_source_site(struct source_search *search)
{
	const struct mt_program *program = search->store->program;
	const struct context *path = search->store->path;
	const struct mt_flow *flow =
	    copy_flow(program, search->store->event.site, MT_FLOW_STORED, 0);

	for (; flow != NULL && flow->source == MT_FROM_ARGUMENT && path != NULL;
	    path = path->parent) {
		if (strcmp(program->sites[path->caller]->name,
			program->sites[path->site]->owner->symbol) != 0)
			return false;
		flow = copy_flow(
		    program, path->caller, MT_FLOW_ARGUMENT, flow->from);
		search->depth--;
	}
	if (flow == NULL || flow->source != MT_FROM_SITE ||
	    program->sites[flow->from]->kind != MT_LOAD)
		return false;
	search->site = flow->from;
	return true;
}

static bool
is_same_line(const struct mt_position *a, const struct mt_position *b)
{
	return a->line == b->line && strcmp(a->symbol, b->symbol) == 0;
}

/* Unoptimised code stores each argument before the function's first line. */
static bool
is_spill(const struct snapshot *store)
{
	const struct mt_site *site = snapshot_site(store);

	return site->local != NULL && store->path != NULL &&
	    site->position->line <= site->owner->position->line;
}

/* Whether a load is of the store's line, of the call, or a callee's last. */
static bool
is_adjacent(const struct source_search *search)
{
	const struct snapshot *load = &search->origin->load,
			      *store = search->store;
	const struct mt_position *at = snapshot_site(load)->position;

	if (load->depth == store->depth)
		return is_same_line(at, snapshot_site(store)->position);
	if (load->depth + 1 == store->depth && is_spill(store))
		return is_same_line(
		    at, store->program->sites[store->path->caller]->position);
	return load->depth > store->depth && search->is_last;
}

static bool
visit_value(void *context, const struct seen_event *seen)
{
	struct source_search *search = context;
	const struct mt_event *load = seen->event;
	size_t size = search->range.last - search->range.first + 1;
	struct mt_value stored, value;

	if (!is_in_stream(search, seen))
		return false;
	search->is_last = false;
	if (load->kind != MT_LOAD || !mt_result(seen->batch, load, &value) ||
	    value.element_class == MT_FLOAT ||
	    !snapshot_value(search->store, &stored))
		return false;
	for (size_t at = 0; at + size <= value.size; at += size) {
		if (memcmp(value.bytes + at,
			stored.bytes +
			    (search->range.first -
				search->store->event.address),
			size) != 0)
			continue;
		search->is_last = seen_keep(seen, &search->origin->load);
		search->origin->range = (struct address_range){
		    load->address + at, load->address + at + size - 1};
	}
	return search->is_last;
}

static bool
origin_by_value(struct looker *looker, struct source_search *search,
    const struct mt_value *value)
{
	uint64_t word = value_word(value,
	    search->range.first - search->store->event.address,
	    search->range.last - search->range.first + 1);

	return search_source(looker, search, MT_WANT_ACCESSES, visit_value) &&
	    (word >= COMMON_VALUES || is_adjacent(search));
}

static bool
visit_pointer(void *context, const struct seen_event *seen)
{
	struct source_search *search = context;
	const struct mt_event *event = seen->event;

	if (!is_in_stream(search, seen))
		return false;
	search->is_last = false;
	if (event->size != sizeof(uint64_t))
		return false;
	if (event->kind == MT_STORE && !is_spill(search->store))
		search->origin->load.process = NULL;
	else if (!is_spill(search->store) ||
	    event->site == argument_site(search->store))
		search->is_last = seen_keep(seen, &search->origin->load);
	return true;
}

/* With no value and no flow, guesses from the locals of unoptimised code. */
static bool
origin_by_line(struct looker *looker, struct source_search *search)
{
	struct lead *origin = search->origin;

	search_source(looker, search, MT_WANT_ACCESSES, visit_pointer);
	origin->range = range_of(&origin->load.event);
	origin->is_guess = true;
	return origin->load.process != NULL && is_adjacent(search);
}

static bool
is_block_copy(const struct snapshot *store)
{
	const char *name = snapshot_site(store)->name;

	return (libc_effects(name) & LIBC_COPIES) ||
	    g_str_has_prefix(name, "llvm.memcpy") ||
	    g_str_has_prefix(name, "llvm.memmove");
}

static bool
origin_of_store(
    struct looker *looker, struct source_search *search, bool follows_values)
{
	const struct snapshot *store = search->store;
	struct mt_value value;

	/* Bytes that several stores put together have no one origin. */
	if (search->range.first < store->event.address ||
	    search->range.last > range_of(&store->event).last)
		return false;
	if (is_block_copy(store) ||
	    (follows_values && find_source_site(search)))
		return origin_at_site(looker, search);
	if (!follows_values)
		return false;
	if (snapshot_value(store, &value) && value.size == store->event.size)
		return origin_by_value(looker, search, &value);
	return snapshot_site(store)->local != NULL &&
	    origin_by_line(looker, search);
}

bool
origin_of_lead(struct looker *looker, const struct lead *lead,
    bool follows_values, struct lead *origin)
{
	struct write_search last = {.range = lead->range};

	if (!look_back(looker,
		&(struct search_back){lead->load.moment,
		    MT_WANT(MT_STORE) | MT_WANT(MT_ALLOC) | MT_WANT(MT_FREE),
		    LOOK_FAR, visit_write, &last, &lead->range}))
		return false;
	if (last.write.event.kind == MT_STORE)
		return origin_of_store(looker,
		    &(struct source_search){&last.write, last.range, origin,
			.depth = last.write.depth},
		    follows_values);
	*origin = (struct lead){last.moved,
	    shifted(
		last.range, last.write.event.address, last.moved.event.address),
	    false, false};
	return last.moved.process != NULL;
}
