/* mttrace stats, and bare mttrace: what is in these traces? */
#include "commands/commands.h"

#include <string.h>

#include "analysis/flow/totals.h"
#include "input/sample.h"
#include "output/answer.h"
#include "output/next_command.h"
#include "state/instructions.h"

#define BUSIEST_FUNCTIONS 5

/* Text leaves out a count of zero. */
static void
count_if_any(struct table *table, const struct request *request, uint64_t n)
{
	table_number_if(table, n != 0 || request->format != FORMAT_TEXT, n);
}

static const struct column fact_columns[] = {
    {"command", "command", COLUMN_TEXT},
    {"kinds", "recorded", COLUMN_TEXT},
    {"processes", "processes", COLUMN_COUNT},
    {"threads", "threads", COLUMN_COUNT},
    {NULL, "instructions", COLUMN_COUNT},
    {"loads", "loads", COLUMN_COUNT},
    {"stores", "stores", COLUMN_COUNT},
    {"branches", "branches", COLUMN_COUNT},
    {"calls", "calls", COLUMN_COUNT},
    {"allocs", "allocations", COLUMN_COUNT},
    {"frees", "frees", COLUMN_COUNT},
    {"selects", "selects", COLUMN_COUNT},
    {"ops", "operations", COLUMN_COUNT},
    {"duration_ns", "duration", COLUMN_DURATION},
    {"bytes", "size", COLUMN_BYTES},
    {"complete", "complete", COLUMN_BOOLEAN},
    {"signal", NULL, COLUMN_NUMBER},
    {NULL, "killed by", COLUMN_TEXT},
    {"instructions", NULL, COLUMN_COUNT},
    {"sampled", "sampled", COLUMN_SHARE},
    {"window", "window", COLUMN_BOOLEAN},
};

static void
print_facts(struct answer *answer, const struct session *session,
    const struct totals *totals)
{
	const struct mt_program *program = session->program;
	const uint64_t *events = totals->events.of;
	bool has_instructions = instructions_are_known(program);
	struct table *facts =
	    table_new(fact_columns, G_N_ELEMENTS(fact_columns));

	table_text(facts, program->processes[0]->command);
	table_text(facts, trace_kind_names(program->kinds));
	table_number(facts, program->process_count);
	table_number(facts, totals->threads);
	table_number_if(facts, has_instructions, totals->instructions);
	table_number(facts, events[MT_LOAD]);
	table_number(facts, events[MT_STORE]);
	table_number(facts, events[MT_BRANCH]);
	table_number(facts, events[MT_ENTER]);
	count_if_any(facts, session->request, events[MT_ALLOC]);
	count_if_any(facts, session->request, events[MT_FREE]);
	count_if_any(facts, session->request, events[MT_SELECT]);
	count_if_any(facts, session->request, events[MT_OP]);
	count_if_any(facts, session->request, totals->duration);
	table_number(facts, totals->bytes);
	table_number(facts, totals->complete);
	if (totals->killed != NULL) {
		table_number(facts, totals->killed->signal);
		table_text(facts, strsignal(totals->killed->signal));
	} else {
		table_blank(facts);
		table_blank(facts);
	}
	table_number_if(facts, has_instructions, totals->instructions);
	if (sample_share() < 1 || session->request->format != FORMAT_TEXT)
		table_real(facts, sample_share());
	else
		table_blank(facts);
	count_if_any(facts, session->request, program_has_window(program));
	answer_has_share(answer);
	answer_facts(answer, facts);
	table_free(facts);
}

