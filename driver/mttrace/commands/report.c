/* mttrace report: the main answers about a trace, on one HTML page. */
#include <unistd.h>

#include "base/message.h"
#include "base/output_file.h"
#include "cli/command.h"
#include "report/analyses.h"
#include "report/page.h"
#include "report/page_data.h"

#define DEFAULT_PATH "mttrace-report.html"
#define HOTTEST_ROWS 10

static int
run_report(const struct request *request)
{
	bool needs_file = request->output == NULL && isatty(STDOUT_FILENO);
	g_autoptr(GString) data = g_string_new(NULL);
	struct session *session;
	struct report_analyses *analyses;

	if (needs_file)
		output_redirect(DEFAULT_PATH);
	session = session_open(request);
	analyses = report_analyses_run(session);
	report_data(data, analyses);
	page_print(data);
	if (events_in(&analyses->totals->events) == 0)
		session_explain_empty(session, "events", 0);
	report_analyses_free(analyses);
	session_close(session);
	if (needs_file) {
		output_finish();
		notice("wrote " DEFAULT_PATH);
	}
	return 0;
}

const struct command report_command = {
    .name = "report",
    .summary = "One HTML page: heat map, cache misses, flame graph, source.",
    .top = HOTTEST_ROWS,
    .run = run_report,
};
