/* mttrace check: what did this run do wrong? */
#include "analysis/check/check.h"
#include "base/message.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/argument.h"
#include "cli/command.h"
#include "output/answer.h"
#include "output/event_detail.h"
#include "output/findings.h"
#include "output/next_command.h"
#include "output/table_format.h"

#define EXIT_FOUND 1

static const char *problems_option;

static bool
keeps_trace(const struct request *request)
{
	return request->program == NULL && request->pid == 0;
}

/* Names the command that shows the moment. */
static void
append_command(
    GString *out, const struct request *request, const struct finding *finding)
{
	g_autoptr(GString) traces = g_string_new(NULL);

	if (!keeps_trace(request) || finding->at.id == 0)
		return;
	g_string_append(out,
	    "  to see what led to it: mttrace dump --tail=20 --source --window=..");
	text_event_name(out, &finding->at);
	if (request->traces[0] != NULL)
		text_operands(traces, request);
	else
		text_shell_word(traces, finding->at.process->path);
	text_plain(out, traces->str);
	g_string_append_c(out, '\n');
}

static void
print_text(const struct request *request, const GPtrArray *findings)
{
	g_autoptr(GString) out = g_string_new(NULL);

	for (size_t i = 0; i < MIN(findings->len, request->top); i++) {
		g_string_append(out, i == 0 ? "" : "\n");
		text_finding_report(out, findings->pdata[i]);
		append_command(out, request, findings->pdata[i]);
	}
	if (findings->len > request->top)
		text_rows_left_out(
		    g_string_append_c(out, '\n'), findings->len - request->top);
	if (findings->len != 0 && !keeps_trace(request))
		g_string_append(out,
		    "\nTo look at these moments, keep the trace with 'mttrace record', and check that.\n");
	output_write(out);
}

static void
print_rows(const struct request *request, const GPtrArray *findings)
{
	struct answer *answer = answer_begin(request);
	struct table *table = findings_table(findings);

	answer_table(answer, "rows", NULL, table);
	answer_end(answer);
	table_free(table);
}

/* A clean result counts only if all of the run was seen. */
static int
conclude(const struct session *session, const struct check_result *result,
    unsigned problems)
{
	bool is_partial = !findings_are_whole(result, problems);
	const struct mt_program *program = session->program;
	bool is_complete = !result->has_gaps && session_is_complete(session),
	     has_crashed = false;

	for (size_t i = 0; i < program->process_count; i++)
		has_crashed |= program->processes[i]->signal != 0;
	if (result->findings->len != 0)
		return EXIT_FOUND;
	if (has_crashed)
		notice(
		    "the program died of a signal, and no check explains it; 'mttrace history --crash' looks further");
	else if (is_complete &&
	    !session_explain_filters(session, "nothing was checked"))
		notice("no problems found%s%s",
		    request_is_filtered(session->request) ?
			" in what the filters select" :
			"",
		    is_partial ? " by the checks that could be made" : "");
	if (!is_complete)
		notice(
		    "nothing was found, but only part of the run was checked");
	return is_complete ? 0 : EXIT_TROUBLE;
}

static int
run(const struct request *request)
{
	unsigned problems = problems_option != NULL ?
	    argument_words("problems", problems_option, problem_names) :
	    PROBLEMS_ALL;

	if (problems & PROBLEM_BIT(PROBLEM_LEAK))
		g_setenv("MTCC_LEAKS", "1T", false);
	struct session *session = session_open_for_one_pass(request);
	struct check *check = check_new(session, problems);

	if (request->format == FORMAT_TEXT && !keeps_trace(request))
		check_omit_ids(check);
	analysis_run(session, check_analysis(check));
	const struct check_result *result = check_result(check);

	(request->format == FORMAT_TEXT ? print_text : print_rows)(
	    request, result->findings);
	findings_warn(result, problems);
	int status = conclude(session, result, problems);

	check_free(check);
	session_close(session);
	return status;
}

const struct command check_command = {.name = "check",
    .summary =
	"What did this run do wrong: memory errors, leaks, races, deadlocks?",
    .options =
	(const struct command_option[]){
	    {"problems", "LIST",
		"only overrun, use-after-free, bad-free, uninitialised, leak, race, lock-order or deadlock",
		&problems_option},
	    {0},
	},
    .formats = FORMATS_TABLE,
    .top = DEFAULT_TOP,
    .refuses_samples = true,
    .run = run};
