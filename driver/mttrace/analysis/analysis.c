#include "analysis/analysis.h"

#include <string.h>

/* A slice ends after so many events, which bounds the memory of a part. */
#define SLICE_EVENTS (1 << 20)

struct member {
	struct analysis *analysis;
	void *part;
	GArray *picks;
};

struct pass {
	struct member *members;
	size_t count;
	struct state *state;
	size_t slice_events;
};

static bool
is_picked(const GArray *picks, size_t index)
{
	return g_array_index(picks, uint64_t, index / 64) >> index % 64 & 1;
}

static void
give(struct pass *pass, const struct member *member, struct span span,
    size_t first, size_t end)
{
	struct analysis *analysis = member->analysis;
	const struct mt_event *events = span.events;

	if (analysis->methods->take == NULL || analysis->is_done)
		return;
	for (size_t next; first < end; first = next + 1) {
		next = member->part == NULL ? end : first;
		while (next < end && is_picked(member->picks, next))
			next++;
		span.events = &events[first];
		span.count = next - first;
		if (span.count != 0)
			analysis->methods->take(analysis, &span, pass->state);
	}
}

/* Returns the end of the events from `first` for which one state holds. */
static size_t
end_of_moment(const struct state *state, const struct span *span, size_t first)
{
	size_t end =
	    first + ((MT_WANT(span->events[first].kind) & state->opening) != 0);

	while (end < span->count &&
	    (MT_WANT(span->events[end].kind) & state_wanted(state)) == 0)
		end++;
	return end +
	    (end < span->count &&
		MT_WANT(span->events[end].kind) & state->closing);
}

static void
take_span(struct pass *pass, const struct span *span)
{
	struct state *state = pass->state;

	state_begin(state, span->batch);
	for (size_t n = 0; n < pass->count; n++)
		if (pass->members[n].analysis->state == 0)
			give(pass, &pass->members[n], *span, 0, span->count);
	for (size_t first = 0, end;
	    state_wanted(state) != 0 && first < span->count; first = end) {
		end = end_of_moment(state, span, first);
		state_before(state, &span->events[first]);
		for (size_t n = 0; n < pass->count; n++)
			if (pass->members[n].analysis->state != 0)
				give(
				    pass, &pass->members[n], *span, first, end);
		state_after(state, &span->events[end - 1]);
	}
}

static void
scan_span(struct pass *pass, const struct span *span)
{
	for (size_t n = 0; n < pass->count; n++) {
		struct member *member = &pass->members[n];

		if (member->part == NULL)
			continue;
		g_array_set_size(member->picks, 0);
		g_array_set_size(member->picks, span->count / 64 + 1);
		member->analysis->methods->scan(
		    member->part, span, (uint64_t *)member->picks->data);
	}
	pass->slice_events += span->count;
}

static void
end_slice(struct pass *pass)
{
	for (size_t n = 0; n < pass->count; n++) {
		struct member *member = &pass->members[n];

		if (member->analysis->methods->merge != NULL)
			member->analysis->methods->merge(
			    member->analysis, member->part);
	}
	pass->slice_events = 0;
}

/* Ends the current process, if there is one, and begins `next`, unless NULL. */
static void
change_process(struct pass *pass, const struct mt_process *next)
{
	if (pass->state->process != NULL)
		end_slice(pass);
	for (size_t n = 0; n < pass->count; n++) {
		struct analysis *analysis = pass->members[n].analysis;
		const struct analysis_methods *methods = analysis->methods;

		if (pass->state->process != NULL &&
		    methods->end_process != NULL)
			methods->end_process(analysis, pass->state);
		if (next != NULL && methods->begin_process != NULL)
			methods->begin_process(analysis, next);
	}
}

static bool
is_done(const struct pass *pass)
{
	for (size_t n = 0; n < pass->count; n++)
		if (!pass->members[n].analysis->is_done)
			return false;
	return true;
}

static void
begin_pass(struct pass *pass, struct session *session,
    struct analysis *const *analyses)
{
	unsigned events = 0, parts = 0;

	*pass = (struct pass){0};
	for (; analyses[pass->count] != NULL; pass->count++) {
		events |= analyses[pass->count]->events;
		parts |= analyses[pass->count]->state;
	}
	pass->state = state_new(session->program, parts);
	session_own(session, pass->state, (GDestroyNotify)state_free);
	pass->members = g_new0(struct member, pass->count);
	for (size_t n = 0; n < pass->count; n++) {
		struct analysis *analysis = analyses[n];

		analysis->frame_offset =
		    stacks_reserve(pass->state->stacks, analysis->frame_size);
		pass->members[n] = (struct member){analysis,
		    analysis->methods->scan != NULL ?
			analysis->methods->new_part(analysis) :
			NULL,
		    g_array_new(false, true, sizeof(uint64_t))};
	}
	session_start(session, events | state_wanted(pass->state));
}

static void
end_pass(struct pass *pass)
{
	change_process(pass, NULL);
	for (size_t n = 0; n < pass->count; n++) {
		struct member *member = &pass->members[n];

		if (member->analysis->methods->end_part != NULL)
			member->analysis->methods->end_part(
			    member->analysis, member->part);
		g_array_unref(member->picks);
	}
	g_free(pass->members);
}

void
analyses_run(struct session *session, struct analysis *const *analyses)
{
	struct pass pass;
	struct span span;

	begin_pass(&pass, session, analyses);
	while (!is_done(&pass) && session_next(session, &span)) {
		if (span.batch->process != pass.state->process)
			change_process(&pass, span.batch->process);
		else if (pass.slice_events >= SLICE_EVENTS)
			end_slice(&pass);
		scan_span(&pass, &span);
		take_span(&pass, &span);
	}
	end_pass(&pass);
}
