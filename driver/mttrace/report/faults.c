/* Cards for crashes, and for what `check` finds. */
#include "analysis/history/inquiry.h"
#include "output/event_detail.h"
#include "output/findings.h"
#include "report/findings.h"

static void
link_event(struct card *card, const char *label, const struct snapshot *at)
{
	if (at->process != NULL)
		card_link(card, label, snapshot_own_position(at));
}

/* Guesses are left to `history`, which has room to explain them. */
static void
link_causes(struct card *card, const struct story *story)
{
	for (unsigned i = 0; i < story->chapters->len; i++) {
		const struct chapter *chapter = story->chapters->pdata[i];
		const struct outcome *outcome = &chapter->watch.outcome;

		if (chapter->is_guess || chapter->is_moot ||
		    (chapter->topic != TOPIC_POINTER &&
			chapter->topic != TOPIC_INDEX))
			continue;
		link_event(card,
		    chapter->topic == TOPIC_INDEX ? "its index was read at" :
						    "its pointer was read at",
		    &chapter->watch.end);
		if (outcome->write.ordinal >
		    MAX(MAX(outcome->untraced.ordinal, outcome->gap.ordinal),
			outcome->allocation.ordinal))
			link_event(
			    card, "and last written at", &outcome->write);
	}
	if (story->error != NULL) {
		card_link(
		    card, "the likely cause is at", story->error->position);
		text_finding_report(
		    g_string_append_c(card->detail, '\n'), story->error);
	}
}

static struct card *
add_death(struct cards *cards, const struct mt_process *process)
{
	struct card *card =
	    cards_add(cards, SEVERITY_ERROR, "Crash", "history --crash");

	g_string_append(card->title, strsignal(process->signal));
	if (cards->session->program->process_count > 1)
		g_string_append_printf(
		    card->title, " of process %u", process->pid);
	return card;
}

static void
add_crash(struct cards *cards, const struct story *story)
{
	const struct crash *crash = &story->crash;
	struct card *card = add_death(cards, crash->signal.process);
	const struct snapshot *at =
	    crash->culprit.process != NULL ? &crash->culprit : &crash->signal;

	g_string_append(card->title, " in ");
	text_function_at(card->title, snapshot_own_position(at));
	if (crash->overflowed_stack)
		g_string_append(card->title, ", where the stack overflowed");
	link_event(card, "died at", at);
	text_snapshot(card->detail, at);
	text_call_stack(g_string_append_c(card->detail, '\n'), at);
	link_causes(card, story);
}

void
find_crashes(struct cards *cards, const struct report_analyses *analyses)
{
	const struct mt_program *program = analyses->session->program;
	struct inquiry *inquiry = inquiry_new(analyses->session, 1);
	size_t count = 0;

	for (size_t i = 0; i < program->process_count; i++) {
		const struct mt_process *process = program->processes[i];

		if (process->signal != 0 && count++ < MAX_CARDS &&
		    !inquiry_add_crash(inquiry, process))
			add_death(cards, process);
	}
	inquiry_run(inquiry);
	for (unsigned i = 0; i < inquiry->stories->len; i++)
		add_crash(cards, inquiry->stories->pdata[i]);
	if (count > MAX_CARDS)
		cards_omit(cards, "stats",
		    "Signals killed %zu more processes. To list them, run",
		    count - MAX_CARDS);
	inquiry_free(inquiry);
}

static void
add_error(struct cards *cards, const struct finding *finding)
{
	static const char *const topics[PROBLEM_COUNT] = {
	    [PROBLEM_DEADLOCK] = "Deadlock",
	    [PROBLEM_OVERRUN] = "Overrun",
	    [PROBLEM_USE_AFTER_FREE] = "Use after free",
	    [PROBLEM_BAD_FREE] = "Bad free",
	    [PROBLEM_RACE] = "Race",
	    [PROBLEM_UNINITIALISED] = "Uninitialised",
	    [PROBLEM_LOCK_ORDER] = "Lock order",
	    [PROBLEM_LEAK] = "Leak"};
	struct card *card =
	    cards_add(cards, SEVERITY_ERROR, topics[finding->problem], "check");
	g_autoptr(GString) label = g_string_new(NULL);

	text_finding(card->title, finding);
	text_finding_report(card->detail, finding);
	card_link(card,
	    finding->problem == PROBLEM_LEAK ? "allocated at" : "at",
	    finding->position);
	for (unsigned i = 0; i < MIN(finding->related->len, MAX_LINKS); i++) {
		const struct related *related =
		    &g_array_index(finding->related, struct related, i);

		text_related(g_string_truncate(label, 0), related);
		link_event(
		    card, g_string_append(label, " at")->str, &related->at);
	}
}

void
find_errors(struct cards *cards, const struct report_analyses *analyses)
{
	/* Threads that wait at the end of a part may well go on. */
	unsigned problems = cards->share == 1 ?
	    PROBLEMS_ALL :
	    PROBLEMS_ALL & ~PROBLEM_BIT(PROBLEM_DEADLOCK);
	struct check *check = check_new(analyses->session, problems);
	const struct check_result *result;

	analysis_run(analyses->session, check_analysis(check));
	result = check_result(check);
	for (unsigned i = 0; i < MIN(result->findings->len, MAX_CARDS); i++)
		add_error(cards, result->findings->pdata[i]);
	if (result->findings->len > MAX_CARDS)
		cards_omit(cards, "check",
		    "%u more errors were found. To list them, run",
		    result->findings->len - MAX_CARDS);
	else if (cards->share == 1 && !findings_are_whole(result, problems))
		cards_omit(cards, "check",
		    "This trace cannot support every check for errors. To see why, run");
	check_free(check);
}
