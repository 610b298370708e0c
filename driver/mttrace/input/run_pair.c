#include "input/run_pair.h"

#include "base/message.h"

void
run_pair_open(
    struct run_pair *pair, const struct request *request, const char *command)
{
	char **traces = request->traces;

	if (request_run_count(request) != 2)
		fail("%s needs two runs: 'mttrace %s A.mtt B.mtt', or "
		     "'mttrace %s A.mtt -- PROGRAM'",
		    command, command, command);
	pair->second = *request;
	pair->second.traces++;
	pair->sessions[0] = session_open_path(request, traces[0]);
	pair->sessions[1] = session_open(&pair->second);
	pair->names[0] = traces[0];
	pair->names[1] = request->program != NULL ? request->program[0] :
	    traces[1] != NULL			  ? traces[1] :
						    "the window";
}

void
run_pair_close(struct run_pair *pair)
{
	/* The newer run goes first, because its source is the one shown. */
	session_close(pair->sessions[1]);
	session_close(pair->sessions[0]);
}
