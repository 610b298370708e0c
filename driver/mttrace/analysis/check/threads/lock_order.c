#include "analysis/check/threads/lock_order.h"

#include "base/wide_key.h"

/* The locks that were held most recently are enough to find a cycle. */
#define MAX_HELD 8
#define MAX_VARIANTS 8 /* Of the edge between two locks. */
#define MAX_CYCLE 12
#define MAX_STEPS 20000 /* Of the search from one lock. */

/* A lock, for as long as the object that it is in lasts. */
struct node {
	struct snapshot name;
	const struct object *object;
	uint64_t serial;
	uint32_t resets, index;
	GPtrArray *edges;
	unsigned entries; /* Edges to it from nodes that are not excluded. */
	bool is_excluded;
};

struct held {
	struct node *node;
	bool is_shared;
};

/* A thread waited for `to` while it held `from`, and maybe others. */
struct edge {
	struct held from, to;
	struct held holds[MAX_HELD];
	unsigned hold_count;
	struct event_ref held_at, taken_at;
	bool is_of_several; /* More than one thread has made it. */
	struct edge *variant;
};

struct lock_order {
	GPtrArray *nodes;
	GHashTable *edges; /* The first variant for each pair of nodes. */
	const struct state *state;
};

struct search {
	const struct lock_order *order;
	struct findings *findings;
	const struct edge *path[MAX_CYCLE];
	unsigned steps;
};

static void
node_free(void *data)
{
	struct node *node = data;

	g_ptr_array_unref(node->edges);
	g_free(node);
}

struct lock_order *
lock_order_new(void)
{
	struct lock_order *order = g_new0(struct lock_order, 1);

	order->nodes = g_ptr_array_new_with_free_func(node_free);
	order->edges = g_hash_table_new(wide_key_hash, NULL);
	return order;
}

void
lock_order_free(struct lock_order *order)
{
	g_ptr_array_unref(order->nodes);
	g_hash_table_unref(order->edges);
	g_free(order);
}

/*
 * A std::mutex is neither initialised nor destroyed by a call. It is a new one
 * if its object is, or if its bytes have been filled again.
 */
static struct node *
node_of(
    struct lock_order *order, struct checker *checker, const struct hold *hold)
{
	struct state *state = checker_state(checker);
	struct lock *lock = hold->lock;
	struct node *node = lock->data;
	struct place place;

	object_map_find(state->objects, lock->address, &place);
	if (node != NULL && node->serial == place.serial &&
	    node->resets == lock->resets &&
	    (*byte_states_at(checker->states, lock->address) & BYTE_LOCK))
		return node;
	byte_states_change(
	    checker->states, lock->address, 1, ~BYTE_UNSET, BYTE_LOCK);
	node = lock->data = g_new(struct node, 1);
	*node = (struct node){.name = snapshot_of_ref(state, &hold->at,
				  (struct mt_event){.address = lock->address,
				      .kind = MT_SYNC,
				      .code = MT_SYNC_LOCK}),
	    .object =
		place.object->kind != OBJECT_UNKNOWN ? place.object : NULL,
	    .serial = place.serial,
	    .resets = lock->resets,
	    .index = order->nodes->len,
	    .edges = g_ptr_array_new_with_free_func(g_free)};
	lock_name(&node->name, state);
	g_ptr_array_add(order->nodes, node);
	return node;
}

static const struct held *
find_held(const struct edge *edge, const struct node *node)
{
	for (unsigned i = 0; i < edge->hold_count; i++)
		if (edge->holds[i].node == node)
			return &edge->holds[i];
	return NULL;
}

/* An edge with fewer locks around it is in any cycle that `new` is in. */
static bool
covers(const struct edge *old, const struct edge *new)
{
	for (unsigned i = 0; i < old->hold_count; i++)
		if (find_held(new, old->holds[i].node) == NULL)
			return false;
	return old->from.is_shared <= new->from.is_shared &&
	    old->to.is_shared <= new->to.is_shared;
}

static void
add_edge(struct lock_order *order, struct edge *new)
{
	void *key = (void *)((uint64_t)new->from.node->index << 32 |
	    new->to.node->index);
	unsigned variants = 0;

	new->variant = g_hash_table_lookup(order->edges, key);
	for (struct edge *old = new->variant; old != NULL; old = old->variant) {
		if (covers(old, new) || ++variants == MAX_VARIANTS) {
			old->is_of_several |=
			    old->taken_at.thread != new->taken_at.thread;
			return;
		}
	}
	new = g_memdup2(new, sizeof(*new));
	g_hash_table_insert(order->edges, key, new);
	g_ptr_array_add(new->from.node->edges, new);
	new->to.node->entries++;
}

void
lock_order_add(struct lock_order *order, struct checker *checker,
    const struct lock_thread *thread)
{
	const struct hold *holds = (const struct hold *)thread->holds->data;
	unsigned count = thread->holds->len - 1;
	struct edge edge = {
	    .hold_count = MIN(count, MAX_HELD), .taken_at = holds[count].at};

	/* With more, an outer lock that prevents a cycle might be missed. */
	if (count == 0 || count > MAX_HELD)
		return;
	order->state = checker_state(checker);
	edge.to = (struct held){
	    node_of(order, checker, &holds[count]), holds[count].is_shared};
	for (unsigned i = 0; i < count; i++)
		edge.holds[i] = (struct held){
		    node_of(order, checker, &holds[i]), holds[i].is_shared};
	for (unsigned i = 0; i < count; i++) {
		edge.from = edge.holds[i];
		edge.held_at = holds[i].at;
		add_edge(order, &edge);
	}
}

