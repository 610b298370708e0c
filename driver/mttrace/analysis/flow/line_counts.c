#include "analysis/flow/line_counts.h"

#include "analysis/flow/flow_graphs.h"
#include "input/site_groups.h"

struct counter {
	const struct session *session;
	GHashTable *files; /* To struct file_counts, by path. */
};

/* One copy of a line's code: inlining makes one for each call. */
struct copy {
	struct line_counts *line;
	const char *callers;
	uint64_t runs;
};

static void
branch_clear(void *branch)
{
	g_hash_table_unref(((struct branch_counts *)branch)->outcomes);
}

static void
line_free(void *data)
{
	struct line_counts *line = data;

	if (line->branch_list != NULL)
		g_array_unref(line->branch_list);
	g_free(line);
}

static void
file_free(void *data)
{
	struct file_counts *file = data;

	g_ptr_array_unref(file->lines);
	g_hash_table_unref(file->by_line);
	g_free(file);
}

static struct file_counts *
file_at(struct counter *counter, const struct mt_position *at)
{
	const char *path = position_path(at);
	struct file_counts *file = g_hash_table_lookup(counter->files, path);

	if (file == NULL) {
		file = g_new(struct file_counts, 1);
		*file = (struct file_counts){.position = at,
		    .lines = g_ptr_array_new_with_free_func(line_free),
		    .by_line = g_hash_table_new(NULL, NULL)};
		g_hash_table_insert(counter->files, (void *)path, file);
	}
	return file;
}

/* Code with no line of its own is on line 0. */
static struct line_counts *
line_at(struct counter *counter, const struct mt_position *at)
{
	struct file_counts *file = file_at(counter, at);
	void *key = GUINT_TO_POINTER(at->line);
	struct line_counts *line = g_hash_table_lookup(file->by_line, key);

	if (line == NULL) {
		line = g_new(struct line_counts, 1);
		*line = (struct line_counts){
		    .line = at->line, .function = at->function};
		g_hash_table_insert(file->by_line, key, line);
		g_ptr_array_add(file->lines, line);
	}
	return line;
}

static unsigned
copy_hash(const void *key)
{
	const struct copy *copy = key;

	return g_direct_hash(copy->line) * 31 + g_direct_hash(copy->callers);
}

static int
copy_equal(const void *first, const void *second)
{
	const struct copy *a = first, *b = second;

	return a->line == b->line && a->callers == b->callers;
}

/* Equal for positions that were inlined by the same calls, in any binary. */
static const char *
callers_of(const struct mt_position *at)
{
	g_autoptr(GString) callers = g_string_new(NULL);

	while ((at = at->inlined_at) != NULL)
		g_string_append_printf(callers, "%u:%u ", at->line, at->column);
	return g_intern_string(callers->str);
}

static void
add_runs(struct counter *counter, GHashTable *copies,
    const struct mt_position *at, uint64_t runs)
{
	struct copy wanted, *copy;

	if (at->line == 0 || !position_passes(counter->session->request, at))
		return;
	wanted = (struct copy){line_at(counter, at), callers_of(at), 0};
	if ((copy = g_hash_table_lookup(copies, &wanted)) == NULL)
		g_hash_table_add(
		    copies, copy = g_memdup2(&wanted, sizeof(wanted)));
	copy->line->knows_runs = true;
	if (runs > copy->runs) {
		copy->line->runs += runs - copy->runs;
		copy->runs = runs;
	}
}

static void
add_graph(struct counter *counter, const struct graph *graph)
{
	g_autoptr(GHashTable) copies =
	    g_hash_table_new_full(copy_hash, copy_equal, g_free, NULL);

	add_runs(counter, copies, graph->position,
	    graph_block_runs(graph->blocks->pdata[0]));
	for (size_t i = 0; i < graph->blocks->len; i++) {
		const struct graph_block *node = graph->blocks->pdata[i];

		for (size_t j = 0; j < node->block->line_count; j++)
			add_runs(counter, copies, node->block->lines[j],
			    graph_block_runs(node));
	}
}

static struct branch_counts *
branch_at(struct line_counts *line, unsigned column)
{
	size_t i = 0;

	if (line->branch_list == NULL) {
		line->branch_list =
		    g_array_new(false, false, sizeof(struct branch_counts));
		g_array_set_clear_func(line->branch_list, branch_clear);
	}
	while (i < line->branch_list->len &&
	    g_array_index(line->branch_list, struct branch_counts, i).column <
		column)
		i++;
	if (i == line->branch_list->len ||
	    g_array_index(line->branch_list, struct branch_counts, i).column !=
		column) {
		struct branch_counts branch = {.column = column,
		    .outcomes = g_hash_table_new_full(
			g_str_hash, g_str_equal, NULL, g_free)};

		g_array_insert_val(line->branch_list, i, branch);
	}
	return &g_array_index(line->branch_list, struct branch_counts, i);
}

