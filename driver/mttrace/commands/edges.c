/* mttrace edges: how often was each edge of the control flow graph taken? */
#include "base/message.h"
#include "base/text.h"
#include "cli/argument.h"
#include "cli/command.h"
#include "output/answer.h"
#include "output/dot.h"

/* Past this, Graphviz is slow and its picture too large to read. */
#define READABLE_BLOCKS 300

static const char *min_percent;

static const struct column columns[] = {
    {"count", "count", COLUMN_COUNT},
    {"share", "share", COLUMN_SHARE},
    {"label", "way", COLUMN_TEXT},
    {"from", "from", COLUMN_BLOCK},
    {"to", "to", COLUMN_BLOCK},
    {"", "at", COLUMN_PLACE},
    {"to_", NULL, COLUMN_PLACE},
    {NULL, "leads to", COLUMN_TEXT},
    {"function", "function", COLUMN_FUNCTION},
    {"inlined_in", "inlined in", COLUMN_FUNCTION},
};

static void
add_row(struct table *table, const struct graph_edge *edge)
{
	const struct mt_site *site = edge->site;
	bool is_inlined = site->position->inlined_at != NULL;
	g_autoptr(GString) destination = g_string_new(NULL);

	table_number(table, edge->count);
	table_ratio(table, edge->count, edge->from->departures);
	table_text(table, site->edge->label);
	table_text(table, site->edge->from->name);
	table_text(table, site->edge->to->name);
	table_place(table, site->position);
	table_place(table, site->edge->to->position);
	text_destination(destination, site);
	table_text(table, destination->str);
	table_text(table, site->position->function);
	table_text(table, is_inlined ? site->owner->position->function : NULL);
}

/* Also finds the greatest count among them. */
static GPtrArray *
chosen_edges(
    const struct session *session, const GPtrArray *graphs, uint64_t *busiest)
{
	GPtrArray *edges = g_ptr_array_new();

	*busiest = 0;
	for (size_t i = 0; i < graphs->len; i++) {
		const struct graph *graph = graphs->pdata[i];

		for (size_t j = 0; j < graph->edges->len; j++) {
			struct graph_edge *edge = graph->edges->pdata[j];

			if (session->site_passes[edge->site->edge->site]) {
				*busiest = MAX(*busiest, edge->count);
				g_ptr_array_add(edges, edge);
			}
		}
	}
	return edges;
}

/* Each of these two returns false if it had nothing to show. */
static bool
print_table(
    const struct session *session, const GPtrArray *graphs, double min_share)
{
	uint64_t busiest;
	g_autoptr(GPtrArray) edges = chosen_edges(session, graphs, &busiest);
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	struct answer *answer = answer_begin(session->request);

	for (size_t i = 0; i < edges->len; i++) {
		const struct graph_edge *edge = edges->pdata[i];

		if ((double)edge->count >= min_share * (double)busiest)
			add_row(table, edge);
	}
	table_sort(table, "count");
	answer_table(answer, "rows", NULL, table);
	answer_end(answer);
	table_free(table);
	return busiest != 0;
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

static int
run_edges(const struct request *request)
{
	double min_share = min_percent == NULL ?
	    0 :
	    argument_percent("min-percent", min_percent) / 100;
	struct session *session = session_open(request);
	g_autofree uint64_t *tally = session_tally(session);
	g_autoptr(GPtrArray) graphs = graphs_new(session->program, tally);
	bool any = request->format == FORMAT_DOT ?
	    print_picture(session, graphs, min_share) :
	    print_table(session, graphs, min_share);

	if (!any)
		session_explain_empty(
		    session, "edges taken", MT_TRACE_BRANCH | MT_TRACE_COUNTS);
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
	    {0}},
    .formats = FORMATS_TABLE | FORMAT_DOT,
    .top = DEFAULT_TOP,
    .run = run_edges,
};
