/* The second step of a pass: from pieces to the state and the analyses. */
#include "analysis/pass.h"

/* Returns NULL unless just one of the analyses wants accesses. */
static struct analysis *
sole_user_of_accesses(struct analysis *const *analyses)
{
	struct analysis *found = NULL;

	for (; *analyses != NULL; analyses++) {
		if (((*analyses)->events & MT_WANT_ACCESSES) == 0)
			continue;
		if (found != NULL)
			return NULL;
		found = *analyses;
	}
	return found;
}

/* The reader counts the repeats by site, so it suits only filters by site. */
static void
allow_dropping(struct pass *pass, struct analysis *analysis)
{
	if (analysis == NULL || filter_has_memory(pass->session->filter))
		return;
	pass->line_filter = analysis->line_filter;
	if (analysis->repeat_shift != 0 && pass->session->request->thread == 0)
		pass->dropper = analysis;
}

static struct member
member_for(struct pass *pass, struct analysis *analysis)
{
	struct member member = {analysis,
	    .takes_moments = analysis->methods->take != NULL &&
		analysis->state != 0 && !analysis->moves_state};

	if (analysis->methods->scan != NULL)
		member.bit = 1u << pass->scanner_count++;
	else
		member.kinds = kinds_meant(analysis->events) & MT_WANT_KNOWN;
	return member;
}

void
pass_begin(struct pass *pass, struct session *session,
    struct analysis *const *analyses)
{
	unsigned parts = 0;

	*pass = (struct pass){.session = session};
	allow_dropping(pass, sole_user_of_accesses(analyses));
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
		struct analysis *analysis = analyses[n];

		analysis->objects = pass->state->objects;
		analysis->frame_offset =
		    stacks_reserve(pass->state->stacks, analysis->frame_size);
		pass->wanted |= kinds_meant(analysis->events) |
		    (analysis->needs_past ? WANT_PAST : 0) |
		    (analysis->needs_warming ? WANT_WARMING : 0);
		pass->members[n] = member_for(pass, analysis);
		pass->unscanned_kinds |= pass->members[n].kinds;
		if (analysis->picks_blocks)
			pass->optional_kinds = MT_WANT(MT_ALLOC) |
			    MT_WANT(MT_FREE) | MT_WANT(MT_REGION);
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

/* Consecutive events for which one state holds. */
struct moment {
	size_t end;
	unsigned kinds; /* Of all its events. */
	pickers pickers;
};

static inline void
extend_moment(struct moment *moment, const struct kept_span *kept)
{
	moment->kinds |= MT_WANT(kept->span.events[moment->end].kind);
	if (kept->picked_by != NULL)
		moment->pickers |= kept->picked_by[moment->end];
	moment->end++;
}

/* An event that only the state needs is a moment by itself. */
static inline struct moment
moment_from(const struct pass *pass, const struct kept_span *kept, size_t first)
{
	const struct state *state = pass->state;
	const struct mt_event *events = kept->span.events;
	struct moment moment = {.end = first};

	extend_moment(&moment, kept);
	if (moment.pickers == 0 && (moment.kinds & pass->unscanned_kinds) == 0)
		return moment;
	while (moment.end < kept->span.count &&
	    (moment.kinds & state->closing) == 0 &&
	    (MT_WANT(events[moment.end].kind) & state->opening) == 0)
		extend_moment(&moment, kept);
	return moment;
}

static void
take_moments(struct pass *pass, const struct kept_span *kept)
{
	const struct member *end = pass->members + pass->count;
	struct state *state = pass->state;
	struct moment moment;

	for (size_t first = 0; first < kept->span.count; first = moment.end) {
		moment = moment_from(pass, kept, first);
		state_before(state, &kept->span.events[first]);
		for (const struct member *member = pass->members;
		    (moment.pickers | (moment.kinds & pass->unscanned_kinds)) !=
			0 &&
		    member != end;
		    member++)
			if (((member->bit & moment.pickers) |
				(member->kinds & moment.kinds)) != 0 &&
			    member->takes_moments)
				give(member, kept, state, first, moment.end);
		state_after(state, &kept->span.events[moment.end - 1]);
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
			if (pass->members[n].analysis->methods->take != NULL &&
			    !pass->members[n].takes_moments)
				give(&pass->members[n], kept, pass->state, 0,
				    kept->span.count);
		if (pass->moves_state)
			take_moments(pass, kept);
	}
}
