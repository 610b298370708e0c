/* mttrace diff: where do two runs first differ? */
#include <string.h>

#include "analysis/diff/first_difference.h"
#include "base/message.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/command.h"
#include "input/run_pair.h"
#include "output/answer.h"
#include "output/event_detail.h"

#define EXIT_DIFFERENT 1

enum verdict {
	VERDICT_SAME,
	VERDICT_DIFFERENT,
	VERDICT_UNKNOWN,
	VERDICT_EMPTY
};

static const char *const difference_names[] = {
    [DIFFERENCE_PATH] = "path",
    [DIFFERENCE_SELECT] = "select",
    [DIFFERENCE_ADDRESS] = "address",
    [DIFFERENCE_VALUE] = "value",
};

static const char aslr_advice[] =
    "The two runs had the same command line, but ASLR gave them different "
    "addresses. If their input was the same too, the program may depend on "
    "addresses, as a hash of pointers does. To rule that out, record each run "
    "with 'setarch -R PROGRAM'.";

static const char *with_values, *only_paths;

struct diff {
	const char *const *names;
	unsigned kinds; /* Those that are compared. */
	struct comparison comparison;
	enum verdict verdict;
};

static enum verdict
verdict_of(const struct comparison *comparison)
{
	if (comparison->difference != DIFFERENCE_NONE)
		return VERDICT_DIFFERENT;
	if (!comparison->is_whole[0] || !comparison->is_whole[1] ||
	    comparison->unmatched_threads != 0)
		return VERDICT_UNKNOWN;
	return comparison->equal_steps == 0 ? VERDICT_EMPTY : VERDICT_SAME;
}

static void
append_events(GString *out, uint64_t count, const char *adjective)
{
	text_count(out, count);
	g_string_append_printf(
	    out, " %sevent%s", adjective, count == 1 ? "" : "s");
}

static bool
differs_in_size(const struct comparison *comparison)
{
	return comparison->difference == DIFFERENCE_ADDRESS &&
	    comparison->at[0].event.size != comparison->at[1].event.size;
}

/* Other arguments soon show in an access, which may tell the user nothing. */
static bool
is_explained_by_input(const struct comparison *comparison)
{
	const struct snapshot *at = comparison->at;

	return comparison->difference == DIFFERENCE_ADDRESS &&
	    at[0].process != NULL && at[1].process != NULL &&
	    strcmp(at[0].process->command, at[1].process->command) != 0;
}

static void
show_difference(GString *out, const struct diff *diff)
{
	const struct comparison *comparison = &diff->comparison;

	g_string_append_printf(out, "The runs differ in %s, after ",
	    differs_in_size(comparison) ?
		"the size of an access" :
		difference_names[comparison->difference]);
	append_events(out, comparison->equal_steps, "equal ");
	g_string_append(out, ".\n");
	for (int i = 0; i < 2; i++) {
		const struct snapshot *at = &comparison->at[i];

		g_string_append_c(out, '\n');
		text_plain(out, diff->names[i]);
		g_string_append(out, ":\n  ");
		if (at->process == NULL) {
			g_string_append(out, "nothing more in that thread\n");
			continue;
		}
		text_snapshot(out, at);
		g_string_append_c(out, '\n');
		text_call_stack(out, at);
	}
	if (comparison->unmatched_threads > 1)
		g_string_append_printf(out,
		    "\n%zu threads have no equal in the other run; --thread "
		    "chooses one.\n",
		    comparison->unmatched_threads);
	if (comparison->after_pause)
		g_string_append(
		    out, "\nThey may have differed earlier, during a pause.\n");
	if (is_explained_by_input(comparison))
		g_string_append(out,
		    "\nThe runs had different command lines. To find where their control flow first differs, add --paths.\n");
	if (comparison->may_be_aslr)
		g_string_append_printf(out, "\n%s\n", aslr_advice);
}

static void
show_agreement(GString *out, const struct diff *diff)
{
	unsigned missing = STEP_KINDS & ~diff->kinds;

	g_string_append(out, "The runs are the same: ");
	append_events(out, diff->comparison.equal_steps, "");
	g_string_append_printf(
	    out, " compared (%s).\n", trace_kind_names(diff->kinds));
	if (missing != 0 && only_paths == NULL)
		g_string_append_printf(out,
		    "To compare more, rebuild with --mt-trace=+%s.\n",
		    trace_kind_names(missing));
}

