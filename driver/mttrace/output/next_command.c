#include "output/next_command.h"

#include "base/text.h"
#include "input/sample.h"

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

void
text_operands(GString *out, const struct request *request)
{
	append_words(out, "", request->traces);
	if (request->program != NULL)
		append_words(g_string_append(out, " --"), "", request->program);
	if (request->pid != 0)
		g_string_append_printf(out, " --pid=%d --duration=%.9gs",
		    request->pid, (double)request->duration / 1e9);
}

static void
add_questions(struct table *table, const struct mt_program *program,
    const struct totals *totals, const char *arguments)
{
	const uint64_t *events = totals->events.of;
	bool has_accesses = program->kinds & MT_TRACE_MEM;
	bool has_counts = program->kinds & MT_TRACE_COUNTS;
	bool has_threads = totals->threads > program->process_count;
	bool has_every_event = program_sampled(program) == 1;
	bool has_crashed = totals->killed != NULL;
	const struct {
		bool applies;
		const char *question, *command;
	} rows[] = {
	    {has_every_event && has_accesses && has_crashed, "why it crashed",
		"history --crash"},
	    {has_every_event && has_accesses, "whether it has bugs", "check"},
	    {has_every_event && program->kinds & MT_TRACE_STATE,
		"how it got to any moment", "debug"},
	    {program->kinds != MT_TRACE_COUNTS &&
		    (has_crashed || !totals->complete || !has_accesses),
		"what happened last", "dump --tail=20"},
	    {has_accesses, "what misses the cache", "cache --by=line,field"},
	    {has_accesses && has_threads, "what threads contend for",
		"sharing"},
	    {has_every_event && has_threads && program->kinds & MT_TRACE_SYNC,
		"who waits for whom", "locks"},
	    {has_every_event && events[MT_ALLOC] != 0, "who holds memory",
		"heap"},
	    {has_counts || program->kinds & MT_TRACE_CALL,
		program->kinds & MT_TRACE_TIME ? "where the time goes" :
						 "what is called most",
		"calls"},
	    {!has_accesses && (has_counts || program->kinds & MT_TRACE_BRANCH),
		"which way branches go", "edges"},
	    {true, "how often each line runs", "annotate"},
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

struct table *
next_command_table(const struct session *session, const struct totals *totals)
{
	static const struct column columns[][2] = {
	    {{NULL, "to find out", COLUMN_TEXT}, {NULL, "run", COLUMN_TEXT}},
	    {{NULL, "to find out", COLUMN_TEXT},
		{NULL, "run, with the same arguments", COLUMN_TEXT}}};
	g_autoptr(GString) arguments = g_string_new(NULL);
	struct table *table;
	bool is_long;

	text_filters(arguments, session->request);
	text_operands(arguments, session->request);
	is_long = arguments->len > MAX_ARGUMENTS_WIDTH;
	table = table_new(columns[is_long], G_N_ELEMENTS(columns[0]));
	add_questions(
	    table, session->program, totals, is_long ? "" : arguments->str);
	return table;
}