void
lock_order_exclude(struct lock *lock)
{
	if (lock->data != NULL)
		((struct node *)lock->data)->is_excluded = true;
}

/* Two threads cannot both be where they hold one lock, unless they share it. */
static bool
can_coincide(const struct edge *a, const struct edge *b)
{
	for (unsigned i = 0; i < a->hold_count; i++) {
		const struct held *other = find_held(b, a->holds[i].node);

		if (other != NULL &&
		    !(other->is_shared && a->holds[i].is_shared))
			return false;
	}
	return true;
}

static bool
blocks(const struct edge *waiter, const struct edge *holder)
{
	return !(waiter->to.is_shared && holder->from.is_shared);
}

static struct snapshot
snapshot_of_lock(const struct search *search, const struct node *node,
    const struct event_ref *at)
{
	struct snapshot snapshot =
	    snapshot_of_ref(search->order->state, at, node->name.event);

	snapshot.process = node->name.process;
	snapshot.object = node->name.object;
	snapshot.field = node->name.field;
	snapshot.offset = node->name.offset;
	return snapshot;
}

static void
report(const struct search *search, unsigned length)
{
	const struct edge *last = search->path[length - 1],
			  *first = search->path[0];
	struct finding model = {.problem = PROBLEM_LOCK_ORDER,
	    .cause = CAUSE_INVERSION,
	    .at = snapshot_of_lock(search, last->to.node, &last->taken_at),
	    .object = last->to.node->object,
	    .field = last->to.node->name.field};
	struct snapshot at =
	    snapshot_of_lock(search, first->to.node, &first->taken_at);
	const void *a = line_key(snapshot_own_position(&model.at));
	const void *b = line_key(snapshot_own_position(&at));
	struct finding *finding = findings_add(search->findings,
	    (struct finding_key){PROBLEM_LOCK_ORDER, {MIN(a, b), MAX(a, b)}},
	    &model);

	for (unsigned i = 0; finding->count == 1 && i < length; i++) {
		const struct edge *edge =
		    search->path[(i + length - 1) % length];

		at = snapshot_of_lock(search, edge->to.node, &edge->taken_at);
		if (i != 0)
			finding_relate(finding, RELATED_LOCK, &at);
		at = snapshot_of_lock(search, edge->from.node, &edge->held_at);
		finding_relate(finding, RELATED_HOLD, &at);
	}
}

static bool
needs_several_threads(const struct search *search, unsigned length)
{
	for (unsigned i = 0; i < length; i++)
		if (search->path[i]->is_of_several ||
		    search->path[i]->taken_at.thread !=
			search->path[0]->taken_at.thread)
			return true;
	return false;
}

/* Each cycle is found from its lowest node. Returns true once one has been. */
static bool
extend(struct search *search, const struct node *start, const struct node *node,
    unsigned length, unsigned limit)
{
	for (unsigned i = 0;
	    i < node->edges->len && search->steps++ < MAX_STEPS; i++) {
		const struct edge *edge = search->path[length] =
		    node->edges->pdata[i];
		const struct node *next = edge->to.node;
		bool fits = next->index >= start->index && !next->is_excluded &&
		    (length == 0 || blocks(search->path[length - 1], edge));

		for (unsigned n = 0; fits && n < length; n++)
			fits = can_coincide(search->path[n], edge);
		if (!fits || (next == start) != (length + 1 == limit))
			continue;
		if (next != start) {
			if (extend(search, start, next, length + 1, limit))
				return true;
		} else if (blocks(edge, search->path[0]) &&
		    needs_several_threads(search, limit)) {
			report(search, limit);
			return true;
		}
	}
	return false;
}

/* Excludes each node that no edge leads to, until there is none such. */
static void
exclude_acyclic(const struct lock_order *order)
{
	g_autoptr(GPtrArray) pending = g_ptr_array_new();

	for (unsigned i = 0; i < order->nodes->len; i++)
		if (((struct node *)order->nodes->pdata[i])->entries == 0)
			g_ptr_array_add(pending, order->nodes->pdata[i]);
	for (unsigned i = 0; i < pending->len; i++) {
		struct node *node = pending->pdata[i];

		node->is_excluded = true;
		for (unsigned n = 0; n < node->edges->len; n++) {
			struct node *next =
			    ((struct edge *)node->edges->pdata[n])->to.node;

			if (--next->entries == 0)
				g_ptr_array_add(pending, next);
		}
	}
}

void
lock_order_report(struct lock_order *order, struct findings *findings)
{
	exclude_acyclic(order);
	for (unsigned i = 0; i < order->nodes->len; i++) {
		const struct node *start = order->nodes->pdata[i];
		struct search search = {.order = order, .findings = findings};

		for (unsigned limit = 2;
		    !start->is_excluded && limit <= MAX_CYCLE &&
		    !extend(&search, start, start, 0, limit);
		    limit++)
			continue;
	}
}
