#include "debug/console/findings.h"

#include "base/text.h"
#include "output/findings.h"

static void
clear_finding(void *finding)
{
	g_free(((struct console_finding *)finding)->text);
}

static struct console_finding
describe(const struct finding *finding)
{
	struct console_finding described = {.process = finding->at.process};
	GString *text = g_string_new(problem_names[finding->problem]);

	if (finding->at.id != 0)
		mt_event_name(
		    finding->at.process, finding->at.id, described.event);
	text_place(g_string_append(text, " at "), finding->position);
	text_finding(g_string_append(text, ": "), finding);
	described.text = g_string_free(text, false);
	return described;
}

const GArray *
findings_of(struct console *console)
{
	struct session *session = console->debugger->session;

	if (console->findings != NULL)
		return console->findings;
	struct check *check = check_new(session, PROBLEMS_ALL);

	analysis_run(session, check_analysis(check));
	const GPtrArray *found = check_result(check)->findings;

	console->findings =
	    g_array_new(false, false, sizeof(struct console_finding));
	g_array_set_clear_func(console->findings, clear_finding);
	for (unsigned i = 0; i < found->len; i++) {
		struct console_finding described = describe(found->pdata[i]);

		g_array_append_val(console->findings, described);
	}
	check_free(check);
	return console->findings;
}
