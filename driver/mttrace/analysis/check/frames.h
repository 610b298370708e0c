/* The states of variables' bytes, and the bounds that calls pass on. */
#ifndef ANALYSIS_CHECK_FRAMES_H
#define ANALYSIS_CHECK_FRAMES_H

#include "analysis/check/checker.h"

/* Marks the last byte of each global whose size can be trusted. */
void globals_mark(struct checker *, const struct mt_process *);

static inline struct function_facts *
frame_function(const struct checker *checker)
{
	return checker->sites.facts[checker->frame->site].function;
}

/* Makes room for more frames, which may move them. */
void frames_grow(struct stream_checks *);

/* These three are the less common parts of the functions that follow them. */
void frame_take_from_caller(struct checker *, const struct mt_event *entry);
void frame_mark_locals(struct checker *, const struct mt_event *entry);
void frame_give_to_caller(struct checker *, const struct mt_event *leave);

/* Opens a frame, and makes it the checker's. */
static inline void
frame_push(struct checker *checker, const struct mt_event *entry)
{
	struct stream_checks *stream = checker->stream;

	if (G_UNLIKELY(++stream->depth == stream->capacity))
		frames_grow(stream);
	struct frame_checks *frame = checker->frame =
	    &stream->frames[stream->depth];

	frame->values = 0;
	frame->traits = COMMON_TRAITS;
	frame->ignores_races = frame[-1].ignores_races;
	frame->is_opaque = false;
	frame->is_ordinary = true;
	frame->first_value = stream->values->len;
	frame->site = entry->site;
	frame->caller = entry->caller;
	frame->context = NULL;
	frame->serial = ++checker->serial;
	frame->entry = entry;
	frame->locals = frame->allocas = frame->allocas_end = 0;
}

/* Gives a frame that has just been pushed its arguments and its locals. */
static inline void
frame_begin(struct checker *checker, const struct mt_event *entry)
{
	const struct frame_checks *caller = checker->frame - 1;

	if (((caller->traits & checker->sites.traits[entry->caller]) |
		caller->values | caller->allocas) != 0)
		frame_take_from_caller(checker, entry);
	if (entry->address != 0 && !checker->frame->is_opaque)
		frame_mark_locals(checker, entry);
}

/* Ends the locals of the checker's frame, and hands on its result. */
static inline void
frame_end(struct checker *checker, const struct mt_event *leave)
{
	const struct frame_checks *frame = checker->frame;

	if (frame->locals != 0)
		byte_states_set(
		    checker->states, frame->locals, frame->locals_size, 0);
	if (((frame->traits & checker->sites.traits[leave->site]) |
		frame->values | frame->allocas) != 0)
		frame_give_to_caller(checker, leave);
}

static inline void
frame_pop(struct checker *checker, const struct mt_event *leave)
{
	if (checker->lagging_state->stack->depth == checker->stream->depth)
		state_after(checker->lagging_state, leave);
	checker->stream->depth--;
	checker->frame--;
}

/* Applies an MT_REGION, if it is on the stack. */
void frame_note_region(struct checker *, const struct mt_event *);

/* Keeps the bound of an MT_ALLOC or an MT_BOUND, for the sites that need it. */
void frame_take_bound(struct checker *, const struct mt_event *);

#endif
