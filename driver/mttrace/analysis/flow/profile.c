#include "analysis/flow/profile.h"

#include "analysis/flow/inclusive_costs.h"

struct profiler {
	const struct session *session;
	const struct groups *functions;
	GArray *profile;
	struct inclusive_costs *waits;
};

/* Returns NULL if the filters reject the function that a site enters. */
static struct function_profile *
profile_at(struct profiler *profiler, uint32_t site)
{
	uint32_t function = profiler->functions->of_site[site];

	if (!profiler->session->site_passes[site])
		return NULL;
	if (function >= profiler->profile->len)
		g_array_set_size(profiler->profile, profiler->functions->count);
	return &g_array_index(
	    profiler->profile, struct function_profile, function);
}

static void
end_call(void *profiler, const struct call_step *step)
{
	const struct call *call = step->call;
	struct function_profile *function = profile_at(profiler, call->site);

	if (function == NULL)
		return;
	function->calls += call->is_counted;
	times_add(&function->self, call->self);
	if (call->is_outermost)
		times_add(&function->total,
		    (struct times){call->costs[COST_NS],
			.recorder_ps = call->costs[COST_RECORDER_PS]});
}

static void
add_own_wait(void *data, const struct call_wait *wait)
{
	struct profiler *profiler = data;
	struct function_profile *function = profile_at(profiler, wait->site);

	if (function != NULL)
		function->self.wait_ns += wait->ns;
	inclusive_costs_add(profiler->waits, wait->context, wait->ns);
}

static void
add_total_wait(void *profiler, const struct context *context, uint64_t ns)
{
	struct function_profile *function = profile_at(profiler, context->site);

	if (function != NULL)
		function->total.wait_ns += ns;
}

static void
add_events(struct profiler *profiler, struct session *session,
    struct groups *functions)
{
	static const struct call_visitor visitor = {
	    .end = end_call, .wait = add_own_wait};

	profiler->waits = inclusive_costs_new();
	analysis_run(
	    session, call_walk_new(session, functions, &visitor, profiler));
	inclusive_costs_visit(
	    profiler->waits, functions, add_total_wait, profiler);
	inclusive_costs_free(profiler->waits);
}

/* `tally` is for the functions built with `tallied`, and may be NULL. */
static void
add_functions(
    struct profiler *profiler, const uint64_t *tally, unsigned tallied)
{
	const struct mt_program *program = profiler->session->program;

	for (size_t i = 0; i < program->function_count; i++) {
		const struct mt_function *code = program->functions[i];
		struct function_profile *function =
		    profile_at(profiler, code->site);

		if (function == NULL)
			continue;
		function->is_timed |= (code->kinds & MT_TRACE_TIME) != 0;
		if (tally != NULL && code->kinds & tallied &&
		    !function_is_continuation(code))
			function->calls += tally[code->site];
	}
}

static int
heavier_first(const void *first, const void *second)
{
	const struct function_profile *a = first, *b = second;
	uint64_t a_ns = times_work_ns(a->self) + a->self.wait_ns;
	uint64_t b_ns = times_work_ns(b->self) + b->self.wait_ns;

	if (a_ns != b_ns)
		return a_ns < b_ns ? 1 : -1;
	return (a->calls < b->calls) - (a->calls > b->calls);
}

static GArray *
list_functions(const struct profiler *profiler)
{
	GArray *list =
	    g_array_new(false, false, sizeof(struct function_profile));

	for (size_t i = 0; i < profiler->profile->len; i++) {
		struct function_profile function = g_array_index(
		    profiler->profile, struct function_profile, i);

		function.position = profiler->functions->positions[i];
		if (function.calls != 0 || function.total.ns != 0)
			g_array_append_val(list, function);
	}
	g_array_sort(list, heavier_first);
	return list;
}

GArray *
profile_new(struct session *session, struct groups *functions)
{
	g_autoptr(GArray) by_function =
	    g_array_new(false, true, sizeof(struct function_profile));
	struct profiler profiler = {session, functions, by_function, NULL};
	unsigned tallied = MT_TRACE_CALL | MT_TRACE_COUNTS;
	g_autofree uint64_t *tally = NULL;

	/* Only time needs the events, and a tally is quicker. */
	if (session->program->kinds & MT_TRACE_TIME) {
		add_events(&profiler, session, functions);
		tallied = MT_TRACE_COUNTS;
	}
	if (session->program->kinds & tallied)
		tally = session_tally(session);
	groups_update(functions);
	add_functions(&profiler, tally, tallied);
	return list_functions(&profiler);
}

uint64_t
profile_work_ns(const GArray *profile)
{
	uint64_t ns = 0;

	for (size_t i = 0; i < profile->len; i++)
		ns += times_work_ns(
		    g_array_index(profile, struct function_profile, i).self);
	return ns;
}