static void
print_processes(struct answer *answer, const struct mt_program *program)
{
	static const struct column columns[] = {
	    {"pid", "pid", COLUMN_NUMBER},
	    {"parent", "parent", COLUMN_NUMBER},
	    {"threads", "threads", COLUMN_COUNT},
	    {"bytes", "size", COLUMN_BYTES},
	    {"complete", "complete", COLUMN_BOOLEAN},
	    {"path", NULL, COLUMN_TEXT},
	    {"command", "command", COLUMN_TEXT},
	};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	for (size_t i = 0; i < program->process_count; i++) {
		const struct mt_process *process = program->processes[i];

		table_number(table, process->pid);
		table_number(table, process->parent_pid);
		table_number(table, process->threads);
		table_number(table, process->bytes);
		table_number(table, process->complete);
		table_text(table, process->path);
		table_text(table, process->command);
	}
	answer_table(answer, "traces", NULL, table);
	table_free(table);
}

static void
print_modules(struct answer *answer, const struct mt_program *program)
{
	static const struct column columns[] = {
	    {"pid", "pid", COLUMN_NUMBER},
	    {"load_address", "loaded at", COLUMN_ADDRESS},
	    {"start", NULL, COLUMN_ADDRESS},
	    {"end", NULL, COLUMN_ADDRESS},
	    {"build_id", "build id", COLUMN_TEXT},
	    {"path", "module", COLUMN_TEXT},
	};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	for (size_t i = 0; i < program->process_count; i++) {
		const struct mt_process *process = program->processes[i];

		for (size_t n = 0; n < process->module_count; n++) {
			const struct mt_module *module = process->modules[n];

			table_number(table, process->pid);
			table_number(table, module->load_address);
			table_number(table, module->start);
			table_number(table, module->end);
			table_text(table, module->build_id);
			table_text(table, module->path);
		}
	}
	answer_table(answer, "modules", NULL, table);
	table_free(table);
}

static void
print_functions(struct answer *answer, const struct request *request,
    const struct totals *totals)
{
	static const struct column columns[] = {
	    {"events", NULL, COLUMN_COUNT},
	    {"loads", "loads", COLUMN_COUNT},
	    {"stores", "stores", COLUMN_COUNT},
	    {"branches", "branches", COLUMN_COUNT},
	    {"calls", "calls", COLUMN_COUNT},
	    {"function", "busiest functions", COLUMN_FUNCTION},
	    {"", "at", COLUMN_PLACE},
	};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	for (size_t i = 0; i < totals->functions->count; i++) {
		const struct event_counts *events = &totals->by_function[i];

		if (events_in(events) == 0)
			continue;
		table_number(table, events_in(events));
		table_number(table, events->of[MT_LOAD]);
		table_number(table, events->of[MT_STORE]);
		table_number(table, events->of[MT_BRANCH]);
		count_if_any(table, request, events->of[MT_ENTER]);
		table_text(table, totals->functions->positions[i]->function);
		table_place(table, totals->functions->positions[i]);
	}
	table_sort(table, "events");
	answer_table(answer, "functions", NULL, table);
	table_free(table);
}

static int
run_stats(const struct request *request)
{
	struct session *session = session_open_for_one_pass(request);
	g_autofree uint64_t *tally = session_tally(session);
	struct totals *totals = totals_new(session, tally);
	struct answer *answer = answer_begin(request);
	bool for_people = request->format == FORMAT_TEXT;

	print_facts(answer, session, totals);
	if (!for_people || session->program->process_count > 1)
		print_processes(answer, session->program);
	if (!for_people || session->program->kinds & MT_TRACE_PC)
		print_modules(answer, session->program);
	print_functions(answer, request, totals);
	if (for_people && request->command == &summary_command)
		answer_suggestions(answer, session, totals);
	answer_end(answer);
	if (events_in(&totals->events) == 0)
		session_explain_empty(session, "events", 0);
	totals_free(totals);
	session_close(session);
	return 0;
}

const struct command stats_command = {
    .name = "stats",
    .summary = "What is in this trace?",
    .formats = FORMATS_TABLE,
    .top = BUSIEST_FUNCTIONS,
    .run = run_stats,
};

const struct command summary_command = {
    .name = "stats",
    .summary = "What is in this trace, and what is worth asking next?",
    .formats = FORMATS_TABLE,
    .top = BUSIEST_FUNCTIONS,
    .run = run_stats,
};
