/* What a session says of its traces: why an answer is empty or incomplete. */
#include <string.h>

#include "base/message.h"
#include "input/sample.h"
#include "input/session.h"
#include "input/source_text.h"

#define MAX_WARNINGS 5

static uint32_t
max_threads(const struct mt_program *program)
{
	uint32_t most = 0;

	for (size_t i = 0; i < program->process_count; i++)
		most = MAX(most, program->processes[i]->threads);
	return most;
}

/* The kinds of the code that --fn and --file choose; false if there is none. */
static bool
chosen_kinds(const struct session *session, unsigned *kinds)
{
	bool any = false;

	*kinds = 0;
	for (size_t i = 1; i < session->program->site_count; i++) {
		if (session->site_passes[i]) {
			*kinds |= session->program->sites[i]->owner->kinds;
			any = true;
		}
	}
	return any;
}

static char *
rebuild_remedy(unsigned kinds, unsigned missing)
{
	if (missing == MT_TRACE_OPERANDS)
		return g_strdup("rebuild with --mt-rule='operands fn=NAME'");
	missing &= ~MT_TRACE_OPERANDS;
	if (kinds == MT_TRACE_COUNTS)
		return g_strdup_printf("--mt-trace=counts records no events; "
				       "rebuild with --mt-trace=+%s",
		    trace_kind_names(missing));
	return g_strdup_printf(
	    "rebuild with --mt-trace=+%s", trace_kind_names(missing));
}

/* Says which filter can select nothing at all, or returns NULL. */
static char *
filter_remedy(const struct session *session)
{
	const struct request *request = session->request;
	bool by_name = request->functions != NULL || request->files != NULL;
	unsigned kinds;

	if (by_name && !chosen_kinds(session, &kinds))
		return g_strdup_printf("no traced code matches %s; 'mttrace "
				       "calls' lists what ran",
		    request->files == NULL	   ? "--fn" :
			request->functions == NULL ? "--file" :
						     "both --fn and --file");
	if (request->thread > max_threads(session->program))
		return g_strdup_printf(
		    "--thread=%u is past the last thread, %u", request->thread,
		    max_threads(session->program));
	if (request->first_mark != NULL && session->filter->openings == 0)
		return g_strdup_printf("there is no mark '%s'; 'mttrace dump "
				       "--kind=mark' lists them",
		    request->first_mark);
	if (request->under != NULL &&
	    memchr(session->filter->site_is_under, true,
		session->program->site_count) == NULL)
		return g_strdup(
		    "no traced function matches --under; 'mttrace calls' lists what ran");
	if (request->window != NULL && session->window->len == 0)
		return g_strdup_printf(
		    "--window=%s is empty or lies past the end of the run; 'mttrace stats' gives its duration",
		    request->window);
	return NULL;
}

static char *
remedy(const struct session *session, unsigned needed)
{
	const struct request *request = session->request;
	bool by_name = request->functions != NULL || request->files != NULL;
	unsigned kinds;
	bool any_code = chosen_kinds(session, &kinds);

	if (!any_code && !by_name && !session->program->processes[0]->complete)
		return g_strdup(
		    "the part of the trace that could be read has none");
	if (!any_code && !by_name)
		return g_strdup("no traced code ran while recording was on");
	if (!any_code)
		return filter_remedy(session);
	/* A command that accepts counts needs no other kind beside them. */
	if ((needed & kinds & MT_TRACE_COUNTS) == 0 &&
	    (needed & ~kinds & ~MT_TRACE_COUNTS) != 0)
		return rebuild_remedy(
		    kinds, needed & ~kinds & ~MT_TRACE_COUNTS);
	char *of_filter = filter_remedy(session);

	if (of_filter != NULL)
		return of_filter;
	if (request_is_filtered(request))
		return g_strdup("none passed the filters; try wider ones");
	if (program_has_window(session->program))
		return g_strdup(
		    "the window has none; record a longer one, or a busier time");
	return g_strdup(
	    "the trace has none; 'mttrace stats' shows what it has");
}

void
session_explain_empty(
    const struct session *session, const char *things, unsigned needed)
{
	g_autofree char *advice = remedy(session, needed);

	notice("no %s: %s", things, advice);
}

bool
session_explain_filters(const struct session *session, const char *outcome)
{
	g_autofree char *advice = filter_remedy(session);

	if (advice != NULL)
		notice("%s: %s", outcome, advice);
	return advice != NULL;
}

static void
warn_of_shortfalls(const struct mt_program *program)
{
	size_t incomplete = 0;
	bool has_skipped_calls = false;

	for (size_t i = 0; i < program->process_count; i++) {
		const struct mt_process *process = program->processes[i];

		has_skipped_calls |= process->has_skipped_calls;
		if (!process->complete && incomplete++ < MAX_WARNINGS)
			notice("warning: %s is incomplete: %s", process->path,
			    mt_shortfall(process));
	}
	if (has_skipped_calls)
		notice(
		    "a debugger or code generation called traced code, and "
		    "those calls are not in the trace; see CAVEATS in mtcc(1)");
	if (incomplete > MAX_WARNINGS)
		notice("warning: %zu more traces are incomplete",
		    incomplete - MAX_WARNINGS);
}

/*
 * Most counts are derived from others, which assumes that every frame stopped
 * at a call. That holds after abort(), but not after other fatal signals.
 */
static void
warn_of_torn_counts(const struct mt_program *program)
{
	for (size_t i = 0; i < program->process_count; i++) {
		const struct mt_process *process = program->processes[i];

		if (process->signal != 0 && process->signal != SIGABRT) {
			notice(
			    "warning: a signal killed process %u, so `counts` "
			    "may be off by one in the function that was running",
			    process->pid);
			return;
		}
	}
}

void
session_warn(const struct session *session)
{
	g_autofree char *sample = sample_explain(session->program);

	if (sample != NULL)
		notice("%s", sample);
	warn_of_shortfalls(session->program);
	source_warn_of_changes(session->program);
	if (session->program->kinds & MT_TRACE_COUNTS)
		warn_of_torn_counts(session->program);
}
