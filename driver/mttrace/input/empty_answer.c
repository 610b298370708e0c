/* Works out why an answer is empty. */
#include <glib.h>
#include <string.h>

#include "base/message.h"
#include "input/session.h"
#include "names/trace_kinds.h"

const char *
trace_kind_names(unsigned kinds)
{
#define KIND_WORD(word, bit, implied) [__builtin_ctz(bit)] = (word),
	static const char *const names[] = {TRACE_KINDS(KIND_WORD)};
	g_autoptr(GString) list = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (kinds & 1u << i)
			g_string_append_printf(
			    list, "%s%s", list->len != 0 ? "," : "", names[i]);
	return g_intern_string(list->str);
}

/* Calls into untraced code go with `call`, and format 1 did not list them. */
unsigned
default_kinds(const struct mt_program *program)
{
	bool has_calls = (program->kinds & MT_TRACE_CALL) != 0;

	for (size_t n = 0; n < program->process_count; n++)
		has_calls &= program->processes[n]->format > 1;
	return has_calls ? NAMED_KINDS : NAMED_KINDS & ~MT_WANT(MT_EXTERNAL);
}

unsigned
trace_kinds_for(unsigned wanted)
{
	static const unsigned needs[] = {[MT_LOAD] = MT_TRACE_MEM,
	    [MT_STORE] = MT_TRACE_MEM,
	    [MT_BRANCH] = MT_TRACE_BRANCH,
	    [MT_ENTER] = MT_TRACE_CALL,
	    [MT_LEAVE] = MT_TRACE_CALL,
	    [MT_ALLOC] = MT_TRACE_ALLOC,
	    [MT_FREE] = MT_TRACE_ALLOC,
	    [MT_SYNC] = MT_TRACE_SYNC,
	    [MT_OP] = MT_TRACE_OPERANDS,
	    [MT_SELECT] = MT_TRACE_SELECT};
	unsigned needed = 0;

	if ((wanted | MT_WANT(MT_EXTERNAL)) == NAMED_KINDS)
		return MT_TRACE_MEM | MT_TRACE_BRANCH | MT_TRACE_CALL;
	for (size_t kind = 0; kind < G_N_ELEMENTS(needs); kind++)
		if (wanted & MT_WANT(kind))
			needed |= needs[kind];
	return needed;
}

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
		return g_strdup_printf("no traced code matches %s; 'mttrace "
				       "calls' lists what ran",
		    request->files == NULL	   ? "--fn" :
			request->functions == NULL ? "--file" :
						     "both --fn and --file");
	/* Counts serve in place of the other kinds, where they serve at all. */
	if ((needed & kinds & MT_TRACE_COUNTS) == 0 &&
	    (needed & ~kinds & ~MT_TRACE_COUNTS) != 0)
		return rebuild_remedy(
		    kinds, needed & ~kinds & ~MT_TRACE_COUNTS);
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
	if (by_name || request->thread != 0 || request_limits_time(request))
		return g_strdup("none passed the filters; try wider ones");
	return g_strdup("none were recorded; 'mttrace stats' shows what was");
}

void
session_explain_empty(
    const struct session *session, const char *things, unsigned needed)
{
	g_autofree char *advice = remedy(session, needed);

	notice("no %s: %s", things, advice);
}
