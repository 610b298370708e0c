#include "analysis/flow/profile.h"

#include <glib.h>

struct function_profile *
profile_empty(const struct session *session, const struct groups *functions)
{
	struct function_profile *profile =
	    g_new0(struct function_profile, functions->count);

	for (size_t i = 0; i < session->program->function_count; i++) {
		const struct mt_function *function =
		    session->program->functions[i];

		if (function->kinds & MT_TRACE_TIME &&
		    session->site_passes[function->site])
			profile[functions->of_site[function->site]].is_timed =
			    true;
	}
	return profile;
}

void
profile_add(struct function_profile *profile, const struct session *session,
    const struct call *ended)
{
	struct function_profile *function = &profile[ended->function];

	if (!session->site_passes[ended->site])
		return;
	function->calls += ended->is_counted;
	function->self_ns += ended->self_ns;
	if (ended->is_outermost)
		function->total_ns += ended->costs[COST_NS];
}

struct profiler {
	const struct session *session;
	struct function_profile *profile;
};

static void
end_call(void *context, const struct call_step *step)
{
	const struct profiler *profiler = context;

	profile_add(profiler->profile, profiler->session, step->call);
}

/* Adds the calls of the functions that were built with any of `kinds`. */
static void
add_tally(struct function_profile *profile, struct session *session,
    const struct groups *functions, unsigned kinds)
{
	g_autofree uint64_t *tally = session_tally(session);

	for (size_t i = 0; i < session->program->function_count; i++) {
		const struct mt_function *function =
		    session->program->functions[i];

		if (function->kinds & kinds &&
		    !function_is_continuation(function) &&
		    session->site_passes[function->site])
			profile[functions->of_site[function->site]].calls +=
			    tally[function->site];
	}
}

struct function_profile *
profile_new(struct session *session, const struct groups *functions)
{
	static const struct call_visitor visitor = {.end = end_call};
	struct profiler profiler = {session, profile_empty(session, functions)};
	unsigned untold = MT_TRACE_CALL | MT_TRACE_COUNTS;

	/* Only time needs the events, and a tally is quicker. */
	if (session->program->kinds & MT_TRACE_TIME) {
		call_walk(session, functions, &visitor, &profiler);
		untold = MT_TRACE_COUNTS;
	}
	if (session->program->kinds & untold)
		add_tally(profiler.profile, session, functions, untold);
	return profiler.profile;
}
