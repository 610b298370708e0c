/* mttrace annotate: the source, with counts beside each line. */
#include "analysis/flow/line_counts.h"
#include "base/message.h"
#include "base/text.h"
#include "cli/argument.h"
#include "cli/command.h"
#include "input/source_paths.h"
#include "input/source_text.h"
#include "output/answer.h"

#define DEFAULT_CONTEXT 3
#define MAX_BRANCHES 2 /* Shown in text, on one line. */
#define MAX_LABEL_WIDTH 12
#define MAX_WARNINGS 5

static const char *context_given;

static const struct column columns[] = {
    {"file", NULL, COLUMN_TEXT},
    {"function", NULL, COLUMN_TEXT},
    {"executions", "runs", COLUMN_COUNT},
    {"loads", "loads", COLUMN_COUNT},
    {"stores", "stores", COLUMN_COUNT},
    {"branches", NULL, COLUMN_COUNT},
    {"bias", NULL, COLUMN_SHARE},
    {NULL, "branches go", COLUMN_TEXT},
    {"line", "line", COLUMN_NUMBER},
    {"source", "source", COLUMN_TEXT},
};

#define COUNT_COLUMNS 7 /* From `function` to "branches go". */

/* Shows 100% only if the branch never went another way. */
static void
append_branch(GString *out, const struct branch_counts *branch)
{
	double percent =
	    100.0 * (double)branch->usual_count / (double)branch->count;

	if (branch->usual_count != branch->count && percent > 99)
		percent = 99;
	g_string_append_printf(out, "%s%3.0f%% %.*s%s",
	    out->len != 0 ? "," : "", percent, MAX_LABEL_WIDTH, branch->usual,
	    strlen(branch->usual) > MAX_LABEL_WIDTH ? ".." : "");
}

static void
add_branches(struct table *table, const struct line_counts *line)
{
	g_autoptr(GString) text = g_string_new(NULL);
	uint64_t usual = 0;

	for (size_t i = 0;
	    line->branch_list != NULL && i < line->branch_list->len; i++) {
		const struct branch_counts *branch =
		    &g_array_index(line->branch_list, struct branch_counts, i);

		usual += branch->usual_count;
		if (i < MAX_BRANCHES)
			append_branch(text, branch);
		else if (i == MAX_BRANCHES)
			text_literal(text, ",..");
	}
	table_ratio(table, usual, line->branches);
	table_text(table, text->str);
}

/* `line` is NULL if there is no code on it. */
static void
add_row(struct table *table, const struct file_counts *file, unsigned number,
    const struct line_counts *line, bool for_people)
{
	const struct source *source = source_of(file->position);

	table_text(table, position_file(file->position));
	if (line == NULL) {
		for (size_t i = 0; i < COUNT_COLUMNS; i++)
			table_blank(table);
	} else {
		table_text(table, line->function);
		table_number_if(
		    table, line->knows_runs || line->runs != 0, line->runs);
		table_number_if(
		    table, !for_people || line->loads != 0, line->loads);
		table_number_if(
		    table, !for_people || line->stores != 0, line->stores);
		table_number(table, line->branches);
		add_branches(table, line);
	}
	table_number_if(table, !for_people || number != 0, number);
	if (number == 0)
		table_text(table, for_people ? "(code with no line)" : NULL);
	else if (source != NULL && number <= source->line_count)
		table_text(table, source->lines[number - 1]);
	else
		table_blank(table);
}

static void
add_ellipsis(struct table *table)
{
	for (size_t i = 1; i < G_N_ELEMENTS(columns); i++)
		table_blank(table);
	table_text(table, "...");
}

/* The listing of one file. Lines are added in order. */
struct listing {
	struct table *table;
	const struct file_counts *file;
	uint64_t listed; /* The last line so far. */
};

