#include "debug/engine/frames.h"

#include <string.h>

#include "debug/timeline/memory.h"

static void
read_memory(struct target *target, uint64_t time, uint64_t address, size_t size,
    uint8_t *bytes, uint8_t *certainties)
{
	struct frame_target *whole = (struct frame_target *)target;
	struct memory_range range = {address, size};

	if (whole->reads != NULL)
		g_array_append_val(whole->reads, range);
	memory_read(whole->timeline, time, address, size, bytes, certainties);
}

static size_t
read_string(struct target *target, uint64_t time, uint64_t address, size_t size,
    uint8_t *bytes, uint8_t *certainties)
{
	struct frame_target *whole = (struct frame_target *)target;
	struct memory_range range = {address,
	    memory_read_string(
		whole->timeline, time, address, size, bytes, certainties)};

	if (whole->reads != NULL)
		g_array_append_val(whole->reads, range);
	return range.size;
}

static struct value
absent(const struct declaration *variable, enum certainty certainty)
{
	return (struct value){.type = variable->type, .certainty = certainty};
}

/*
 * The lengths of a variable-length array's inner dimensions are not recorded.
 */
static const struct declaration *
sized_type(const struct declaration *type, uint64_t size)
{
	const struct declaration *element = type;

	if (!type_is(type, DECLARED_ARRAY) || type_size(type) != 0)
		return type;
	while (type_is(element, DECLARED_ARRAY) && type_size(element) == 0)
		element = type_target(element);
	return type_array_of(element, size / MAX(type_size(element), 1));
}

static struct value
locate_bound(struct frame_target *whole, const struct declaration *variable)
{
	const struct activation *frame = &whole->frame.activation;
	uint8_t certainties[sizeof(struct bound_value)];
	struct bound_value bound;

	read_memory(&whole->target, whole->target.time,
	    bound_address(variable, frame->thread, frame->stream, frame->depth),
	    sizeof(bound), (uint8_t *)&bound, certainties);
	if (*certainties > BYTE_LAST_SEEN &&
	    (variable->flags & DECLARED_THREAD_LOCAL))
		return absent(variable, BYTE_UNKNOWN);
	if (*certainties > BYTE_LAST_SEEN && scope_function(variable) != NULL &&
	    (scope_function(variable)->flags & DECLARED_UNOPTIMISED) != 0)
		return absent(variable,
		    frame->address != 0 &&
			    whole->timeline->replay.process->complete ?
			BYTE_UNINITIALISED :
			BYTE_UNKNOWN);
	if (*certainties <= BYTE_LAST_SEEN &&
	    (bound.state & BINDS_ADDRESS) != 0)
		return value_at(&whole->target,
		    sized_type(variable->type, bound.size), bound.number);
	if (*certainties > BYTE_LAST_SEEN || (bound.state & BINDS_VALUE) == 0 ||
	    bound.size < type_size(variable->type))
		return absent(variable, BYTE_OPTIMISED_OUT);
	return value_of_integer(variable->type, bound.number);
}

static struct value
locate(struct target *target, const struct declaration *variable)
{
	struct frame_target *whole = (struct frame_target *)target;
	const struct replay *replay = &whole->timeline->replay;
	const struct activation *frame = &whole->frame.activation;
	const struct mt_function *function =
	    replay->program->sites[frame->site]->owner;

	whole->uses_frame |= (variable->flags & DECLARED_THREAD_LOCAL) == 0;
	if (variable->kind == DECLARED_BOUND)
		return locate_bound(whole, variable);
	if (frame->address == 0 || variable->value - 1 >= function->local_count)
		return absent(variable, BYTE_UNKNOWN);
	return value_at(target, variable->type,
	    frame->address +
		replay->layouts[function->index]->offsets[variable->value - 1]);
}

struct frame_target
frame_target(
    struct timeline *timeline, const struct source_frame *frame, uint64_t time)
{
	return (struct frame_target){
	    .target = {.symbols = timeline->replay.symbols,
		.scope = frame->scope,
		.time = time,
		.locate = locate,
		.read = read_memory,
		.read_string = read_string},
	    .timeline = timeline,
	    .frame = *frame};
}

unsigned
position_depth(const struct mt_position *position)
{
	unsigned depth = 0;

	for (; position->inlined_at != NULL; position = position->inlined_at)
		depth++;
	return depth;
}

/* The scope of the inlined call at a depth, or NULL if it has none so deep. */
static const struct declaration *
scope_at_depth(const struct declaration *scope, unsigned depth)
{
	unsigned count = 0;

	for (const struct declaration *at = scope_function(scope); at != NULL;
	    at = scope_function(at->parent))
		count++;
	for (; count > depth + 1; count--)
		scope = scope_function(scope)->parent;
	return count > depth ? scope : NULL;
}

