/* mttrace edges: how often was each edge of the control flow graph taken? */
#include "analysis/flow/predictor.h"
#include "base/message.h"
#include "base/text.h"
#include "cli/argument.h"
#include "cli/command.h"
#include "output/answer.h"
#include "output/dot.h"

/* Past this, Graphviz is slow and its picture too large to read. */
#define READABLE_BLOCKS 300

static const char *const sort_keys[] = {"count", "mispredictions", NULL};

static const char *min_percent, *sort;

static const struct column columns[] = {
    {"count", "count", COLUMN_COUNT},
    {"share", "share", COLUMN_SHARE},
    {NULL, "mispredicted", COLUMN_COUNT},
    {"label", "way", COLUMN_TEXT},
    {"from", "from", COLUMN_BLOCK},
    {"to", "to", COLUMN_BLOCK},
    {"", "at", COLUMN_PLACE},
    {"to_", NULL, COLUMN_PLACE},
    {NULL, "leads to", COLUMN_TEXT},
    {"function", "function", COLUMN_FUNCTION},
    {"inlined_in", "inlined in", COLUMN_FUNCTION},
    {"mispredictions", NULL, COLUMN_COUNT},
};

static void
add_row(struct table *table, const struct graph_edge *edge)
{
	const struct mt_site *site = edge->site;
	bool is_inlined = site->position->inlined_at != NULL;
	bool is_predicted = site->owner->kinds & MT_TRACE_BRANCH;
	g_autoptr(GString) destination = g_string_new(NULL);

	table_number(table, edge->count);
	table_ratio(table, edge->count, edge->from->departures);
	table_number_if(table, is_predicted && site->kind == MT_BRANCH,
	    edge->mispredictions);
	table_text(table, site->edge->label);
	table_text(table, site->edge->from->name);
	table_text(table, site->edge->to->name);
	table_place(table, site->position);
	table_place(table, site->edge->to->position);
	text_destination(destination, site);
	table_text(table, destination->str);
	table_text(table, site->position->function);
	table_text(table, is_inlined ? site->owner->position->function : NULL);
	table_number_if(table, is_predicted, edge->mispredictions);
}

/* Each of these two returns false if it had nothing to show. */
static bool
print_table(const struct session *session, const GPtrArray *graphs,
    double min_share, const char *sort_key)
{
	g_autoptr(GPtrArray) edges =
	    graphs_edges(graphs, session->site_passes, min_share);
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	struct answer *answer = answer_begin(session->request);
	bool any = false;

	for (size_t i = 0; i < edges->len; i++) {
		const struct graph_edge *edge = edges->pdata[i];

		add_row(table, edge);
		any |= edge->count != 0;
	}
	table_sort(table, "count");
	table_sort(table, sort_key);
	answer_table(answer, "rows", NULL, table);
	answer_end(answer);
	table_free(table);
	return any;
}

static bool
print_picture(
    const struct session *session, const GPtrArray *graphs, double min_share)
{
	size_t blocks = dot_print(session, graphs, min_share);

	if (blocks > READABLE_BLOCKS)
		notice("this picture has %zu blocks; --fn and --min-percent "
		       "make it smaller",
		    blocks);
	return blocks != 0;
}

static GPtrArray *
read_graphs(struct session *session)
{
	struct predictor *predictor = predictor_new(session->program);
	g_autofree uint64_t *tally = NULL;
	GPtrArray *graphs;

	if (session->request->format != FORMAT_DOT &&
	    session->program->kinds & MT_TRACE_BRANCH)
		analysis_run(session, predictor_analysis(predictor));
	tally = session_tally(session);
	graphs =
	    graphs_new(session->program, tally, predictor_mistakes(predictor));
	predictor_free(predictor);
	return graphs;
}

static int
run_edges(const struct request *request)
{
	double min_share = min_percent == NULL ?
	    0 :
	    argument_percent("min-percent", min_percent) / 100;
	size_t key = sort == NULL ? 0 : argument_word("sort", sort, sort_keys);
	struct session *session = session_open_for_pass_and_tally(request);
	g_autoptr(GPtrArray) graphs = read_graphs(session);
	bool any = request->format == FORMAT_DOT ?
	    print_picture(session, graphs, min_share) :
	    print_table(session, graphs, min_share, sort_keys[key]);

	if (!any)
		session_explain_empty(
		    session, "edges taken", MT_TRACE_BRANCH | MT_TRACE_COUNTS);
	else if (key != 0 && (session->program->kinds & MT_TRACE_BRANCH) == 0)
		notice("warning: `counts` does not record the order of "
		       "branches; for mispredictions, rebuild with "
		       "--mt-trace=branch");
	session_close(session);
	return 0;
}

const struct command edges_command = {
    .name = "edges",
    .summary = "How often was each edge of the control flow graph taken?",
    .options =
	(const struct command_option[]){
	    {"min-percent", "N",
		"hide edges under N% of the busiest one's count", &min_percent},
	    {"sort", "KEY", "count (default) or mispredictions", &sort}, {0}},
    .formats = FORMATS_TABLE | FORMAT_DOT,
    .top = DEFAULT_TOP,
    .run = run_edges,
};
