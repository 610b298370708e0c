/* mttrace calls: calls and time for each function, or as a tree. */
#include "analysis/flow/call_tree.h"
#include "analysis/flow/profile.h"
#include "base/message.h"
#include "base/short_name.h"
#include "base/text.h"
#include "cli/command.h"
#include "output/answer.h"

#define TREE_AND_TABLE_ROWS 40
#define MAX_INDENT 32

static const char *as_tree;

static bool
is_timed(const struct session *session)
{
	return session->program->kinds & MT_TRACE_TIME;
}

static struct table *
flat_table(struct session *session, const struct groups *functions)
{
	static const struct column columns[] = {
	    {"calls", "calls", COLUMN_COUNT},
	    {"self_ns", "self", COLUMN_DURATION},
	    {NULL, "share", COLUMN_SHARE},
	    {"total_ns", "total", COLUMN_DURATION},
	    {"function", "function", COLUMN_FUNCTION},
	    {"", "at", COLUMN_PLACE},
	};
	g_autofree struct function_profile *profile =
	    profile_new(session, functions);
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	uint64_t all_ns = 0;

	for (size_t i = 0; i < functions->count; i++)
		all_ns += profile[i].self_ns;
	for (size_t i = 0; i < functions->count; i++) {
		const struct function_profile *function = &profile[i];

		if (function->calls == 0 && function->total_ns == 0)
			continue;
		table_number(table, function->calls);
		table_number_if(table, function->is_timed, function->self_ns);
		table_ratio(
		    table, function->self_ns, function->is_timed ? all_ns : 0);
		table_number_if(table, function->is_timed, function->total_ns);
		table_text(table, functions->positions[i]->function);
		table_place(table, functions->positions[i]);
	}
	table_sort(table, "calls");
	table_sort(table, "self_ns");
	return table;
}

static void
add_indented_call(
    struct table *table, const struct call_node *node, const char *name)
{
	g_autoptr(GString) text = g_string_new(NULL);

	text_spaces(text, 2 * MIN(node->depth, MAX_INDENT));
	if (node->depth > MAX_INDENT)
		g_string_append_printf(text, "[%zu] ", node->depth);
	if (node->arguments != NULL)
		name_call(text, name, node->arguments);
	else
		name_function(text, name, MAX_NAME_WIDTH);
	if (node->result != NULL)
		g_string_append_printf(text, " = %s", node->result);
	if (node->is_recursion)
		text_literal(text, " (recursion)");
	table_text(table, text->str);
}

static int
heavier_first(const void *first, const void *second)
{
	const struct call_node *a = *(void *const *)first,
			       *b = *(void *const *)second;

	if (a->total_ns != b->total_ns)
		return a->total_ns < b->total_ns ? 1 : -1;
	return (a->total_calls < b->total_calls) -
	    (a->total_calls > b->total_calls);
}

/* No node outweighs its parent and the sort is stable, so these are a tree. */
static GHashTable *
heaviest_nodes(const struct call_tree *tree, size_t count)
{
	g_autoptr(GPtrArray) sorted = g_ptr_array_new();
	GHashTable *heaviest = g_hash_table_new(NULL, NULL);

	g_ptr_array_extend(sorted, tree->nodes, NULL, NULL);
	g_ptr_array_sort(sorted, heavier_first);
	for (size_t i = 0; i < MIN(count, sorted->len); i++)
		g_hash_table_add(heaviest, sorted->pdata[i]);
	return heaviest;
}

static struct table *
tree_table(const struct call_tree *tree, const struct groups *functions,
    bool timed, size_t rows)
{
	static const struct column columns[] = {
	    {"depth", NULL, COLUMN_NUMBER},
	    {"calls", "calls", COLUMN_COUNT},
	    {"self_ns", "self", COLUMN_DURATION},
	    {"total_ns", "total", COLUMN_DURATION},
	    {NULL, "function", COLUMN_TEXT},
	    {"function", NULL, COLUMN_TEXT},
	    {"", NULL, COLUMN_PLACE},
	    {"arguments", NULL, COLUMN_TEXT},
	    {"result", NULL, COLUMN_TEXT},
	    {"recursion", NULL, COLUMN_BOOLEAN},
	};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	g_autoptr(GHashTable) shown = heaviest_nodes(tree, rows);

	for (size_t i = 0; i < tree->nodes->len; i++) {
		const struct call_node *node = tree->nodes->pdata[i];
		const struct mt_position *at =
		    functions->positions[node->function];

		if (!g_hash_table_contains(shown, node))
			continue;
		table_number(table, node->depth);
		table_number(table, node->calls);
		table_number_if(
		    table, timed && !node->is_recursion, node->self_ns);
		table_number_if(
		    table, timed && !node->is_recursion, node->total_ns);
		add_indented_call(table, node, at->function);
		table_text(table, at->function);
		table_place(table, at);
		table_text(table, node->arguments);
		table_text(table, node->result);
		table_number(table, node->is_recursion);
	}
	return table;
}

/* Each of these two returns its number of rows. */
static size_t
print_tree(struct answer *answer, struct session *session,
    const struct groups *functions)
{
	const struct request *request = session->request;
	struct call_tree *tree = call_tree_new(session, functions);
	struct table *table = tree_table(tree, functions, is_timed(session),
	    request->format == FORMAT_TEXT ? request->top : SIZE_MAX);
	size_t rows = table_rows(table);

	answer_whole_table(answer, "rows", NULL, table);
	if (rows < tree->nodes->len)
		answer_note(answer, "(and %zu lighter rows; --top=0 shows all)",
		    tree->nodes->len - rows);
	if (tree->overflowed)
		notice(
		    "warning: the tree stops at %d rows, and lacks the calls that "
		    "would need more; choose fewer with --fn or --file",
		    CALL_TREE_MAX_NODES);
	table_free(table);
	call_tree_free(tree);
	return rows;
}

static size_t
print_flat(struct answer *answer, struct session *session,
    const struct groups *functions)
{
	struct table *table = flat_table(session, functions);
	size_t rows = table_rows(table);

	answer_table(answer, "rows", NULL, table);
	table_free(table);
	return rows;
}

static int
run_calls(const struct request *request)
{
	struct session *session = session_open(request);
	struct groups *functions =
	    groups_new(session->program, GROUP_BY_FUNCTION);
	struct answer *answer = answer_begin(request);
	size_t rows = (as_tree != NULL ? print_tree : print_flat)(
	    answer, session, functions);

	if (rows != 0 && !is_timed(session))
		answer_note(
		    answer, "For times, rebuild with --mt-trace=+time.");
	answer_end(answer);
	if (rows == 0)
		session_explain_empty(session, "calls",
		    MT_TRACE_CALL | (as_tree != NULL ? 0 : MT_TRACE_COUNTS));
	groups_free(functions);
	session_close(session);
	return 0;
}

const struct command calls_command = {
    .name = "calls",
    .summary = "Calls and time for each function.",
    .options =
	(const struct command_option[]){
	    {"tree", NULL, "show who called whom, with repeats folded",
		&as_tree},
	    {0}},
    .formats = FORMATS_TABLE,
    .top = TREE_AND_TABLE_ROWS,
    .run = run_calls,
};
