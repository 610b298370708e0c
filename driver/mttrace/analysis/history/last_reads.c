#include "analysis/history/last_reads.h"

#include <string.h>

#include "analysis/analysis.h"
#include "names/names.h"

#define MAX_READS 8

struct line_search {
	struct analysis analysis; /* For a search that goes forwards. */
	const bool *sites;
	const struct snapshot *end;
	const struct mt_moment *before;
	uint32_t thread;
	GArray *reads;
};

static bool
is_at(const struct mt_position *at, const char *file, unsigned line)
{
	return at->line == line && file_matches(file, at->directory, at->file);
}

static bool
is_inlined_at(const struct mt_position *at, const char *file, unsigned line)
{
	while ((at = at->inlined_at) != NULL)
		if (is_at(at, file, line))
			return true;
	return false;
}

static bool *
load_sites(const struct mt_program *program, const char *file, unsigned line,
    bool (*matches)(const struct mt_position *, const char *, unsigned))
{
	g_autofree bool *chosen = g_new0(bool, program->site_count);
	bool any = false;

	for (size_t i = 1; i < program->site_count; i++) {
		const struct mt_site *site = program->sites[i];

		chosen[i] = site->kind == MT_LOAD &&
		    matches(site->position, file, line);
		any |= chosen[i];
	}
	return any ? g_steal_pointer(&chosen) : NULL;
}

bool *
line_load_sites(
    const struct mt_program *program, const char *file, unsigned line)
{
	bool *sites = load_sites(program, file, line, is_at);

	return sites != NULL ? sites :
			       load_sites(program, file, line, is_inlined_at);
}

/* Unrolling copies a load, so it is the column that tells a repeat. */
static bool
starts_visit(const GArray *reads, const struct seen_event *seen)
{
	const struct mt_site *site =
	    seen->state->program->sites[seen->event->site];

	for (size_t i = 0; i < reads->len; i++) {
		const struct snapshot *read =
		    &g_array_index(reads, struct snapshot, i);
		const struct mt_site *earlier = snapshot_site(read);

		if (read->process != seen->batch->process ||
		    read->stream != seen->batch->stream ||
		    (earlier->position->column == site->position->column &&
			(earlier == site || strcmp(site->name, "load") == 0)))
			return true;
	}
	return false;
}

static bool
visit(void *context, const struct seen_event *seen)
{
	struct line_search *search = context;
	GArray *reads = search->reads;

	if (seen->event->kind != MT_LOAD || !search->sites[seen->event->site] ||
	    (seen->event->flags & MT_FAULTED) ||
	    (search->end != NULL &&
		seen->batch->stream != search->end->stream) ||
	    (search->thread != 0 && seen->batch->thread != search->thread))
		return false;
	if (starts_visit(reads, seen))
		g_array_set_size(reads, 0);
	if (reads->len == MAX_READS)
		g_array_remove_index(reads, 0);
	g_array_set_size(reads, reads->len + 1);
	return seen_keep(
	    seen, &g_array_index(reads, struct snapshot, reads->len - 1));
}

static bool
gives_address(const GArray *reads, size_t n)
{
	const struct snapshot *all = (const void *)reads->data;

	for (size_t i = n + 1; i < reads->len; i++)
		if (snapshot_site(&all[i])->address_from == all[n].event.site)
			return true;
	return false;
}

static struct line_search
line_search_of(const bool *sites)
{
	return (struct line_search){.sites = sites,
	    .reads = g_array_new(false, false, sizeof(struct snapshot))};
}

static GArray *
without_addresses(GArray *reads)
{
	for (size_t i = 0; i < reads->len;) {
		if (gives_address(reads, i))
			g_array_remove_index(reads, i);
		else
			i++;
	}
	return reads;
}

static bool
search_from(
    struct looker *looker, struct line_search *search, struct mt_moment before)
{
	return look_back(looker,
	    &(struct search_back){
		before, MT_WANT(MT_LOAD), LOOK_FAR, visit, search, NULL});
}

GArray *
last_reads_before(
    struct looker *looker, const bool *sites, const struct snapshot *end)
{
	struct line_search search = line_search_of(sites);

	search.end = end;
	search_from(looker, &search, end->moment);
	return without_addresses(search.reads);
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct line_search *search = (struct line_search *)analysis;

	for (size_t i = 0; span->selected && i < span->count; i++) {
		struct mt_moment now =
		    mt_moment_of(span->batch, &span->events[i]);

		if (search->before == NULL ||
		    mt_compare(&now, search->before) < 0)
			visit(search,
			    &(struct seen_event){
				state, span->batch, &span->events[i]});
	}
}

/* What --between and --under select can only be told going forwards. */
GArray *
last_reads(struct session *session, struct looker *looker, const bool *sites,
    const struct mt_moment *before)
{
	static const struct analysis_methods methods = {.take = take};
	struct line_search search = line_search_of(sites);

	search.before = before;
	search.thread = session->request->thread;
	if (request_limits_time(session->request)) {
		search.analysis = (struct analysis){&methods,
		    .events = MT_WANT(MT_LOAD) | MT_WANT_IDS,
		    .state = STATE_STACKS};
		analysis_run(session, &search.analysis);
		return without_addresses(search.reads);
	}
	for (size_t i = before != NULL ? before->process + 1 :
					 session->program->process_count;
	    i-- > 0;)
		if (search_from(looker, &search,
			before != NULL && i == before->process ?
			    *before :
			    process_end(session->program->processes[i])))
			break;
	return without_addresses(search.reads);
}