/* The frame `outwards` inlined calls out from a site. */
static struct source_frame
frame_at(const struct replay *replay, const struct activation *activation,
    uint32_t site, unsigned outwards)
{
	const struct mt_site *const *sites = replay->program->sites;

	if (activation->depth != 0 &&
	    sites[site]->owner != sites[activation->site]->owner)
		site = activation->site;
	const struct declaration *scope =
	    replay->symbols->sites[site].declaration;
	struct source_frame frame = {
	    sites[site]->position, .activation = *activation};

	if (scope != NULL && declaration_is_variable(scope))
		scope = scope->parent;
	if (scope == NULL)
		scope = replay->symbols->sites[activation->site].declaration;
	for (; outwards > 0; outwards--)
		frame.position = frame.position->inlined_at;
	frame.inlined = position_depth(frame.position);
	frame.scope = activation->depth != 0 ?
	    scope_at_depth(scope, frame.inlined) :
	    NULL;
	frame.name =
	    frame.scope != NULL && *scope_function(frame.scope)->name != '\0' ?
	    scope_function(frame.scope)->name :
	    frame.position->function;
	if (*frame.name == '\0')
		frame.name = "??";
	return frame;
}

struct source_frame
frame_of_event(const struct timeline *timeline, const struct occurrence *event)
{
	return frame_at(&timeline->replay, &event->frame, event->step.site, 0);
}

void
frames_append(GArray *frames, struct timeline *timeline, struct instant instant)
{
	g_autoptr(held_segment) segment =
	    timeline_segment(timeline, instant.time);
	const struct step *step = &segment->steps[instant.time & INDEX_MASK];
	const struct activation *activation =
	    segment_frame(segment, step->frame);
	uint32_t site = step->site;
	bool is_in_caller = activation->depth > 1 &&
	    (instant.is_after ? step_closes(step) : step_opens(step));

	do {
		struct source_frame frame = {.inlined = !is_in_caller};

		for (unsigned outwards = 0; frame.inlined != 0; outwards++) {
			frame = frame_at(
			    &timeline->replay, activation, site, outwards);
			g_array_append_val(frames, frame);
		}
		is_in_caller = false;
		site = activation->caller;
	} while (activation->depth > 1 &&
	    (activation = segment_frame(segment, activation->parent)) != NULL);
}

bool
step_renews_frame(const struct segment *segment, uint32_t index)
{
	const struct step *step = &segment->steps[index];
	const struct activation *frame = segment_frame(segment, step->frame);
	enum direction direction = step->kind == MT_POP ? FORWARDS : BACKWARDS;

	if (step->kind != MT_POP && step->kind != MT_PUSH)
		return false;
	while ((index += direction) < segment->count) {
		const struct step *other = &segment->steps[index];
		const struct activation *twin =
		    segment_frame(segment, other->frame);

		if (twin->stream != frame->stream || other->kind == MT_GAP ||
		    other->kind == step->kind)
			continue;
		if (other->kind != MT_POP && other->kind != MT_PUSH)
			return false;
		if (twin->depth == frame->depth)
			return twin->site == frame->site &&
			    (twin->address == frame->address ||
				twin->address == 0 || frame->address == 0);
	}
	return false;
}

struct frame_search {
	const struct activation *frame;
	enum direction direction;
	bool (*accepts)(
	    const struct step *, const struct activation *, uint32_t site);
	uint32_t site;
	bool is_accepted;
};

static bool
reaches_frame(void *context, const struct overview *overview)
{
	const struct activation *frame =
	    ((struct frame_search *)context)->frame;

	return overview_reaches(overview, frame->stream, frame->depth);
}

static bool
may_end_frame(void *context, const struct overview *overview)
{
	const struct activation *frame =
	    ((struct frame_search *)context)->frame;

	return overview_unwinds(overview, frame->stream, frame->depth);
}

static bool
ends_frame(void *context, struct segment *segment, uint32_t index)
{
	const struct frame_search *search = context;
	const struct step *step = &segment->steps[index];

	if (search->direction == FORWARDS ? !step_closes(step) :
					    !step_opens(step))
		return false;
	const struct activation *frame = segment_frame(segment, step->frame);

	return frame->stream == search->frame->stream &&
	    frame->depth <= search->frame->depth &&
	    !step_renews_frame(segment, index);
}

bool
frame_find_end(struct timeline *timeline, const struct activation *frame,
    uint64_t time, enum direction direction, struct occurrence *found)
{
	struct frame_search context = {.frame = frame, .direction = direction};
	bool is_forwards = direction == FORWARDS;

	return timeline_search(timeline,
	    &(struct search){direction, is_forwards ? time : 0,
		is_forwards ? UINT64_MAX : time, may_end_frame, ends_frame,
		&context},
	    found);
}

static bool
is_accepted_or_entry(void *context, struct segment *segment, uint32_t index)
{
	struct frame_search *search = context;
	const struct step *step = &segment->steps[index];
	const struct activation *frame = segment_frame(segment, step->frame);

	if (frame->stream != search->frame->stream ||
	    frame->depth - step_closes(step) > search->frame->depth)
		return false;
	search->is_accepted = search->accepts(step, frame, search->site);
	return search->is_accepted || ends_frame(context, segment, index);
}

bool
frame_find_earlier(struct timeline *timeline, const struct activation *frame,
    uint64_t time,
    bool (*accepts)(
	const struct step *, const struct activation *, uint32_t site),
    uint32_t site, struct occurrence *found)
{
	struct frame_search context = {frame, BACKWARDS, accepts, site, false};

	return timeline_search(timeline,
		   &(struct search){BACKWARDS, 0, time, reaches_frame,
		       is_accepted_or_entry, &context},
		   found) &&
	    context.is_accepted;
}

bool
step_is_of_kind(
    const struct step *step, const struct activation *frame, uint32_t kind)
{
	(void)frame;
	return step->kind == kind;
}
