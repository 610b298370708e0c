/* Breakpoints and watchpoints, which are numbered together. */
#ifndef DEBUG_BREAKPOINTS_H
#define DEBUG_BREAKPOINTS_H

#include "debug/engine/watch.h"

struct breakpoint {
	unsigned number;
	GArray *sites;	     /* NULL for a watchpoint. */
	struct watch *watch; /* NULL for a breakpoint. */
	char *text;	     /* What was asked for. */
	char *condition_text;
	struct expression *condition;
	bool is_disabled, is_temporary;
	bool is_catchpoint;	/* Its sites throw or catch, as `text` says. */
	uint64_t hits, ignored; /* So many more hits are to be passed over. */
	/* If set, a hit calls this and does not stop. */
	void (*log)(const struct breakpoint *, struct target *);
	void *owner; /* The front end's. */
	GDestroyNotify free_owner;
};

/* Adds one, which takes either the sites or the watch. */
struct breakpoint *breakpoint_add(
    struct debugger *, const char *text, GArray *sites, struct watch *);
void breakpoint_delete(struct debugger *, struct breakpoint *);
void breakpoint_free(void *);

/* Returns NULL if there is none. */
struct breakpoint *breakpoint_numbered(
    const struct debugger *, uint64_t number);

/* An empty text removes the condition. */
bool breakpoint_set_condition(
    struct debugger *, struct breakpoint *, const char *text, GError **);

/* Maps each site to a GPtrArray of the enabled breakpoints that are at it. */
GHashTable *breakpoints_by_site(const struct debugger *);

bool breakpoint_may_hit(const struct breakpoint *, const struct overview *);

/*
 * Counts a hit. A condition that cannot be evaluated is a hit, with an error.
 */
bool breakpoint_is_hit(struct debugger *, struct breakpoint *, struct segment *,
    uint32_t index, enum direction, GError **);

/* Looks from the innermost frame of an event, just before it. */
struct frame_target target_at_step(
    struct debugger *, const struct segment *, uint32_t index);

#endif
