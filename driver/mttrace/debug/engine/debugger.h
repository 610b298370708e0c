/*
 * The engine behind both front ends: a place in the run of one process, and a
 * thread and a frame from which to look. Nothing here prints.
 */
#ifndef DEBUG_DEBUGGER_H
#define DEBUG_DEBUGGER_H

#include "debug/engine/frames.h"
#include "input/session.h"

struct debugger {
	struct session *session;
	const struct mt_process *process;
	struct symbols *symbols;
	struct timeline *timeline;

	struct instant start, end; /* Of what --window selects. */
	bool has_crash;		   /* The end is the signal that killed it. */
	struct instant now;
	bool is_unstarted; /* A breakpoint at `now` is yet to be hit. */

	uint32_t thread;
	GArray *frames; /* Of that thread: struct source_frame, never empty. */
	size_t selected;

	bool *is_skipped; /* By site, or NULL: `step` does not stop there. */
	GPtrArray *breakpoints;
	unsigned last_number; /* Of a breakpoint. */
	GArray *history;      /* The values that have been printed. */
};

/* Selects the instant's thread and its innermost frame. */
void debugger_move_to(struct debugger *, struct instant);

/* Goes to just before the event that has a name. */
bool debugger_go_to_event(struct debugger *, const char *name, GError **);

/* The numbers (uint32_t) of the threads that are running traced code now. */
GArray *debugger_threads(struct debugger *);

/* A thread's stack now, or NULL if it has not begun. */
GArray *debugger_stack(struct debugger *, uint32_t thread);

bool debugger_select_thread(struct debugger *, uint32_t thread, GError **);

/* Looks from a frame, now. */
struct frame_target debugger_target(
    struct debugger *, const struct source_frame *);

char *debugger_event_name(const struct debugger *, const struct occurrence *,
    char name[MT_NAME_SIZE]);

static inline const struct source_frame *
frame_in(const GArray *frames, size_t n)
{
	return &g_array_index(frames, struct source_frame, n);
}

static inline const struct source_frame *
debugger_frame(const struct debugger *debugger)
{
	return frame_in(debugger->frames, debugger->selected);
}

static inline const struct mt_site *
debugger_site(const struct debugger *debugger, uint32_t site)
{
	return debugger->session->program->sites[site];
}

#endif
