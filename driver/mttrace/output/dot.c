#include "output/dot.h"

#include <math.h>

#include "base/output_file.h"
#include "base/short_name.h"
#include "base/text.h"
#include "input/source_text.h"

#define MAX_LINES 5 /* Lines of source shown in a block. */
#define MAX_SOURCE_WIDTH 56
#define MAX_HEADING_WIDTH 80
#define MAX_LABEL_WIDTH 24
#define MAX_PEN_WIDTH 6.0
#define MAX_EDGE_WEIGHT 20
#define MAX_SATURATION 0.55

struct picture {
	const struct session *session;
	GString *out;
	uint64_t busiest;
	double min_count;
	size_t graphs, blocks;		       /* Drawn so far. */
	const struct mt_position *lost_source; /* The first, if any. */
};

/* Escapes backslashes and HTML entities, which Graphviz would interpret. */
static void
append_text(GString *out, const char *text, long max_width)
{
	g_autoptr(GString) plain = g_string_new(NULL);

	text_plain(plain, text);
	if (g_utf8_strlen(plain->str, -1) > max_width) {
		g_string_truncate(plain,
		    g_utf8_offset_to_pointer(plain->str, max_width - 3) -
			plain->str);
		text_literal(plain, "...");
	}
	for (const char *at = plain->str; *at != '\0'; at++) {
		if (*at == '"' || *at == '\\')
			g_string_append_c(out, '\\');
		g_string_append_c(out, *at);
		if (*at == '&')
			text_literal(out, "amp;");
	}
}

static void
append_function(GString *out, const char *function)
{
	g_autoptr(GString) name = g_string_new(NULL);

	name_function(name, function, MAX_NAME_WIDTH);
	append_text(out, name->str, MAX_HEADING_WIDTH);
}

/* Returns 0 to 1. The square root makes rare paths visible. */
static double
heat_of(const struct picture *picture, uint64_t count)
{
	return sqrt(MIN(1, (double)count / (double)MAX(picture->busiest, 1)));
}

/* A function is drawn with all that was inlined into it. */
static bool
edge_is_chosen(const struct picture *picture, const struct graph *graph,
    const struct graph_edge *edge)
{
	const struct session *session = picture->session;

	return session->site_passes[edge->site->edge->site] ||
	    position_passes(session->request, graph->position);
}

static int
by_line(const void *first, const void *second)
{
	const struct mt_position *const *a = first, *const *b = second;

	return ((*a)->line > (*b)->line) - ((*a)->line < (*b)->line);
}

/* Returns the block's lines, less those of functions inlined into it. */
static GPtrArray *
lines_of(const struct mt_block *block)
{
	GPtrArray *lines = g_ptr_array_new();

	for (size_t i = 0; i < block->line_count; i++)
		if (block->lines[i]->inlined_at == block->position->inlined_at)
			g_ptr_array_add(lines, (void *)block->lines[i]);
	g_ptr_array_sort(lines, by_line);
	return lines;
}

static void
append_source(GString *out, const struct mt_block *block)
{
	g_autoptr(GPtrArray) lines = lines_of(block);

	for (size_t i = 0; i < MIN(lines->len, MAX_LINES); i++) {
		const struct mt_position *at = lines->pdata[i];

		g_string_append_printf(out, "%u  ", at->line);
		append_text(out, source_line(at), MAX_SOURCE_WIDTH);
		text_literal(out, "\\l");
	}
	if (lines->len > MAX_LINES)
		g_string_append_printf(
		    out, "(and %u more)\\l", lines->len - MAX_LINES);
}

static void
draw_block(struct picture *picture, const struct graph_block *node)
{
	const struct mt_position *at = node->block->position;
	uint64_t runs = graph_block_runs(node);
	g_autoptr(GString) name = g_string_new(NULL);
	GString *out = picture->out;

	name_block(name, node->block->name);
	g_string_append_printf(
	    out, "\t\tf%zu_%zu [label=\"", picture->graphs, node->index);
	append_text(out, name->str, MAX_SOURCE_WIDTH);
	text_literal(out, " \u00d7");
	text_count(out, runs);
	text_literal(out, "\\l");
	if (at->inlined_at != NULL) {
		text_literal(out, "in ");
		append_function(out, at->function);
		text_literal(out, "\\l");
	}
	append_source(out, node->block);
	if (runs == 0)
		text_literal(out,
		    "\", style=dashed, color=gray50, fontcolor=gray40];\n");
	else
		g_string_append_printf(out, "\", fillcolor=\"0.07 %.3f 1\"];\n",
		    MAX_SATURATION * heat_of(picture, runs));
	picture->blocks++;
}

