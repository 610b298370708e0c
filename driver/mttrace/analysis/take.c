/* The second step of a pass: from pieces to the state and the analyses. */
#include "analysis/pass.h"

/* The reader counts the repeats by site, so it suits only filters by site. */
static struct analysis *
find_dropper(const struct session *session, struct analysis *const *analyses)
{
	struct analysis *found = NULL;

	if (filter_has_memory(session->filter) || session->request->thread != 0)
		return NULL;
	for (; *analyses != NULL; analyses++) {
		if (((*analyses)->events & MT_WANT_ACCESSES) == 0)
			continue;
		if (found != NULL || (*analyses)->repeat_shift == 0)
			return NULL;
		found = *analyses;
	}
	return found;
}

void
pass_begin(struct pass *pass, struct session *session,
    struct analysis *const *analyses)
{
	unsigned parts = 0;

	*pass = (struct pass){
	    .session = session, .dropper = find_dropper(session, analyses)};
	for (; analyses[pass->count] != NULL; pass->count++) {
		const struct analysis *analysis = analyses[pass->count];

		g_assert(parts == 0 || analysis->state == 0 ||
		    (pass->moves_state && !analysis->moves_state));
		parts |= analysis->state;
		pass->moves_state |=
		    analysis->state != 0 && !analysis->moves_state;
	}
	pass->state = state_new(session->program, parts);
	session_own(session, pass->state, state_free);
	pass->wanted = state_wanted(pass->state);
	pass->members = g_new0(struct member, pass->count);
	for (size_t n = 0; n < pass->count; n++) {
		struct analysis *analysis = pass->members[n].analysis =
		    analyses[n];

		analysis->objects = pass->state->objects;
		analysis->frame_offset =
		    stacks_reserve(pass->state->stacks, analysis->frame_size);
		pass->wanted |= kinds_meant(analysis->events) |
		    (analysis->needs_past ? WANT_PAST : 0) |
		    (analysis->needs_warming ? WANT_WARMING : 0);
		if (analysis->methods->scan != NULL)
			pass->members[n].bit = 1u << pass->scanner_count++;
		else
			pass->unscanned_kinds |=
			    kinds_meant(analysis->events) & MT_WANT_KNOWN;
	}
	g_assert(pass->scanner_count <= MAX_SCANNERS);
}

/* Ends the current process, if there is one, and begins `next`, unless NULL. */
static void
change_process(struct pass *pass, const struct mt_process *next)
{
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

void
pass_end(struct pass *pass)
{
	change_process(pass, NULL);
}

bool
pass_is_done(const struct pass *pass)
{
	for (size_t n = 0; n < pass->count; n++)
		if (!pass->members[n].analysis->is_done)
			return false;
	return true;
}

void
pass_add_sites(struct pass *pass)
{
	for (size_t n = 0; n < pass->count; n++) {
		struct analysis *analysis = pass->members[n].analysis;

		if (analysis->methods->add_sites != NULL)
			analysis->methods->add_sites(analysis);
	}
}

/* Gives a member its events among those from `first` up to `end`. */
static inline void
give(const struct member *member, const struct kept_span *kept,
    struct state *state, size_t first, size_t end)
{
	struct analysis *analysis = member->analysis;
	struct span span = kept->span;

	for (size_t next; first < end && !analysis->is_done; first = next + 1) {
		next = member->bit == 0 ? end : first;
		while (next < end && kept->picked_by[next] & member->bit)
			next++;
		span.events = &kept->span.events[first];
		span.count = next - first;
		if (span.count != 0)
			analysis->methods->take(analysis, &span, state);
	}
}

/* Returns the end of the events from `first` for which one state holds. */
static inline size_t
end_of_moment(const struct state *state, const struct span *span, size_t first)
{
	const unsigned changes = state_kinds(state);
	size_t end =
	    first + ((MT_WANT(span->events[first].kind) & state->opening) != 0);

	while (end < span->count &&
	    (MT_WANT(span->events[end].kind) & changes) == 0)
		end++;
	return end +
	    (end < span->count &&
		MT_WANT(span->events[end].kind) & state->closing);
}

static bool
takes(const struct member *member, bool with_state)
{
	return member->analysis->methods->take != NULL &&
	    (member->analysis->state != 0 && !member->analysis->moves_state) ==
	    with_state;
}

static void
take_with_state(struct pass *pass, const struct kept_span *kept)
{
	const struct mt_event *events = kept->span.events;
	const unsigned state_only =
	    state_kinds(pass->state) & ~pass->unscanned_kinds;
	struct state *state = pass->state;

	for (size_t first = 0, end; first < kept->span.count; first = end) {
		state_before(state, &events[first]);
		end = first + 1;
		if ((MT_WANT(events[first].kind) & state_only) == 0 ||
		    kept->picked_by[first] != 0) {
			end = end_of_moment(state, &kept->span, first);
			for (size_t n = 0; n < pass->count; n++)
				if (takes(&pass->members[n], true))
					give(&pass->members[n], kept, state,
					    first, end);
		}
		state_after(state, &events[end - 1]);
	}
}

void
piece_take(struct pass *pass, const struct piece *piece)
{
	for (unsigned i = 0; i < piece->spans->len; i++) {
		const struct kept_span *kept =
		    &g_array_index(piece->spans, struct kept_span, i);

		if (kept->span.batch->process != pass->state->process)
			change_process(pass, kept->span.batch->process);
		state_begin(pass->state, kept->span.batch);
		for (size_t n = 0; n < pass->count; n++)
			if (takes(&pass->members[n], false))
				give(&pass->members[n], kept, pass->state, 0,
				    kept->span.count);
		if (pass->moves_state)
			take_with_state(pass, kept);
	}
}
