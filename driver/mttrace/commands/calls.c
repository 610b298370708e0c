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

/* The columns that add_times() fills. */
/* clang-format off */
#define TIME_COLUMNS \
	{"self_work_ns", NULL, COLUMN_DURATION}, \
	{"total_work_ns", NULL, COLUMN_DURATION}, \
	{"self_wait_ns", NULL, COLUMN_DURATION}, \
	{"total_wait_ns", NULL, COLUMN_DURATION}, \
	{"rough", NULL, COLUMN_BOOLEAN}
/* clang-format on */

static const char *as_tree;
static bool has_rough_row;

static bool
is_timed(const struct session *session)
{
	return session->program->kinds & MT_TRACE_TIME;
}

static void
add_times(
    struct table *table, bool known, struct times self, struct times total)
{
	table_number_if(table, known, times_work_ns(self));
	table_number_if(table, known, total_work_ns(self, total));
	table_number_if(table, known, self.wait_ns);
	table_number_if(table, known, total.wait_ns);
	table_number_if(table, known, work_is_rough(self));
}

static void
add_timing(struct table *table, struct times self)
{
	has_rough_row |= work_is_rough(self);
	if (work_is_rough(self))
		table_text(table, "rough");
	else
		table_blank(table);
}

static const struct column flat_columns[] = {
    {"calls", "calls", COLUMN_COUNT},
    {NULL, "self work", COLUMN_DURATION},
    {NULL, "share", COLUMN_SHARE},
    {NULL, "timing", COLUMN_TEXT},
    {NULL, "total work", COLUMN_DURATION},
    {NULL, "waiting", COLUMN_DURATION},
    {"self_ns", "self wall", COLUMN_DURATION},
    {"total_ns", "total wall", COLUMN_DURATION},
    {"function", "function", COLUMN_FUNCTION},
    {"", "at", COLUMN_PLACE},
    TIME_COLUMNS,
};

static void
add_function(struct table *table, const struct function_profile *function,
    uint64_t all_work)
{
	struct times self = function->self, total = function->total;
	bool timed = function->is_timed;

	table_number(table, function->calls);
	table_number_if(table, timed, times_work_ns(self));
	table_ratio(table, times_work_ns(self), timed ? all_work : 0);
	add_timing(table, self);
	table_number_if(table, timed, total_work_ns(self, total));
	table_number_if(table, self.wait_ns != 0, self.wait_ns);
	table_number_if(table, timed, self.ns);
	table_number_if(table, timed, total.ns);
	table_text(table, function->position->function);
	table_place(table, function->position);
	add_times(table, timed, self, total);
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

static const struct column tree_columns[] = {
    {"depth", NULL, COLUMN_NUMBER},
    {"calls", "calls", COLUMN_COUNT},
    {NULL, "self work", COLUMN_DURATION},
    {NULL, "timing", COLUMN_TEXT},
    {NULL, "total work", COLUMN_DURATION},
    {NULL, "waiting", COLUMN_DURATION},
    {"self_ns", NULL, COLUMN_DURATION},
    {"total_ns", "total wall", COLUMN_DURATION},
    {NULL, "function", COLUMN_TEXT},
    {"function", NULL, COLUMN_TEXT},
    {"", NULL, COLUMN_PLACE},
    {"arguments", NULL, COLUMN_TEXT},
    {"result", NULL, COLUMN_TEXT},
    {"recursion", NULL, COLUMN_BOOLEAN},
    TIME_COLUMNS,
};

static void
add_node(struct table *table, const struct call_node *node,
    const struct mt_position *at, bool timed)
{
	table_number(table, node->depth);
	table_number(table, node->calls);
	table_number_if(table, timed, times_work_ns(node->self));
	add_timing(table, node->self);
	table_number_if(table, timed, total_work_ns(node->self, node->total));
	table_number_if(table, node->self.wait_ns != 0, node->self.wait_ns);
	table_number_if(table, timed, node->self.ns);
	table_number_if(table, timed, node->total.ns);
	add_indented_call(table, node, at->function);
	table_text(table, at->function);
	table_place(table, at);
	table_text(table, node->arguments);
	table_text(table, node->result);
	table_number(table, node->is_recursion);
	add_times(table, timed, node->self, node->total);
}

/* Each of these two returns its number of rows. */
static size_t
print_tree(
    struct answer *answer, struct session *session, struct groups *functions)
{
	const struct request *request = session->request;
	struct call_tree *tree = call_tree_new(session, functions);
	g_autoptr(GPtrArray) nodes = call_tree_heaviest(
	    tree, request->format == FORMAT_TEXT ? request->top : SIZE_MAX);
	struct table *table =
	    table_new(tree_columns, G_N_ELEMENTS(tree_columns));

	for (size_t i = 0; i < nodes->len; i++) {
		const struct call_node *node = nodes->pdata[i];

		add_node(table, node, functions->positions[node->function],
		    is_timed(session) && !node->is_recursion);
	}
	answer_whole_table(answer, "rows", NULL, table);
	if (nodes->len < tree->nodes->len)
		answer_note(answer, "(and %u lighter rows; --top=0 shows all)",
		    tree->nodes->len - nodes->len);
	if (tree->overflowed)
		notice("warning: the tree is limited to %d rows, so some calls "
		       "are missing from it; choose fewer functions with --fn "
		       "or --file",
		    CALL_TREE_MAX_NODES);
	table_free(table);
	call_tree_free(tree);
	return nodes->len;
}

static size_t
print_flat(
    struct answer *answer, struct session *session, struct groups *functions)
{
	g_autoptr(GArray) profile = profile_new(session, functions);
	uint64_t all_work = profile_work_ns(profile);
	struct table *table =
	    table_new(flat_columns, G_N_ELEMENTS(flat_columns));

	for (size_t i = 0; i < profile->len; i++)
		add_function(table,
		    &g_array_index(profile, struct function_profile, i),
		    all_work);
	answer_table(answer, "rows", NULL, table);
	table_free(table);
	return profile->len;
}

static int
run_calls(const struct request *request)
{
	struct session *session = session_open_for_pass_and_tally(request);
	struct groups *functions =
	    groups_new(session->program, GROUP_BY_FUNCTION);
	struct answer *answer = answer_begin(request);
	bool was_timed = is_timed(session);
	size_t rows = (as_tree != NULL ? print_tree : print_flat)(
	    answer, session, functions);

	if (rows != 0)
		answer_note(answer,
		    is_timed(session) ?
			"Work is wall time less waiting and an estimate of the "
			"cost of recording." :
			"For times, rebuild with --mt-trace=call,time.");
	if (has_rough_row) {
		answer_note(answer,
		    "Rough work comes in pieces too short to time, and may be several times too high.");
		answer_note(answer,
		    "To count a function's in its callers, rebuild with --mt-rule='skip fn=NAME'.");
	}
	answer_end(answer);
	if (as_tree == NULL && is_timed(session) && !was_timed)
		notice(
		    "warning: the times are missing, because timed code first "
		    "ran late in the program; use 'mttrace record' first");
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
