/* Cards for crashes, and for what `check` finds. */
#include "analysis/history/crash.h"
#include "output/event_detail.h"
#include "report/findings.h"

static void
add_crash(struct cards *cards, const struct mt_process *process,
    const struct crash *crash)
{
	struct card *card =
	    cards_add(cards, SEVERITY_ERROR, "Crash", "history --crash");
	const struct snapshot *at = crash == NULL ? NULL :
	    crash->culprit.process != NULL	  ? &crash->culprit :
						    &crash->signal;

	g_string_append(card->title, strsignal(process->signal));
	if (cards->session->program->process_count > 1)
		g_string_append_printf(
		    card->title, " of process %u", process->pid);
	if (at == NULL)
		return;
	g_string_append(card->title, " in ");
	text_function_at(card->title, snapshot_own_position(at));
	card_link(card, "died at", snapshot_own_position(at));
	text_snapshot(card->detail, at);
	g_string_append_c(card->detail, '\n');
	text_call_stack(card->detail, at);
}

void
find_crashes(struct cards *cards, const struct report_analyses *analyses)
{
	const struct mt_program *program = analyses->session->program;
	struct looker *looker = looker_new(analyses->session);
	size_t shown = 0;

	for (size_t i = 0; i < program->process_count; i++) {
		const struct mt_process *process = program->processes[i];
		struct crash crash;

		if (process->signal != 0 && shown++ < MAX_CARDS)
			add_crash(cards, process,
			    crash_find(looker, process, &crash) ? &crash :
								  NULL);
	}
	if (shown > MAX_CARDS)
		cards_omit(cards, "history --crash",
		    "Signals killed %zu more processes:", shown - MAX_CARDS);
}
