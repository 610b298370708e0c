/* mttrace report: the main answers about a trace, on one HTML page. */
#include <unistd.h>

#include "base/message.h"
#include "base/output_file.h"
#include "cli/cache_options.h"
#include "cli/command.h"
#include "report/findings.h"
#include "report/page.h"
#include "report/page_data.h"

#define DEFAULT_PATH "mttrace-report.html"
#define HOTTEST_ROWS 10

static const char *thorough, *geometries[CACHE_LEVELS];

static const struct command_option options[] = {
    {"thorough", NULL,
	"look for findings in all of a long run, not only in a part",
	&thorough},
    CACHE_OPTIONS(geometries), {0}};

static int
run_report(const struct request *request)
{
	bool needs_file = request->output == NULL && isatty(STDOUT_FILENO);
	g_autoptr(GString) data = g_string_new(NULL);
	struct session *session;
	struct report_analyses *analyses;
	struct cache_geometry geometry[CACHE_LEVELS];
	struct cards *cards;

	argument_caches(geometries, geometry);
	if (needs_file)
		output_redirect(DEFAULT_PATH);
	session = session_open(request);
	analyses = report_analyses_run(session, geometry, thorough != NULL);
	cards = findings_run(analyses);
	report_data(data, analyses, cards);
	cards_free(cards);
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
    .summary = "One HTML page of findings, charts and annotated source.",
    .options = options,
    .top = HOTTEST_ROWS,
    .run = run_report,
};
