#include "state/locals.h"

#include <glib.h>
#include <stdlib.h>

#include "base/fingerprint.h"

/* The highest comes first, and of those that share a slot, the greatest. */
static int
compare_variables(const void *left, const void *right)
{
	const struct layout_variable *a = left, *b = right;

	if (a->offset != b->offset)
		return (int64_t)a->offset < (int64_t)b->offset ? 1 : -1;
	if (a->variable->size != b->variable->size)
		return a->variable->size < b->variable->size ? 1 : -1;
	return (a->variable > b->variable) - (a->variable < b->variable);
}

static uint64_t
offset_of_local(
    const struct mt_batch *batch, const struct mt_event *event, size_t n)
{
	return mt_local_address(batch, event, n) - event->address;
}

static struct frame_layout *
layout_new(const struct mt_batch *batch, const struct mt_event *event,
    const struct mt_function *function)
{
	struct frame_layout *layout = g_malloc0(sizeof(*layout) +
	    function->local_count * sizeof(*layout->variables));

	for (size_t n = 0; n < function->local_count; n++)
		if (function->locals[n].size != 0)
			layout->variables[layout->count++] =
			    (struct layout_variable){
				offset_of_local(batch, event, n),
				&function->locals[n]};
	qsort(layout->variables, layout->count, sizeof(*layout->variables),
	    compare_variables);
	for (size_t n = layout->count; n-- > 0;) {
		const struct layout_variable *each = &layout->variables[n];

		layout->low = layout->variables[layout->count - 1].offset;
		layout->size = MAX(layout->size,
		    each->offset + each->variable->size - layout->low);
	}
	layout->shape = fingerprint_number(0, (uintptr_t)layout);
	return layout;
}

static bool
has_layout(const struct mt_batch *batch, const struct mt_event *event,
    const struct mt_function *function, const struct frame_layout *layout)
{
	for (size_t n = 0; n < layout->count; n++)
		if (layout->variables[n].offset !=
		    offset_of_local(batch, event,
			layout->variables[n].variable - function->locals))
			return false;
	return true;
}

struct frame_layout *
frame_layout_find(struct frame_layout **list, const struct mt_batch *batch,
    const struct mt_event *event, const struct mt_function *function)
{
	while (*list != NULL && !has_layout(batch, event, function, *list))
		list = &(*list)->next;
	if (*list == NULL)
		*list = layout_new(batch, event, function);
	(*list)->data = event->flags & MT_HAS_DATA ? UINT32_MAX : event->data;
	return *list;
}

void
locals_clear(struct locals *locals)
{
	g_free(locals->frames);
	g_free(locals->ranges);
}

void
locals_make_room(struct locals *locals, const struct frame_layout *layout)
{
	if (locals->count == locals->capacity) {
		locals->capacity = MAX(4, 2 * locals->capacity);
		locals->frames = g_renew(
		    struct local_frame, locals->frames, locals->capacity);
	}
	if (locals->range_count + layout->count > locals->range_capacity) {
		locals->range_capacity =
		    2 * (locals->range_count + layout->count);
		locals->ranges = g_renew(
		    struct range, locals->ranges, locals->range_capacity);
	}
}

/* Most accesses are to the innermost frames, so the search starts there. */
struct local_frame *
locals_find_frame(const struct locals *locals, uint64_t address)
{
	struct local_frame *frames = locals->frames;
	size_t high = locals->count - 1, low = high, step = 1;

	if (!locals_may_hold(locals, address))
		return NULL;
	for (; frames[low].low <= address; step += step / 2 + (step & 1)) {
		if (address - frames[low].low < frames[low].size)
			return &frames[low];
		if ((high = low) == 0)
			return NULL;
		low -= MIN(low, step / 2 + 1);
	}
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		*(frames[middle].low <= address ? &high : &low) = middle;
	}
	return address - frames[high].low < frames[high].size ? &frames[high] :
								NULL;
}

static struct range *
ranges_of(const struct locals *locals, struct local_frame *frame)
{
	const struct frame_layout *layout = frame->layout;
	struct range *ranges = &locals->ranges[frame->first];

	for (size_t n = 0; !frame->is_listed && n < layout->count; n++)
		ranges[n] =
		    (struct range){frame->address + layout->variables[n].offset,
			layout->variables[n].variable->size, layout->object,
			layout->variables[n].variable, .serial = frame->serial};
	frame->is_listed = true;
	return ranges;
}

static bool
shares_slot(const struct locals *locals, const struct local_frame *frame,
    const struct range *range, uint64_t base)
{
	return range < &locals->ranges[frame->first + frame->layout->count] &&
	    range->base == base;
}

struct range *
locals_find_in(
    const struct locals *locals, struct local_frame *frame, uint64_t address)
{
	struct range *ranges = ranges_of(locals, frame);
	size_t low = 0, high = frame->layout->count - 1;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ranges[middle].base <= address)
			high = middle;
		else
			low = middle + 1;
	}
	for (struct range *range = &ranges[low];
	    shares_slot(locals, frame, range, ranges[low].base); range++)
		if (range_holds(range, address))
			return range;
	return NULL;
}

struct range *
locals_find(const struct locals *locals, uint64_t address)
{
	struct local_frame *frame = locals_find_frame(locals, address);

	return frame != NULL ? locals_find_in(locals, frame, address) : NULL;
}

void
locals_narrow(const struct locals *locals, const struct local_frame *frame,
    const struct range *found, uint64_t *first, uint64_t *end)
{
	const struct range *range = found;

	while (range-- > &locals->ranges[frame->first]) {
		if (range->base != found->base) {
			*end = MIN(*end, range->base);
			break;
		}
		*first = MAX(*first, range->base + range->size);
	}
}

static void
change_shape(struct local_frame *frame, uint64_t change)
{
	frame->shape ^= change;
	frame->key ^= change;
}

static uint64_t
hash_of_place(size_t n, const struct mt_variable *variable)
{
	return fingerprint_pair(n, (uintptr_t)variable);
}

void
locals_claim(const struct locals *locals, struct local_frame *frame,
    struct range *found, const struct mt_variable *variable)
{
	const struct range *ranges = &locals->ranges[frame->first];

	for (struct range *range = found + 1;
	    shares_slot(locals, frame, range, found->base); range++) {
		struct range claimant = *range;

		if (claimant.variable != variable)
			continue;
		change_shape(frame,
		    hash_of_place(found - ranges, found->variable) ^
			hash_of_place(found - ranges, variable) ^
			hash_of_place(range - ranges, found->variable) ^
			hash_of_place(range - ranges, variable));
		*range = *found;
		*found = claimant;
		return;
	}
}

void
locals_carve(struct local_frame *frame, struct range *range)
{
	range->has_children = true;
	change_shape(frame, hash_of_place(SIZE_MAX, range->variable));
}

const struct range *
locals_list(const struct locals *locals)
{
	for (size_t n = 0; n < locals->count; n++)
		ranges_of(locals, &locals->frames[n]);
	return locals->ranges;
}
