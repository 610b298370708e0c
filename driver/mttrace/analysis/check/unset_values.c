#include "analysis/check/unset_values.h"

#include "analysis/check/heap.h"

#define MAX_VALUE_SIZE 64
#define MAX_FRAME_VALUES 32
#define MAX_PASSED 16 /* Values that one call or one edge hands on. */
#define MAX_COPIES_SHOWN 3

static struct unset_value *
value_at(const struct checker *checker, size_t n)
{
	return &g_array_index(checker->stream->values, struct unset_value, n);
}

/* A frame's values must be the last of its stream. */
static const struct unset_value *
find_value(const struct checker *checker, const struct frame_checks *frame,
    uint64_t key)
{
	for (size_t n = frame->first_value; n < checker->stream->values->len;
	    n++)
		if (value_at(checker, n)->key == key)
			return value_at(checker, n);
	return NULL;
}

/* Forgets the value with a key, and the phis of a block if that is not NULL. */
static void
forget(struct checker *checker, struct frame_checks *frame, uint64_t key,
    const struct mt_block *block)
{
	GArray *values = checker->stream->values;

	frame->values = 0;
	for (size_t n = values->len; n-- > frame->first_value;) {
		const struct unset_value *value = value_at(checker, n);

		if (block != NULL ? value->block == block : value->key == key)
			g_array_remove_index_fast(values, n);
		else
			frame->values |= mask_of_value(value->key);
	}
}

static void
remember(struct checker *checker, struct frame_checks *frame,
    struct unset_value value)
{
	if (checker->stream->values->len - frame->first_value ==
	    MAX_FRAME_VALUES)
		return;
	g_array_append_val(checker->stream->values, value);
	frame->values |= mask_of_value(value.key);
}

/* Arithmetic on a value that is only partly unset may not need that part. */
static bool
follow(const struct checker *checker, const struct frame_checks *frame,
    const struct mt_flow *flow, struct unset_value *result)
{
	const struct unset_value *value =
	    find_value(checker, frame, value_key(flow->source, flow->from));

	if (value == NULL || flow->way > MT_MASKED ||
	    (flow->way != MT_COPIED && !value->is_whole))
		return false;
	*result = *value;
	result->way = MAX(value->way, flow->way);
	result->block = NULL;
	return true;
}

/* Finds an unset value that a site uses in some way. */
static bool
find_used(const struct checker *checker, uint32_t site, enum mt_flow_use use,
    struct unset_value *result)
{
	const struct site_facts *facts = &checker->sites.facts[site];

	if (checker->frame->values == 0)
		return false;
	for (uint32_t i = 0; i < facts->flow_count; i++)
		if (facts->flows[i].use == use &&
		    follow(checker, checker->frame, &facts->flows[i], result))
			return true;
	return false;
}

static void
note_copy(struct checker *checker, const struct mt_event *store, uint64_t from,
    uint64_t size)
{
	checker->recent_copies[checker->copy_count++ % RECENT_COPIES] =
	    (struct copy){
		store->address, from, size, checker_ref(checker, store)};
}

/* Lists the recent copies that brought a byte there, and returns its origin. */
static uint64_t
trace_copies(const struct checker *checker, uint64_t address, GPtrArray *copies)
{
	for (size_t age = 1; age <= MIN(checker->copy_count, RECENT_COPIES);
	    age++) {
		const struct copy *copy =
		    &checker->recent_copies[(checker->copy_count - age) %
			RECENT_COPIES];

		if (address - copy->to >= copy->size)
			continue;
		address += copy->from - copy->to;
		g_ptr_array_add(copies, (void *)copy);
	}
	return address;
}

static void
relate_past(struct checker *checker, struct finding *finding,
    const struct unset_value *value, const GPtrArray *copies, uint64_t origin)
{
	struct snapshot at =
	    snapshot_of_ref(checker_state(checker), &value->read,
		(struct mt_event){.address = value->address,
		    .size = value->size,
		    .kind = MT_LOAD});
	const struct block *block = heap_block_of(checker, origin);

	if (value->read.site != finding->at.event.site &&
	    line_key(snapshot_own_position(&at)) != line_key(finding->position))
		finding_relate(finding, RELATED_READ, &at);
	for (unsigned i = copies->len - MIN(copies->len, MAX_COPIES_SHOWN);
	    i < copies->len; i++) {
		const struct copy *copy = copies->pdata[i];

		at = snapshot_of_ref(checker_state(checker), &copy->at,
		    (struct mt_event){.address = copy->to,
			.size = copy->size,
			.kind = MT_STORE});
		finding_relate(finding, RELATED_COPY, &at);
	}
	if (block != NULL && !block->is_freed)
		finding_relate_block(checker, finding, block);
}

