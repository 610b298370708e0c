/* What ran, its totals, and what a reader of them should be warned of. */
#include "input/sample.h"
#include "output/next_command.h"
#include "report/parts.h"

#define MAX_WARNINGS 5

static void
table_filters(struct table *table, const struct request *request)
{
	g_autoptr(GString) text = g_string_new(NULL);

	text_filters(text, request);
	table_text(table, g_strchug(text->str));
}

void
report_facts(GString *out, const struct report_analyses *analyses)
{
	static const struct column columns[] = {
	    {"command", NULL, COLUMN_TEXT},
	    {"kinds", NULL, COLUMN_TEXT},
	    {"filters", NULL, COLUMN_TEXT},
	    {"processes", NULL, COLUMN_COUNT},
	    {"threads", NULL, COLUMN_COUNT},
	    {"loads", NULL, COLUMN_COUNT},
	    {"stores", NULL, COLUMN_COUNT},
	    {"branches", NULL, COLUMN_COUNT},
	    {"calls", NULL, COLUMN_COUNT},
	    {"allocs", NULL, COLUMN_COUNT},
	    {"footprint", NULL, COLUMN_BYTES},
	    {"bytes", NULL, COLUMN_BYTES},
	    {"first_touches", NULL, COLUMN_COUNT},
	    {"period", NULL, COLUMN_COUNT},
	    {"line_period", NULL, COLUMN_COUNT},
	};
	const struct mt_program *program = analyses->session->program;
	const uint64_t *events = analyses->totals->events.of;
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	table_text(table, program->processes[0]->command);
	table_text(table, trace_kind_names(program->kinds));
	table_filters(table, analyses->session->request);
	table_number(table, program->process_count);
	table_number(table, analyses->totals->threads);
	table_number(table, events[MT_LOAD]);
	table_number(table, events[MT_STORE]);
	table_number(table, events[MT_BRANCH]);
	table_number(table, events[MT_ENTER]);
	table_number(table, events[MT_ALLOC]);
	table_number(
	    table, reuse_footprint(analyses->reuse) * analyses->line_period);
	table_number(table, analyses->totals->bytes);
	table_number(
	    table, reuse_totals(analyses->reuse).cold * analyses->line_period);
	table_number(table, analyses->period);
	table_number(table, analyses->line_period);
	report_table(out, table, SIZE_MAX);
}

static __attribute__((format(printf, 2, 3))) void
add_warning(struct table *table, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	table_text(table, text);
}

void
report_warnings(GString *out, const struct report_analyses *analyses)
{
	static const struct column column = {"text", NULL, COLUMN_TEXT};
	const struct session *session = analyses->session;
	struct table *table = table_new(&column, 1);
	g_autofree char *sample = sample_explain(session->program);
	size_t troubled = 0;

	if (sample != NULL)
		add_warning(table, "%s", sample);
	if (program_has_window(session->program))
		add_warning(table,
		    "This is a window of a running process. The caches are empty when it opens, so a short one overstates the misses in the last level.");
	for (size_t i = 0; i < session->program->process_count; i++) {
		const struct mt_process *process =
		    session->program->processes[i];

		if (!process->complete && troubled++ < MAX_WARNINGS)
			add_warning(table,
			    "The trace of process %u is incomplete: %s.",
			    process->pid, mt_shortfall(process));
	}
	if (troubled > MAX_WARNINGS)
		add_warning(table,
		    "The traces of %zu more processes are incomplete.",
		    troubled - MAX_WARNINGS);
	if (session->unreadable != 0)
		add_warning(table, "Traces that could not be read: %zu.",
		    session->unreadable);
	report_table(out, table, SIZE_MAX);
}
