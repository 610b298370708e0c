/* mttrace locks: who waits for whom? */
#include "analysis/locks/lock_times.h"
#include "base/message.h"
#include "cli/command.h"
#include "output/answer.h"
#include "output/event_detail.h"

static const struct column lock_columns[] = {
    {"wait_ns", "waited", COLUMN_DURATION},
    {"longest_wait_ns", "longest", COLUMN_DURATION},
    {"hold_ns", "held", COLUMN_DURATION},
    {"acquisitions", "acquisitions", COLUMN_COUNT},
    {"contended", "contended", COLUMN_COUNT},
    {NULL, "lock", COLUMN_TEXT},
    {"object", NULL, COLUMN_TEXT},
    {"field", NULL, COLUMN_TEXT},
    {"address", "address", COLUMN_ADDRESS},
    {"pid", NULL, COLUMN_NUMBER},
    /* The rest are for the table by stack. */
    {"function", "taken by", COLUMN_FUNCTION},
    {"", "at", COLUMN_PLACE},
    {"stack", NULL, COLUMN_TEXT},
    {NULL, "called from", COLUMN_TEXT},
    {"event", NULL, COLUMN_TEXT},
};

enum { STACK_COLUMNS = 5 };

static void
add_row(struct table *table, const struct lock_row *row)
{
	const struct lock_counts *counts = &row->counts;

	table_number(table, counts->wait_ns);
	table_number(table, counts->longest_wait_ns);
	table_number_if(table, row->is_timed, counts->hold_ns);
	table_number(table, counts->acquisitions);
	table_number(table, counts->contended);
	table_phrase(table, text_lock, &row->first);
	table_text(table, row->first.object);
	table_text(table, row->first.field);
	table_number(table, row->first.event.address);
	table_number(table, row->first.process->pid);
}

static void
add_stack(struct table *table, const struct snapshot *first)
{
	const struct mt_position *at = snapshot_own_position(first);

	table_text(table, at->function);
	table_place(table, at);
	table_phrase(table, text_calls, first);
	table_phrase(table, text_own_callers, first);
	table_phrase(table, text_event_name, first);
}

static void
print_rows(struct answer *answer, const GPtrArray *rows, bool by_stack)
{
	struct table *table = table_new(lock_columns,
	    G_N_ELEMENTS(lock_columns) - (by_stack ? 0 : STACK_COLUMNS));

	for (unsigned i = 0; i < rows->len; i++) {
		const struct lock_row *row = rows->pdata[i];

		add_row(table, row);
		if (by_stack)
			add_stack(table, &row->first);
	}
	answer_table(answer, by_stack ? "stacks" : "rows",
	    by_stack ? "By call stack" : "By lock", table);
	table_free(table);
}

static int
run(const struct request *request)
{
	struct session *session = session_open_for_one_pass(request);
	struct lock_times *times = lock_times_new(session);
	struct answer *answer;

	analysis_run(session, &times->analysis);
	lock_times_sort(times);
	answer = answer_begin(request);
	print_rows(answer, times->by_lock, false);
	print_rows(answer, times->by_stack, true);
	answer_end(answer);
	if (times->by_lock->len == 0)
		session_explain_empty(session, "locks", MT_TRACE_SYNC);
	else if (!((struct lock_row *)times->by_lock->pdata[0])->is_timed)
		notice("only one thread ran traced code, so no lock was timed");
	lock_times_free(times);
	session_close(session);
	return 0;
}

const struct command locks_command = {.name = "locks",
    .summary = "Who waits for whom?",
    .formats = FORMATS_TABLE,
    .top = DEFAULT_TOP,
    .refuses_samples = true,
    .run = run};