static void
report(struct checker *checker, const struct mt_event *event, enum cause cause,
    const struct unset_value *value)
{
	g_autoptr(GPtrArray) copies = NULL;
	struct finding model, *finding;

	if (!value->is_whole || checker_is_in_allocator(checker, event) ||
	    !checker_begin_finding(
		checker, event, PROBLEM_UNINITIALISED, cause, &model))
		return;
	copies = g_ptr_array_new();
	uint64_t origin = trace_copies(checker, value->address, copies);
	const struct mt_variable *local =
	    checker_site(checker, value->read.site)->local;

	checker_name(checker, &model, origin, value->size);
	if (model.object == NULL)
		checker_name(checker, &model, value->address, value->size);
	if (model.field == NULL && local != NULL && *local->name != '\0' &&
	    (model.object == NULL || model.object->kind == OBJECT_STACK))
		model.field = local->name;
	model.start = value->address;
	model.size = value->size;
	finding = checker_add_finding(checker,
	    (struct finding_key){
		.parts = {object_key(model.object), model.field,
		    model.object == NULL ? line_key(model.position) : NULL}},
	    &model);
	if (finding != NULL)
		relate_past(checker, finding, value, copies, origin);
}

void
values_before_access(struct checker *checker, const struct mt_event *event)
{
	struct unset_value value;

	if (!(checker->sites.facts[event->site].provenance & MT_SPECULATED) &&
	    find_used(checker, event->site, MT_FLOW_ADDRESS, &value))
		report(checker, event, CAUSE_FORMS_ADDRESS, &value);
	if (event->kind == MT_LOAD)
		forget(checker, checker->frame,
		    value_key(MT_FROM_SITE, event->site), NULL);
}

/* A value that is partly set is not reported, so it matters only if copied. */
static void
load_unset(struct checker *checker, const struct mt_event *event)
{
	uint64_t bytes = 0;

	for (uint64_t i = 0; i < event->size; i++)
		if (*byte_states_at(checker->states, event->address + i) &
		    BYTE_UNSET)
			bytes |= UINT64_C(1) << i;
	bool is_whole = bytes == UINT64_MAX >> (MAX_VALUE_SIZE - event->size);

	if (is_whole || checker->sites.facts[event->site].is_handed_on)
		remember(checker, checker->frame,
		    (struct unset_value){
			.key = value_key(MT_FROM_SITE, event->site),
			.bytes = bytes,
			.is_whole = is_whole,
			.read = checker_ref(checker, event),
			.address = event->address,
			.size = event->size});
}

void
values_read_unset(
    struct checker *checker, const struct mt_event *event, uint64_t size)
{
	enum access_role role = checker->sites.facts[event->site].role;

	checker->stream->is_copy_unset = role == ROLE_COPIES_FROM;
	if (role == ROLE_PLAIN && size <= MAX_VALUE_SIZE)
		load_unset(checker, event);
	if (role != ROLE_SCANS && role != ROLE_OUTPUTS && role != ROLE_COMPARES)
		return;
	uint64_t offset =
	    byte_states_find(checker->states, event->address, size, BYTE_UNSET);

	if (role != ROLE_COMPARES || offset == 0)
		report(checker, event,
		    role == ROLE_OUTPUTS ? CAUSE_WRITTEN_OUT :
					   CAUSE_GIVEN_TO_LIBRARY,
		    &(struct unset_value){.is_whole = true,
			.read = checker_ref(checker, event),
			.address = event->address + offset,
			.size = 1});
}

