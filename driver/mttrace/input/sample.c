#include "input/sample.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"

static double least_share = 1;

bool
program_has_window(const struct mt_program *program)
{
	for (size_t i = 0; i < program->process_count; i++)
		if (program->processes[i]->is_window)
			return true;
	return false;
}

/* Each process's share is weighted by how long it ran. */
double
program_sampled(const struct mt_program *program)
{
	double part = 0, whole = 0;

	for (size_t i = 0; i < program->process_count; i++) {
		const struct mt_process *process = program->processes[i];
		double time =
		    (double)(process->end_time - process->start_time + 1);

		part += process->sampled * time;
		whole += time;
	}
	return part < whole ? part / whole : 1;
}

void
sample_check_environment(const struct request *request)
{
	const char *value = getenv("MTCC_SAMPLE");

	if (request->refuses_samples != NULL && value != NULL &&
	    *value != '\0' && strcmp(value, "100%") != 0)
		fail(
		    "%s needs every event, and MTCC_SAMPLE=%s would record only "
		    "a sample; unset it",
		    request->refuses_samples, value);
}

void
sample_check(const struct request *request, const struct mt_program *program)
{
	least_share = MIN(least_share, program_sampled(program));
	for (size_t i = 0;
	    request->refuses_samples != NULL && i < program->process_count; i++)
		if (program->processes[i]->sampled < 1)
			fail(
			    "%s: the trace is sampled, and %s needs every event; "
			    "record again without MTCC_SAMPLE",
			    program->processes[i]->path,
			    request->refuses_samples);
}

double
sample_share(void)
{
	return least_share;
}

char *
sample_explain(const struct mt_program *program)
{
	double share = program_sampled(program);

	if (share == 1)
		return NULL;
	return g_strdup_printf(
	    "The trace is sampled: counts are of the %.2g%% of "
	    "the run that was recorded, and shares are estimates.",
	    share * 100);
}
