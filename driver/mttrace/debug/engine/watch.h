/* Finds the events at which the value of an expression changes. */
#ifndef DEBUG_WATCH_H
#define DEBUG_WATCH_H

#include "debug/engine/debugger.h"
#include "debug/expression/evaluate.h"
#include "debug/expression/print.h"

enum watch_kind { WATCH_CHANGES = 1, WATCH_READS = 2, WATCH_ACCESSES = 3 };

struct watch {
	enum watch_kind kind;
	struct frame_target target;
	struct expression *expression; /* NULL if `place` is watched instead. */
	struct value place;
	/*
	 * The entry and the exit of the frame whose variables it uses, if any.
	 */
	uint64_t first, last;
	uint64_t body; /* That frame's first statement, if it is known; or 0. */
	/* The memory that it depends on, at the time in hand. */
	GArray *ranges;
};

/*
 * Watches an expression in a frame. With `is_fixed`, it watches the memory that
 * the expression stands for now, if it stands for any. Returns NULL on error.
 */
struct watch *watch_new(struct debugger *, const struct source_frame *,
    const char *text, bool is_fixed, GError **);

/* Watches a value that is in memory. */
struct watch *watch_of_place(struct debugger *, const struct value *);
void watch_free(struct watch *);

/* Has a watch of a place end with the variable or the block that is there. */
void watch_limit_to_object(struct watch *, uint64_t now);

/* Call this with the time that a search begins at. */
void watch_aim(struct watch *, uint64_t time);

bool watch_may_hit(const struct watch *, const struct overview *);
bool watch_is_hit(
    struct watch *, struct segment *, uint32_t index, enum direction);

/* The caller frees the text. */
char *watch_text(struct watch *, uint64_t time);

#endif
