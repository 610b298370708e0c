/*
 * The local variables of the open frames of one call stack. Most frames end
 * before anyone asks about them, so entering one only notes its address and its
 * function's layout. Its variables are listed at the first question.
 */
#ifndef STATE_LOCALS_H
#define STATE_LOCALS_H

#include "state/maps/range_map.h"

struct layout_variable {
	uint64_t offset; /* From the frame's address. It may wrap around. */
	const struct mt_variable *variable;
};

/* Where one compiled copy of a function keeps its variables. */
struct frame_layout {
	struct frame_layout *next; /* That of another copy, or NULL. */
	struct object *object;
	uint32_t data;	    /* Of the last event that was seen to have it. */
	uint64_t shape;	    /* A hash that stands for it. */
	uint64_t low, size; /* The offset and length of all the variables. */
	size_t count;	    /* It may be 0. */
	struct layout_variable variables[]; /* Highest first. */
};

struct local_frame {
	/*
	 * Frames of one shape have the same variable at each offset. The key
	 * stands for the shape and the address, and is 0 once the frame ends.
	 */
	uint64_t key, shape;
	uint64_t address;
	uint64_t low, size; /* Of its own variables. */
	uint64_t reach;	    /* From `low` past the variables of outer frames. */
	uint64_t serial;
	const struct frame_layout *layout;
	size_t first; /* Its first range. */
	size_t depth; /* The index of its struct frame. */
	bool is_listed;
};

/* It starts as zeros. */
struct locals {
	uint64_t low, reach;	    /* The innermost frame's, or zeros. */
	struct local_frame *frames; /* Outermost first. */
	size_t count, capacity;
	struct range *ranges; /* Room for the variables of each frame. */
	size_t range_count, range_capacity;
};

/*
 * Finds, or adds to the list, the layout of the frame that an MT_ENTER or
 * MT_PUSH opens. The caller sets the `object` of a new one.
 */
struct frame_layout *frame_layout_find(struct frame_layout **list,
    const struct mt_batch *, const struct mt_event *,
    const struct mt_function *);

/* A quick test, which may be false although the event has the layout. */
static inline bool
frame_layout_suits(
    const struct frame_layout *layout, const struct mt_event *event)
{
	return layout != NULL && layout->data == event->data &&
	    (event->flags & MT_HAS_DATA) == 0;
}

void locals_clear(struct locals *);

static inline bool
locals_have_room(const struct locals *locals, const struct frame_layout *layout)
{
	return locals->count < locals->capacity &&
	    locals->range_count + layout->count <= locals->range_capacity;
}

/* This may move the frames and the ranges. */
void locals_make_room(struct locals *, const struct frame_layout *);

/* There must be room, and the layout must have variables. */
static inline void
locals_push(struct locals *locals, const struct frame_layout *layout,
    uint64_t address, uint64_t serial, size_t depth)
{
	uint64_t low = address + layout->low, end = low + layout->size;
	uint64_t outer_end = locals->low + locals->reach;

	locals->low = low;
	locals->reach = (end > outer_end ? end : outer_end) - low;
	locals->frames[locals->count++] = (struct local_frame){
	    layout->shape ^ address, layout->shape, address, low, layout->size,
	    locals->reach, serial, layout, locals->range_count, depth, false};
	locals->range_count += layout->count;
}

/* Ends the innermost frame, if it is the one at this depth. */
static inline void
locals_pop(struct locals *locals, size_t depth)
{
	struct local_frame *frame;

	if (locals->count == 0 ||
	    (frame = &locals->frames[locals->count - 1])->depth != depth)
		return;
	frame->key = 0;
	locals->range_count = frame->first;
	locals->low = --locals->count != 0 ? frame[-1].low : 0;
	locals->reach = locals->count != 0 ? frame[-1].reach : 0;
}

/* A quick test, which is false for nearly all addresses on the heap. */
static inline bool
locals_may_hold(const struct locals *locals, uint64_t address)
{
	return address - locals->low < locals->reach;
}

/* The frame among whose variables an address lies, or NULL. */
struct local_frame *locals_find_frame(const struct locals *, uint64_t address);

/* The variable that holds an address, or NULL. */
struct range *locals_find(const struct locals *, uint64_t address);
struct range *locals_find_in(
    const struct locals *, struct local_frame *, uint64_t address);

/* Narrows some of a variable's addresses to those where it would be found. */
void locals_narrow(const struct locals *, const struct local_frame *,
    const struct range *, uint64_t *first, uint64_t *end);

/*
 * Variables that are never live together may share a slot. Of those that share
 * the slot of `found`, this one is found from now on.
 */
void locals_claim(const struct locals *, struct local_frame *,
    struct range *found, const struct mt_variable *);

/* Notes that blocks are carved from a variable. */
void locals_carve(struct local_frame *, struct range *);

/* All the variables, of which there are `range_count`. */
const struct range *locals_list(const struct locals *);

#endif