static void
show_doubt(GString *out, const struct diff *diff)
{
	const bool *is_whole = diff->comparison.is_whole;

	g_string_append(out, "Cannot tell: there is a gap in ");
	text_plain(out, diff->names[is_whole[0] ? 1 : 0]);
	if (!is_whole[0] && !is_whole[1]) {
		g_string_append(out, " and in ");
		text_plain(out, diff->names[1]);
	}
	g_string_append(out, ".\nThe runs did not differ in the ");
	append_events(out, diff->comparison.equal_steps, "");
	g_string_append(out, " that could be compared.\n");
}

static void
print_text(const struct diff *diff)
{
	g_autoptr(GString) out = g_string_new(NULL);

	if (diff->verdict == VERDICT_DIFFERENT)
		show_difference(out, diff);
	else if (diff->verdict == VERDICT_SAME)
		show_agreement(out, diff);
	else if (diff->verdict == VERDICT_UNKNOWN)
		show_doubt(out, diff);
	output_write(out);
}

static void
print_tables(const struct diff *diff, const struct request *request)
{
	static const char *const verdicts[] = {
	    "same", "different", "unknown", "empty"};
	static const struct column fact_columns[] = {
	    {"verdict", NULL, COLUMN_TEXT},
	    {"difference", NULL, COLUMN_TEXT},
	    {"equal_events", NULL, COLUMN_COUNT},
	    {"kinds", NULL, COLUMN_TEXT},
	};
	static const struct column run_column = {"run", NULL, COLUMN_TEXT};
	struct table *facts =
	    table_new(fact_columns, G_N_ELEMENTS(fact_columns));
	struct table *rows = snapshot_table_new(&run_column, 1);
	struct answer *answer = answer_begin(request);

	table_text(facts, verdicts[diff->verdict]);
	table_text(facts, difference_names[diff->comparison.difference]);
	table_number(facts, diff->comparison.equal_steps);
	table_text(facts, trace_kind_names(diff->kinds));
	for (int i = 0; i < 2 && diff->verdict == VERDICT_DIFFERENT; i++) {
		table_text(rows, diff->names[i]);
		table_snapshot(rows, &diff->comparison.at[i]);
	}
	answer_facts(answer, facts);
	answer_table(answer, "rows", NULL, rows);
	answer_end(answer);
	table_free(facts);
	table_free(rows);
	if (diff->comparison.may_be_aslr)
		notice("%s", aslr_advice);
}

static unsigned
kinds_to_compare(struct session *sessions[2], const char *const names[2])
{
	unsigned kinds =
	    sessions[0]->program->kinds & sessions[1]->program->kinds;

	if (with_values != NULL && (kinds & VALUE_KINDS) == 0)
		fail("--values needs values in both %s and %s; rebuild with "
		     "--mt-trace=+value",
		    names[0], names[1]);
	if (only_paths != NULL)
		kinds &= PATH_KINDS;
	else
		kinds &= STEP_KINDS | (with_values != NULL ? VALUE_KINDS : 0);
	if (kinds == 0)
		fail("%s and %s record no kind of event in common that can be "
		     "compared; rebuild both with --mt-trace=+branch,+select",
		    names[0], names[1]);
	return kinds;
}

static int
run_diff(const struct request *request)
{
	static const int statuses[] = {
	    [VERDICT_DIFFERENT] = EXIT_DIFFERENT,
	    [VERDICT_UNKNOWN] = EXIT_TROUBLE,
	    [VERDICT_EMPTY] = 0,
	};
	struct run_pair pair;
	struct session **sessions = pair.sessions;
	struct diff diff = {.names = pair.names};
	struct steps *runs[2];

	if (with_values != NULL && only_paths != NULL)
		fail("--values compares more and --paths less; give only one");
	run_pair_open(&pair, request, "diff");
	diff.kinds = kinds_to_compare(sessions, diff.names);
	for (int i = 0; i < 2; i++)
		runs[i] = steps_new(
		    sessions[i], sessions[1 - i]->program, diff.kinds);
	compare_runs(runs, &diff.comparison);
	progress_clear();
	diff.verdict = verdict_of(&diff.comparison);
	if (request->format == FORMAT_TEXT)
		print_text(&diff);
	else
		print_tables(&diff, request);
	if (diff.verdict == VERDICT_EMPTY)
		session_explain_empty(sessions[0], "events to compare", 0);
	for (int i = 0; i < 2; i++)
		steps_free(runs[i]);
	run_pair_close(&pair);
	return statuses[diff.verdict];
}

const struct command diff_command = {
    .name = "diff",
    .summary = "Where do two runs first differ?",
    .options =
	(const struct command_option[]){
	    {"values", NULL, "compare recorded values too", &with_values},
	    {"paths", NULL, "compare only control flow", &only_paths}, {0}},
    .formats = FORMATS_TABLE,
    .takes_two_runs = true,
    .refuses_samples = true,
    .run = run_diff,
};
