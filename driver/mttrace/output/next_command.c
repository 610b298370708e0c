#include "output/next_command.h"

#include "base/text.h"
#include "input/sample.h"
#include "output/advice.h"

#define SAFE_IN_SHELL G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_"

/* Longer arguments are not repeated in every row. */
#define MAX_ARGUMENTS_WIDTH 40

static void
append_word(GString *out, const char *prefix, const char *word)
{
	g_autofree char *quoted = g_shell_quote(word);
	bool is_safe =
	    *word != '\0' && word[strspn(word, SAFE_IN_SHELL)] == '\0';

	g_string_append_printf(out, " %s%s", prefix, is_safe ? word : quoted);
}

void
text_shell_word(GString *out, const char *word)
{
	append_word(out, "", word);
}

static void
append_words(GString *out, const char *prefix, char *const *words)
{
	for (; words != NULL && *words != NULL; words++)
		append_word(out, prefix, *words);
}

void
text_filters(GString *out, const struct request *request)
{
	g_autofree char *marks = g_strjoin(
	    ",", request->first_mark, request->last_mark, (char *)NULL);

	append_words(out, "--fn=", request->functions);
	append_words(out, "--file=", request->files);
	append_words(out, "--under=", request->under);
	if (request->thread != 0)
		g_string_append_printf(out, " --thread=%u", request->thread);
	if (request->first_mark != NULL)
		append_word(out, "--between=", marks);
	if (request->window != NULL)
		append_word(out, "--window=", request->window);
}

static void
append_live_operands(GString *out, const struct request *request)
{
	if (request->program != NULL)
		append_words(g_string_append(out, " --"), "", request->program);
	if (request->pid != 0)
		g_string_append_printf(out, " --pid=%d --duration=%.9gs",
		    request->pid, (double)request->duration / 1e9);
}

void
text_operands(GString *out, const struct request *request)
{
	append_words(out, "", request->traces);
	append_live_operands(out, request);
}

static void
add_questions(struct table *table, const struct session *session,
    const struct totals *totals, const char *arguments)
{
	const struct mt_program *program = session->program;
	const unsigned kinds = program->kinds;
	bool has_accesses = kinds & MT_TRACE_MEM;
	bool has_counts = kinds & MT_TRACE_COUNTS;
	bool has_threads = totals->threads > program->process_count;
	bool has_every_event = program_sampled(program) == 1;
	bool has_crashed = totals->killed != NULL;
	bool is_window = program_has_window(program);
	bool is_pair =
	    has_every_event && request_run_count(session->request) == 2;
	const struct {
		bool applies;
		const char *question, *command;
	} rows[] = {
	    {has_every_event && has_accesses && has_crashed, "why it crashed",
		"history --crash"},
	    {is_pair, "how the two differ in cost", "compare"},
	    {is_pair && !has_counts && !is_window, "where the two first differ",
		"diff"},
	    {has_every_event && has_accesses && !is_window,
		"whether it has bugs", "check"},
	    {has_every_event && kinds & MT_TRACE_STATE,
		"how it got to any moment", "debug"},
	    {kinds != MT_TRACE_COUNTS &&
		    (has_crashed || !totals->complete || !has_accesses),
		"what happened last", "dump --tail=20"},
	    {has_accesses, "what misses the cache", "cache --by=line,field"},
	    {has_accesses && program_has_types(program),
		"how to arrange structures", "layout"},
	    {has_accesses && has_threads, "what threads contend for",
		"sharing"},
	    {has_every_event && has_threads && kinds & MT_TRACE_SYNC,
		"who waits for whom", "locks"},
	    {has_every_event && kinds & MT_TRACE_ALLOC &&
		    (is_window || totals->events.of[MT_ALLOC] != 0),
		"who holds memory", "heap"},
	    {has_counts || kinds & MT_TRACE_CALL,
		kinds & MT_TRACE_TIME ? "where the time goes" :
					"what is called most",
		"calls"},
	    {!has_accesses && (has_counts || kinds & MT_TRACE_BRANCH),
		"which way branches go", "edges"},
	    {true, "which lines run most", "annotate --top=10"},
	    {has_accesses, "everything, on one page", "report -o report.html"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
		g_autofree char *command =
		    g_strconcat("mttrace ", rows[i].command, arguments, NULL);

		if (rows[i].applies) {
			table_text(table, rows[i].question);
			table_text(table, command);
		}
	}
}

/* The trace that was just read is gone, unless it was one of the operands. */
static void
suggest_recording(struct answer *answer, const struct request *request)
{
	g_autoptr(GString) command = g_string_new("mttrace record -o run");

	if (request->program == NULL && request->pid == 0)
		return;
	append_live_operands(command, request);
	answer_note(answer, "Each of those records anew. To record once: %s",
	    command->str);
}

void
answer_suggestions(struct answer *answer, const struct session *session,
    const struct totals *totals)
{
	g_autoptr(GString) arguments = g_string_new(NULL);

	text_filters(arguments, session->request);
	text_operands(arguments, session->request);

	bool is_long = arguments->len > MAX_ARGUMENTS_WIDTH;
	const struct column columns[] = {{NULL, "to find out", COLUMN_TEXT},
	    {NULL, is_long ? "run, with the same arguments" : "run",
		COLUMN_TEXT}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	add_questions(table, session, totals, is_long ? "" : arguments->str);
	answer_whole_table(answer, "suggestions", NULL, table);
	suggest_recording(answer, session->request);
	answer_note(answer, "'mttrace --help' lists all the commands.");
	table_free(table);
}