/* The outcomes of a computed goto have no labels to tell them apart. */
static const char *
outcome_name(const struct mt_edge *edge)
{
	g_autofree char *name = NULL;

	if (g_strcmp0(edge->label, "goto") != 0 && *edge->label != '\0')
		return edge->label;
	name = g_strdup_printf("to line %u", edge->to->position->line);
	return g_intern_string(name);
}

static void
add_branch(struct line_counts *line, const struct mt_site *site, uint64_t count)
{
	struct branch_counts *branch = branch_at(line, site->position->column);
	const char *name = outcome_name(site->edge);
	uint64_t *outcome = g_hash_table_lookup(branch->outcomes, name);

	if (outcome == NULL)
		g_hash_table_insert(branch->outcomes, (void *)name,
		    outcome = g_new0(uint64_t, 1));
	line->branches += count;
	branch->count += count;
	if ((*outcome += count) > branch->usual_count) {
		branch->usual = name;
		branch->usual_count = *outcome;
	}
}

static void
add_site(struct counter *counter, const struct mt_site *site, uint64_t count)
{
	if (site->kind == MT_LOAD)
		line_at(counter, site->position)->loads += count;
	else if (site->kind == MT_STORE)
		line_at(counter, site->position)->stores += count;
	else if (site->kind == MT_BRANCH && site->edge != NULL && count != 0)
		add_branch(line_at(counter, site->position), site, count);
}

static int
by_line(const void *first, const void *second)
{
	const struct line_counts *a = *(void *const *)first,
				 *b = *(void *const *)second;

	return (a->line > b->line) - (a->line < b->line);
}

static int
busier_first(const void *first, const void *second)
{
	const struct file_counts *a = *(void *const *)first,
				 *b = *(void *const *)second;

	if (position_is_library(a->position) !=
	    position_is_library(b->position))
		return position_is_library(a->position) ? 1 : -1;
	if (a->weight != b->weight)
		return a->weight < b->weight ? 1 : -1;
	return g_strcmp0(
	    position_path(a->position), position_path(b->position));
}

static void
list_file(void *path, void *data, void *files)
{
	struct file_counts *file = data;

	(void)path;
	for (size_t i = 0; i < file->lines->len; i++)
		file->weight += line_weight(file->lines->pdata[i]);
	g_ptr_array_sort(file->lines, by_line);
	if (file->weight != 0)
		g_ptr_array_add(files, file);
	else
		file_free(file);
}

GPtrArray *
line_counts_new(const struct session *session, const uint64_t *tally)
{
	const struct mt_program *program = session->program;
	g_autoptr(GPtrArray) graphs = graphs_new(program, tally, NULL);
	g_autoptr(GHashTable) by_path = g_hash_table_new(NULL, NULL);
	struct counter counter = {session, by_path};
	GPtrArray *files = g_ptr_array_new_with_free_func(file_free);

	for (size_t i = 0; i < graphs->len; i++)
		add_graph(&counter, graphs->pdata[i]);
	for (size_t i = 1; i < program->site_count; i++)
		if (session->site_passes[i])
			add_site(&counter, program->sites[i], tally[i]);
	g_hash_table_foreach(by_path, list_file, files);
	g_ptr_array_sort(files, busier_first);
	return files;
}

static int
busier_line_first(const void *first, const void *second)
{
	uint64_t a = line_weight(*(void *const *)first),
		 b = line_weight(*(void *const *)second);

	return (a < b) - (a > b);
}

GHashTable *
line_counts_busiest(const GPtrArray *files, size_t count)
{
	g_autoptr(GPtrArray) lines = g_ptr_array_new();
	GHashTable *busiest = g_hash_table_new(NULL, NULL);

	for (size_t i = 0; i < files->len; i++)
		g_ptr_array_extend(lines,
		    ((struct file_counts *)files->pdata[i])->lines, NULL, NULL);
	g_ptr_array_sort(lines, busier_line_first);
	for (size_t i = 0; i < MIN(count, lines->len); i++)
		g_hash_table_add(busiest, lines->pdata[i]);
	return busiest;
}

GHashTable *
busiest_positions(const struct mt_program *program, const uint64_t *tally)
{
	GHashTable *positions = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) counts =
	    g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 1; i < program->site_count; i++) {
		for (const struct mt_position *at = program->sites[i]->position;
		    tally[i] != 0 && at != NULL; at = at->inlined_at) {
			void *name = (void *)at->function;

			if (tally[i] <=
			    GPOINTER_TO_SIZE(g_hash_table_lookup(counts, name)))
				continue;
			g_hash_table_insert(
			    counts, name, GSIZE_TO_POINTER(tally[i]));
			g_hash_table_insert(positions, name, (void *)at);
		}
	}
	return positions;
}