static void
list_lines(struct listing *listing, uint64_t first, uint64_t last)
{
	if (listing->listed != 0 && first > listing->listed + 2)
		add_ellipsis(listing->table);
	else if (listing->listed != 0)
		first = listing->listed + 1;
	for (uint64_t number = first; number <= last; number++) {
		add_row(listing->table, listing->file, number,
		    file_line(listing->file, number), true);
		listing->listed = number;
	}
}

/* If `chosen` is not NULL, only its lines and their context are listed. */
static void
print_listing(struct answer *answer, const struct file_counts *file,
    GHashTable *chosen, uint64_t context)
{
	const struct source *source = source_of(file->position);
	const char *name = position_file(file->position);
	g_autofree char *heading = *name == '/' ?
	    g_canonicalize_filename(name, NULL) :
	    g_strdup(*name != '\0' ? name : "?");
	struct listing listing = {
	    .table = table_new(columns, G_N_ELEMENTS(columns)), .file = file};

	for (size_t i = 0; i < file->lines->len; i++) {
		const struct line_counts *line = file->lines->pdata[i];
		uint64_t at = line->line;

		if (chosen != NULL && !g_hash_table_contains(chosen, line))
			continue;
		if (at == 0 && line_weight(line) != 0)
			add_row(listing.table, file, 0, line, true);
		else if (at != 0 && (source == NULL || at > source->line_count))
			list_lines(&listing, at, at);
		else if (at != 0)
			list_lines(&listing, at - MIN(context, at - 1),
			    MIN(at + context, source->line_count));
	}
	answer_whole_table(answer, "rows", heading, listing.table);
	table_free(listing.table);
}

static void
print_listings(
    struct answer *answer, const GPtrArray *files, size_t top, uint64_t context)
{
	g_autoptr(GHashTable) chosen =
	    top == SIZE_MAX ? NULL : line_counts_busiest(files, top);

	for (size_t i = 0; i < files->len; i++)
		print_listing(answer, files->pdata[i], chosen, context);
}

static void
print_rows(struct answer *answer, const GPtrArray *files)
{
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	for (size_t i = 0; i < files->len; i++) {
		const struct file_counts *file = files->pdata[i];

		for (size_t j = 0; j < file->lines->len; j++) {
			const struct line_counts *line = file->lines->pdata[j];

			add_row(table, file, line->line, line, false);
		}
	}
	answer_whole_table(answer, "rows", NULL, table);
	table_free(table);
}

static void
warn_of_lost_sources(const GPtrArray *files)
{
	size_t warnings = 0;

	for (size_t i = 0; i < files->len; i++) {
		const struct file_counts *file = files->pdata[i];

		if (source_of(file->position) == NULL &&
		    warnings++ < MAX_WARNINGS)
			source_warn_of_loss(file->position);
	}
}

static int
run_annotate(const struct request *request)
{
	uint64_t context = context_given == NULL ?
	    DEFAULT_CONTEXT :
	    argument_number("context", context_given, 0, UINT32_MAX);
	struct session *session = session_open_for_one_pass(request);
	g_autofree uint64_t *tally = session_tally(session);
	g_autoptr(GPtrArray) files = line_counts_new(session, tally);
	struct answer *answer = answer_begin(request);

	if (request->format == FORMAT_TEXT)
		print_listings(answer, files, request->top, context);
	else
		print_rows(answer, files);
	answer_end(answer);
	warn_of_lost_sources(files);
	if (files->len == 0)
		session_explain_empty(session, "lines that ran",
		    MT_TRACE_BRANCH | MT_TRACE_COUNTS);
	session_close(session);
	return 0;
}

const struct command annotate_command = {
    .name = "annotate",
    .summary = "The source, with counts beside each line.",
    .options =
	(const struct command_option[]){
	    {"context", "N",
		"lines to show around those with code (default " G_STRINGIFY(
		    DEFAULT_CONTEXT) ")",
		&context_given},
	    {0}},
    .formats = FORMATS_TABLE,
    .top = SIZE_MAX,
    .run = run_annotate,
};