void
values_store(struct checker *checker, const struct mt_event *event)
{
	struct unset_value value;

	/* Masking is how a bit-field is cleared. */
	if (!find_used(checker, event->site, MT_FLOW_STORED, &value) ||
	    value.way == MT_MASKED || event->size > MAX_VALUE_SIZE)
		return;
	for (uint64_t i = 0; i < event->size; i++)
		if (value.is_whole || (value.bytes >> i & 1))
			byte_states_change(checker->states, event->address + i,
			    1, ~0u, BYTE_UNSET);
	if (value.address != event->address)
		note_copy(checker, event, value.address, event->size);
}

void
values_copy(
    struct checker *checker, const struct mt_event *event, uint64_t size)
{
	uint64_t from = checker->stream->copy_source.address;

	byte_states_copy_unset(checker->states, event->address, from, size);
	note_copy(checker, event, from, size);
}

/* Collects what a site hands on, keyed as the values of `source`'s kind. */
static size_t
collect(const struct checker *checker, const struct frame_checks *frame,
    uint32_t site, enum mt_flow_use use, enum mt_flow_source source,
    struct unset_value *passed)
{
	const struct site_facts *facts = &checker->sites.facts[site];
	size_t count = 0;

	for (uint32_t i = 0; i < facts->flow_count && count < MAX_PASSED; i++) {
		const struct mt_flow *flow = &facts->flows[i];
		uint64_t key = value_key(source, flow->index);

		if (flow->use == use &&
		    (count == 0 || passed[count - 1].key != key) &&
		    follow(checker, frame, flow, &passed[count]))
			passed[count++].key = key;
	}
	return count;
}

/* The plan gives a block's condition with its first edge. */
static uint32_t
first_edge_site(const struct mt_site *site)
{
	const struct mt_edge *edge = site->edge;

	while (edge != site->owner->edges && edge[-1].from == edge->from)
		edge--;
	return edge->site;
}

void
values_take_edge(struct checker *checker, const struct mt_event *event)
{
	const struct mt_site *site = checker_site(checker, event->site);
	struct unset_value passed[MAX_PASSED], condition;
	size_t count = collect(checker, checker->frame, event->site,
	    MT_FLOW_PHI, MT_FROM_PHI, passed);

	if (event->kind == MT_BRANCH &&
	    find_used(
		checker, first_edge_site(site), MT_FLOW_CONDITION, &condition))
		report(checker, event, CAUSE_DECIDES_BRANCH, &condition);
	forget(checker, checker->frame, 0, site->edge->to);
	for (size_t i = 0; i < count; i++) {
		passed[i].block = site->edge->to;
		remember(checker, checker->frame, passed[i]);
	}
}

void
values_enter(struct checker *checker, struct frame_checks *caller,
    uint32_t call, bool is_direct)
{
	struct unset_value passed[MAX_PASSED];
	size_t count = !is_direct ?
	    0 :
	    collect(checker, caller, call, MT_FLOW_ARGUMENT, MT_FROM_ARGUMENT,
		passed);

	forget(checker, caller, value_key(MT_FROM_SITE, call), NULL);
	checker->frame->first_value = checker->stream->values->len;
	for (size_t i = 0; i < count; i++)
		remember(checker, checker->frame, passed[i]);
}

void
values_leave(struct checker *checker, const struct mt_event *event,
    struct frame_checks *caller, uint32_t call)
{
	struct unset_value result;
	bool is_unset = caller != NULL &&
	    find_used(checker, event->site, MT_FLOW_RESULT, &result);

	g_array_set_size(checker->stream->values, checker->frame->first_value);
	if (!is_unset)
		return;
	result.key = value_key(MT_FROM_SITE, call);
	remember(checker, caller, result);
}

void
values_call_library(struct checker *checker, const struct mt_event *event)
{
	unsigned callee = checker->sites.facts[event->site].callee;
	struct unset_value value;

	if ((callee & (CALLEE_USES_ARGUMENTS | CALLEE_PRINTS_ARGUMENTS)) &&
	    find_used(checker, event->site, MT_FLOW_ARGUMENT, &value))
		report(checker, event,
		    callee & CALLEE_PRINTS_ARGUMENTS ? CAUSE_WRITTEN_OUT :
						       CAUSE_GIVEN_TO_LIBRARY,
		    &value);
	forget(checker, checker->frame, value_key(MT_FROM_SITE, event->site),
	    NULL);
}
