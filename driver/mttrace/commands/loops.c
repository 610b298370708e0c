/* mttrace loops: where are the loops, and can they run in parallel? */
#include "base/message.h"
#include "cli/command.h"
#include "output/answer.h"
#include "output/costs/loop_tables.h"

#define LOOPS_IN_DETAIL 10

static void
add_detail(struct answer *answer, const char *heading, struct table *table)
{
	if (table_rows(table) != 0)
		answer_whole_table(answer, "detail", heading, table);
	table_free(table);
}

static void
print_answer(const struct request *request, const GPtrArray *loops)
{
	bool is_text = request->format == FORMAT_TEXT;
	struct table *table = loop_table(loops, is_text);
	struct answer *answer = answer_begin(request);
	size_t count = MIN(MIN(loops->len, LOOPS_IN_DETAIL), request->top);

	answer_table(answer, "rows", NULL, table);
	if (is_text && count != 0) {
		add_detail(answer,
		    "Carried between iterations, in the first loops",
		    dependence_table(loops, count));
		add_detail(answer, "Accesses that move, in the first loops",
		    stride_table(loops, count));
		answer_note(answer,
		    "This holds for this input, and for traced code. --fn chooses loops, and --format=json lists all that they carry.");
	}
	answer_end(answer);
	table_free(table);
}

static void
warn_of_limits(const struct mt_program *program, const GPtrArray *loops)
{
	bool is_widened = false, is_described = true;

	for (unsigned i = 0; i < loops->len; i++) {
		const struct source_loop *loop = loops->pdata[i];

		is_widened |= loop->is_widened;
		is_described &= loop->is_described;
	}
	if (is_widened)
		notice(
		    "some loops were unrolled or vectorised, so one iteration here may be several of the source; for the source's counts, rebuild with -O0 or -O1");
	if (!is_described)
		notice(
		    "an older mtcc built this program, so induction variables are listed as carried and registers are unknown; rebuild it");
	if ((program->kinds & MT_TRACE_MEM) == 0)
		notice(
		    "no accesses were recorded, so dependences are unknown; rebuild with --mt-trace=+mem");
}

static int
run(const struct request *request)
{
	struct session *session = session_open_for_one_pass(request);
	struct loop_analysis *analysis = loop_analysis_new(session);
	struct keyed_records *loops;

	analysis_run(session, &analysis->analysis);
	loops = source_loops_new(analysis);
	print_answer(request, loops->records);
	if (loops->records->len == 0)
		session_explain_empty(session, "loops", MT_TRACE_BRANCH);
	else
		warn_of_limits(session->program, loops->records);
	source_loops_free(loops);
	loop_analysis_free(analysis);
	session_close(session);
	return 0;
}

const struct command loops_command = {.name = "loops",
    .summary =
	"Where are the loops, and what keeps them from running in parallel?",
    .formats = FORMATS_TABLE,
    .top = DEFAULT_TOP,
    .refuses_samples = true,
    .run = run};
