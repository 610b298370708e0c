/* The frames of the source program, and their variables. */
#ifndef DEBUG_FRAMES_H
#define DEBUG_FRAMES_H

#include "debug/expression/value.h"
#include "debug/timeline/timeline.h"

/* A call of a function, which may have been inlined into its caller. */
struct source_frame {
	/* NULL in the frame that stands for the call of a signal handler. */
	const struct mt_position *position;
	/* NULL in code built without `state`. */
	const struct declaration *scope;
	const char *name;
	struct activation activation;
	unsigned inlined; /* How many inlined calls lead to it. */
};

/* Just before an event, or just after it. */
struct instant {
	uint64_t time;
	bool is_after;
};

struct memory_range {
	uint64_t address, size;
};

struct frame_target {
	struct target target;
	struct timeline *timeline;
	struct source_frame frame;
	GArray *reads;	 /* If not NULL, each memory_range read is added. */
	bool uses_frame; /* Set when a local variable is asked for. */
};

/* Events before this time have happened at the instant. */
static inline uint64_t
instant_time(struct instant instant)
{
	return instant.time + instant.is_after;
}

struct frame_target frame_target(
    struct timeline *, const struct source_frame *, uint64_t time);

/* The innermost frame at an event. */
struct source_frame frame_of_event(
    const struct timeline *, const struct occurrence *);

/* Appends the stack of the instant's stream, innermost frame first. */
void frames_append(GArray *frames, struct timeline *, struct instant);

/* How many calls a position was inlined through. */
unsigned position_depth(const struct mt_position *);

/* Finds where a frame that is open at `time` was entered, or is left. */
bool frame_find_end(struct timeline *, const struct activation *, uint64_t time,
    enum direction, struct occurrence *);

/*
 * Finds the latest event before `time` that is in the same call as `frame`, and
 * that `accepts` takes. It is also shown the exits of that call's callees.
 */
bool frame_find_earlier(struct timeline *, const struct activation *,
    uint64_t time,
    bool (*accepts)(
	const struct step *, const struct activation *, uint32_t site),
    uint32_t site, struct occurrence *);

/* For frame_find_earlier(), with a kind of event in place of the site. */
bool step_is_of_kind(
    const struct step *, const struct activation *, uint32_t kind);

/*
 * Whether an event is half of an MT_POP and an MT_PUSH of the same frame. Such
 * pairs surround a gap, or give an old frame its address.
 */
bool step_renews_frame(const struct segment *, uint32_t index);

#endif