static void
draw_edge(struct picture *picture, const struct graph_edge *edge)
{
	const char *label = edge->site->edge->label;
	double heat = heat_of(picture, edge->count);
	GString *out = picture->out;

	g_string_append_printf(out, "\t\tf%zu_%zu -> f%zu_%zu [label=\"  ",
	    picture->graphs, edge->from->index, picture->graphs,
	    edge->to->index);
	if (*label != '\0') {
		append_text(out, label, MAX_LABEL_WIDTH);
		text_literal(out, "\\l  ");
	}
	text_count(out, edge->count);
	if (edge->count != 0 && edge->count != edge->from->departures)
		g_string_append_printf(out, " (%.1f%%)",
		    100.0 * (double)edge->count /
			(double)edge->from->departures);
	if (edge->count == 0)
		text_literal(out,
		    "\\l\", style=dashed, color=gray50, fontcolor=gray40];\n");
	else
		g_string_append_printf(out,
		    "\\l\", penwidth=%.2f, weight=%d];\n",
		    1 + (MAX_PEN_WIDTH - 1) * heat,
		    1 + (int)(MAX_EDGE_WEIGHT * heat));
}

static void
draw_heading(struct picture *picture, const struct graph *graph)
{
	g_autoptr(GString) place = g_string_new(NULL);
	GString *out = picture->out;

	g_string_append_printf(
	    out, "\tsubgraph cluster_%zu {\n\t\tlabel=\"", ++picture->graphs);
	append_function(out, graph->position->function);
	text_literal(out, "\\n");
	text_place(place, graph->position);
	append_text(out, place->str, MAX_HEADING_WIDTH);
	text_literal(out, "\";\n");
}

/* Returns the edges to draw, and sets shown[] for their blocks. */
static GPtrArray *
choose_edges(
    const struct picture *picture, const struct graph *graph, bool *shown)
{
	GPtrArray *edges = g_ptr_array_new();

	for (size_t i = 0; i < graph->edges->len; i++) {
		struct graph_edge *edge = graph->edges->pdata[i];

		if ((double)edge->count >= picture->min_count &&
		    edge_is_chosen(picture, graph, edge)) {
			shown[edge->from->index] = shown[edge->to->index] =
			    true;
			g_ptr_array_add(edges, edge);
		}
	}
	return edges;
}

static bool
graph_ran(const struct graph *graph)
{
	for (size_t i = 0; i < graph->blocks->len; i++)
		if (graph_block_runs(graph->blocks->pdata[i]) != 0)
			return true;
	return false;
}

static void
draw_graph(struct picture *picture, const struct graph *graph)
{
	const struct request *request = picture->session->request;
	g_autofree bool *shown = g_new0(bool, graph->blocks->len);
	g_autoptr(GPtrArray) edges = choose_edges(picture, graph, shown);
	bool is_chosen = position_passes(request, graph->position);

	if (!graph_ran(graph) && !(is_chosen && request->functions != NULL))
		return;
	if (is_chosen && (double)graph->calls >= picture->min_count)
		shown[0] = true;
	if (edges->len == 0 && !shown[0])
		return;
	if (picture->lost_source == NULL && source_of(graph->position) == NULL)
		picture->lost_source = graph->position;
	draw_heading(picture, graph);
	for (size_t i = 0; i < graph->blocks->len; i++)
		if (shown[i])
			draw_block(picture, graph->blocks->pdata[i]);
	for (size_t i = 0; i < edges->len; i++)
		draw_edge(picture, edges->pdata[i]);
	text_literal(picture->out, "\t}\n");
}

static void
find_busiest(struct picture *picture, const struct graph *graph)
{
	for (size_t i = 0; i < graph->edges->len; i++) {
		const struct graph_edge *edge = graph->edges->pdata[i];

		if (edge->count > picture->busiest &&
		    edge_is_chosen(picture, graph, edge))
			picture->busiest = edge->count;
	}
}

size_t
dot_print(
    const struct session *session, const GPtrArray *graphs, double min_share)
{
	struct picture picture = {
	    .session = session, .out = output_stream_begin()};

	for (size_t i = 0; i < graphs->len; i++)
		find_busiest(&picture, graphs->pdata[i]);
	picture.min_count = min_share * (double)picture.busiest;
	text_literal(picture.out,
	    "digraph edges {\n"
	    "\tgraph [fontname=Helvetica, color=gray70, ranksep=0.25];\n"
	    "\tnode [shape=box, style=filled, fontname=Courier, fontsize=10];\n"
	    "\tedge [fontname=Helvetica, fontsize=10, arrowsize=0.7, "
	    "color=\"#c8784b\"];\n");
	for (size_t i = 0; i < graphs->len; i++) {
		draw_graph(&picture, graphs->pdata[i]);
		output_stream(picture.out);
	}
	text_literal(picture.out, "}\n");
	output_stream_end(picture.out);
	if (picture.lost_source != NULL)
		source_warn_of_loss(picture.lost_source);
	return picture.blocks;
}
