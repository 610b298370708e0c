/* mttrace heap: who allocates, holds and wastes memory? */
#include "analysis/heap/heap.h"
#include "base/message.h"
#include "base/short_name.h"
#include "cli/argument.h"
#include "cli/command.h"
#include "input/sample.h"
#include "input/site_groups.h"
#include "output/advice.h"
#include "output/answer.h"

#define BAR_WIDTH 40

static const char *const orders[] = {"peak", "allocations", "bytes", "leaked",
    "temporary", "untouched", "unread", NULL};
static const char *const order_keys[] = {"peak_bytes", "allocations", "bytes",
    "leaked_bytes", "temporary", "untouched_bytes", "unread_bytes"};

static const char *given_order;

static const struct command_option options[] = {
    {"sort", "COLUMN",
	"peak, allocations, bytes, leaked, temporary, untouched or unread",
	&given_order},
    {0}};

static struct table *
fact_table(const struct heap_totals *totals)
{
	static const struct column columns[] = {
	    {"allocations", "allocations", COLUMN_COUNT},
	    {"temporary", "temporary (freed at once)", COLUMN_COUNT},
	    {"bytes", "bytes", COLUMN_BYTES},
	    {"peak_bytes", "peak", COLUMN_BYTES},
	    {"leaked_bytes", "leaked (never freed)", COLUMN_BYTES},
	    {"leaked_blocks", NULL, COLUMN_COUNT},
	    {"kept_bytes", "kept by libraries", COLUMN_BYTES},
	    {"untouched_bytes", "untouched", COLUMN_BYTES},
	    {"unread_bytes", "unread (only written)", COLUMN_BYTES}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	const struct heap_row *sum = &totals->sum;

	table_number(table, sum->allocations);
	table_number(table, sum->temporary);
	table_number(table, sum->bytes);
	table_number(table, sum->peak_bytes);
	table_number(table, sum->leaked_bytes);
	table_number(table, sum->leaked_blocks);
	table_number(table, totals->kept_bytes);
	table_number_if(table, totals->knows_waste, sum->untouched_bytes);
	table_number_if(table, totals->knows_waste, sum->unread_bytes);
	return table;
}

/* clang-format off */
#define OBJECT_COLUMNS \
	{"object", NULL, COLUMN_TEXT}, {NULL, "allocated by", COLUMN_TEXT}, \
	{"function", NULL, COLUMN_FUNCTION}, {"", NULL, COLUMN_PLACE}
/* clang-format on */

static void
add_object(struct table *table, const struct object *object)
{
	table_text(table, object->name);
	table_text(table, object->label);
	if (object->position != NULL)
		table_text(table, object->position->function);
	else
		table_blank(table);
	table_place(table, object->position);
}

static struct table *
object_table(const struct heap_profile *heap, const char *order)
{
	static const struct column columns[] = {
	    {"peak_bytes", "peak", COLUMN_BYTES},
	    {"bytes_at_peak", NULL, COLUMN_BYTES},
	    {"allocations", "allocations", COLUMN_COUNT},
	    {"bytes", "bytes", COLUMN_BYTES},
	    {"leaked_bytes", "leaked", COLUMN_BYTES},
	    {"leaked_blocks", NULL, COLUMN_COUNT},
	    {"temporary", "temporary", COLUMN_COUNT},
	    {"lifetime", "lifetime", COLUMN_COUNT},
	    {"untouched_bytes", "untouched", COLUMN_BYTES},
	    {"unread_bytes", "unread", COLUMN_BYTES}, OBJECT_COLUMNS};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	g_autoptr(GArray) rows = heap_rows(heap, HEAP_BLOCKS);
	bool knows_waste = heap_totals(heap)->knows_waste;

	for (unsigned n = 0; n < rows->len; n++) {
		const struct heap_row *row =
		    &g_array_index(rows, struct heap_row, n);

		table_number(table, row->peak_bytes);
		table_number(table, row->bytes_at_peak);
		table_number(table, row->allocations);
		table_number(table, row->bytes);
		table_number(table, row->leaked_bytes);
		table_number(table, row->leaked_blocks);
		table_number(table, row->temporary);
		table_number_if(table, row->freed != 0,
		    row->lifetimes / MAX(row->freed, 1));
		table_number_if(table, knows_waste, row->untouched_bytes);
		table_number_if(table, knows_waste, row->unread_bytes);
		add_object(table, row->object);
	}
	table_sort(table, order);
	return table;
}

/* For the parts of which only the number and the size are known. */
static struct table *
size_table(const struct heap_profile *heap, enum heap_part part)
{
	const struct column columns[] = {{"bytes", "bytes", COLUMN_BYTES},
	    {"allocations", part == HEAP_MAPPINGS ? "mappings" : "blocks",
		COLUMN_COUNT},
	    OBJECT_COLUMNS};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	g_autoptr(GArray) rows = heap_rows(heap, part);

	for (unsigned n = 0; n < rows->len; n++) {
		const struct heap_row *row =
		    &g_array_index(rows, struct heap_row, n);

		table_number(table, row->bytes);
		table_number(table, row->allocations);
		add_object(table, row->object);
	}
	table_sort(table, "bytes");
	return table;
}

static struct table *
period_table(const struct heap_totals *totals)
{
	static const struct column columns[] = {
	    {"start", "from allocation", COLUMN_COUNT},
	    {"live_bytes", "at its end", COLUMN_BYTES},
	    {"peak_bytes", "peak", COLUMN_BYTES}, {NULL, "", COLUMN_TEXT}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	for (size_t n = 0; n < totals->period_count; n++) {
		const struct heap_period *period = &totals->periods[n];
		g_autofree char *bar =
		    g_strnfill((size_t)(BAR_WIDTH * (double)period->peak_bytes /
				   (double)totals->sum.peak_bytes),
			'#');

		table_number(table, period->start);
		table_number(table, period->live_bytes);
		table_number(table, period->peak_bytes);
		table_text(table, bar);
	}
	return table;
}

static void
print_answer(const struct request *request, const struct heap_profile *heap,
    size_t order)
{
	struct table *facts = fact_table(heap_totals(heap));
	struct table *objects = object_table(heap, order_keys[order]);
	struct table *mappings = size_table(heap, HEAP_MAPPINGS);
	struct table *unrecorded = size_table(heap, HEAP_UNRECORDED);
	struct table *periods = period_table(heap_totals(heap));
	struct answer *answer = answer_begin(request);

	if (table_rows(objects) != 0 || request->format != FORMAT_TEXT)
		answer_facts(answer, facts);
	answer_table(answer, "rows", NULL, objects);
	answer_table(answer, "mappings",
	    "Mapped memory, which the totals leave out", mappings);
	answer_whole_table(answer, "timeline", "Live bytes over time", periods);
	answer_table(answer, "unrecorded",
	    "Already held when recording began or resumed, which the totals leave out",
	    unrecorded);
	answer_end(answer);
	table_free(facts);
	table_free(objects);
	table_free(mappings);
	table_free(unrecorded);
	table_free(periods);
}

static void
advise_on_waste(const struct heap_totals *totals)
{
	g_autoptr(GString) callee = g_string_new(NULL);

	if (!totals->knows_waste)
		notice(
		    "accesses were not recorded; to find bytes that are "
		    "never touched or never read, rebuild with `mem,libc` in "
		    "--mt-trace");
	if (totals->unfollowed_call == NULL ||
	    totals->sum.untouched_bytes + totals->sum.unread_bytes == 0)
		return;
	name_function(
	    callee, site_callee(totals->unfollowed_call), MAX_NAME_WIDTH);
	notice("untraced functions such as %s may use bytes that count "
	       "as untouched or unread; to leave out the blocks that "
	       "they are given, rebuild with --mt-trace=+value",
	    callee->str);
}

static bool
is_partial(const struct session *session, const struct heap_totals *totals)
{
	return totals->has_gaps || program_has_window(session->program) ||
	    session->request->window_ends[1].kind != END_OPEN;
}

static void
advise(const struct session *session, const struct heap_profile *heap)
{
	const struct heap_totals *totals = heap_totals(heap);

	if (totals->sum.allocations == 0) {
		session_explain_empty(session, "allocations", MT_TRACE_ALLOC);
		return;
	}
	if (is_partial(session, totals))
		notice("this is only part of the run, so blocks that count as "
		       "leaked or wasted may be freed or used in the rest");
	advise_on_waste(totals);
	if (totals->untracked_bytes != 0)
		notice(
		    "no function is known to free what the program's own "
		    "allocator returns, so those blocks count as live but not "
		    "as leaked; name it in a rule: deallocator fn=NAME "
		    "pointer=1");
	advise_on_inner_blocks(session->program);
}

static int
run(const struct request *request)
{
	size_t order = given_order != NULL ?
	    argument_word("sort", given_order, orders) :
	    0;
	struct session *session = session_open_for_one_pass(request);
	struct heap_profile *heap = heap_profile_new(session->program);

	analysis_run(session, heap_analysis(heap));
	print_answer(request, heap, order);
	advise(session, heap);
	heap_profile_free(heap);
	session_close(session);
	return 0;
}

const struct command heap_command = {.name = "heap",
    .summary = "Who allocates, holds and wastes memory?",
    .options = options,
    .formats = FORMATS_TABLE,
    .top = DEFAULT_TOP,
    .refuses_samples = true,
    .run = run};
