/*
 * A compiler job that one_process.c declines becomes a line of stages, with the
 * pass between each two:
 *
 *	front (and optimiser) -> pass -> back
 *	front -> early pass -> optimiser -> pass -> back
 *
 * All start at once, and LLVM is loaded meanwhile, so that on a small file
 * their start-up times overlap. A later stage waits on its standard input.
 *
 * Only the first stage can put a message at its place in the source. So the
 * stages' messages are held back, and if a later one has any, the original job
 * is run again and the user gets what that says instead.
 */
#include <sys/socket.h>

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/process.h"
#include "base/words.h"
#include "command/job.h"
#include "compile/compile.h"
#include "compile/one_process.h"
#include "compile/stages.h"
#include "pass/load.h"

#define MAX_STAGES 3

/* Code built with this cannot reach the runtime's thread-local variable. */
#define EMULATED_TLS "-femulated-tls"

struct stage {
	pid_t process;	     /* 0 once it has ended. */
	int socket;	     /* Leads to its standard input. */
	enum pass_step step; /* What the pass does to that input. */
	int result;	     /* The IR that it writes. */
};

struct compilation {
	const struct options *options;
	GPtrArray *job;
	const char *spooled_input; /* Standard input, kept for a rerun. */
	int first_messages, later_messages;
	struct stage stages[MAX_STAGES];
	unsigned stage_count;
};

static bool
should_be_traced(const struct options *options, const GPtrArray *job)
{
	/* A ThinLTO back end gets IR that has been through the pass. */
	return job_code_action(job) != 0 && !job_is_configure_test(job) &&
	    !words_have(job, "-fthinlto-index=*") && pass_has_work(options) &&
	    pass_supports(options, words_value(job, "-triple"));
}

bool
compile_is_traced(const struct options *options, const GPtrArray *job)
{
	return !words_have(job, EMULATED_TLS) && should_be_traced(options, job);
}

void
compile_warn_if_untraceable(const struct options *options, const GPtrArray *job)
{
	if (words_have(job, EMULATED_TLS) && should_be_traced(options, job))
		warnx("warning: %s is not traced, because of " EMULATED_TLS,
		    job_input(job));
}

static const char *
input_path(const struct compilation *c)
{
	return c->spooled_input != NULL ? c->spooled_input : job_input(c->job);
}

/* Starts a job that reads the user's input. */
static pid_t
start_on_input(
    const struct compilation *c, GPtrArray *job, int output, int errors)
{
	struct process_setup setup = {.output = output, .errors = errors};
	pid_t process;

	if (c->spooled_input != NULL)
		setup.input = memfile_holding(file_read(c->spooled_input));
	process = process_start(job, setup);
	if (setup.input != 0)
		close(setup.input);
	return process;
}

/*
 * Clang trusts the IR that it is given, and crashes on some. The check has a
 * process of its own because LLVM's bitcode reader can crash too.
 */
static bool
input_is_valid(const struct compilation *c)
{
	const char *source = job_input(c->job);
	const struct pass *pass;
	pid_t checker;
	int status;

	if (!job_reads_ir(c->job) || !file_is_regular(input_path(c)))
		return true;
	pass = pass_load(c->options);
	if ((checker = process_fork()) == 0)
		_exit(!pass->accepts(source, input_path(c)));
	if ((status = process_wait(checker)) < 0)
		warnx("%s: damaged IR, or IR from an LLVM newer than %s",
		    source, MTCC_LLVM_VERSION);
	return status == 0;
}

/*
 * The stage inherits mtcc's end of its socket too, so that the socket stays
 * open if mtcc is killed. Otherwise the stage would read an empty module and
 * write an object for it.
 */
static void
start_later_stage(
    struct compilation *c, enum pass_step step, GPtrArray *job, int result)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == -1)
		err(EXIT_FAILURE, "cannot make a socket");
	c->stages[c->stage_count++] = (struct stage){
	    .process = process_start(job,
		(struct process_setup){
		    .input = ends[0], .errors = c->later_messages}),
	    .socket = ends[1],
	    .step = step,
	    .result = result,
	};
	close(ends[0]);
	fcntl(ends[1], F_SETFD, FD_CLOEXEC);
}

static void
start_stages(struct compilation *c, enum pass_step main_step)
{
	bool early = pass_has_early_work(c->options);
	int result = memfile_new();
	GPtrArray *front = stage_front(c->job, !early, memfile_path(result));

	if (pass_needs_variables(c->options))
		stage_keep_variables(front);
	c->stages[c->stage_count++] = (struct stage){
	    .process = start_on_input(c, front, 0, c->first_messages),
	    .result = result,
	};
	if (early) {
		result = memfile_new();
		start_later_stage(c, PASS_EARLY,
		    stage_optimiser(c->job, memfile_path(result)), result);
	}
	start_later_stage(c, main_step, stage_back(c->job), 0);
}

static int
finish_stage(struct stage *stage)
{
	int status = process_wait(stage->process);

	stage->process = 0;
	return status;
}

static int
run_stages(struct compilation *c)
{
	const struct pass *pass = pass_load(c->options);
	int status = finish_stage(&c->stages[0]);

	for (unsigned i = 1; i < c->stage_count && status == 0; i++) {
		struct stage *stage = &c->stages[i];

		if (!pass->run(stage->step, job_input(c->job),
			memfile_path(stage[-1].result), stage->socket))
			return EXIT_FAILURE;
		status = finish_stage(stage);
	}
	return status;
}

static void
release_stages(struct compilation *c)
{
	for (unsigned i = 0; i < c->stage_count; i++) {
		struct stage *stage = &c->stages[i];

		if (stage->process != 0)
			process_cancel(stage->process);
		if (stage->socket != 0)
			close(stage->socket);
		if (stage->result != 0)
			close(stage->result);
	}
}

/* A failed job keeps its real output path, which may be why it failed. */
static int
rerun_original(const struct compilation *c, bool failed)
{
	int unwanted_output = memfile_new();
	int status = process_wait(start_on_input(
	    c, failed ? c->job : stage_original(c->job), unwanted_output, 0));

	close(unwanted_output);
	return status;
}

/* Of a crash's report, only the line that names the function helps the user. */
static void
print_later_failure(const struct compilation *c)
{
	const char *messages = memfile_read(c->later_messages)->str;
	const char *activity = g_strrstr(messages, "Running pass ");

	if (activity != NULL)
		warnx("LLVM crashed: %.*s", (int)strcspn(activity, "\n"),
		    activity);
	else
		fputs(messages, stderr);
	warnx("%s: compiles only without tracing; exempt the code at "
	      "fault with --mt-rule='skip fn=NAME'",
	    job_input(c->job));
}

/*
 * Whether the optimiser warned. The line tables that the pass asks for change
 * the line that such a warning names, so the original job must give it.
 */
static bool
optimiser_warned(const struct compilation *c)
{
	g_autoptr(GString) messages = memfile_read(c->first_messages);

	return strstr(messages->str, "-Wpass-failed") != NULL;
}

static bool
needs_rerun(const struct compilation *c, bool later_stage_ran)
{
	if (!file_is_regular(input_path(c)))
		return false;
	return optimiser_warned(c) ||
	    (later_stage_ran &&
		(!memfile_is_empty(c->later_messages) ||
		    stage_writes_report(c->job)));
}

/* Prints the messages of a compilation, and returns its final status. */
static int
report(const struct compilation *c, int status)
{
	bool later_stage_ran = c->stages[1].process == 0;
	int original_status;

	if (!needs_rerun(c, later_stage_ran)) {
		memfile_print(c->first_messages);
		if (later_stage_ran)
			memfile_print(c->later_messages);
		return status;
	}
	if ((original_status = rerun_original(c, status != 0)) != 0)
		return original_status;
	if (status == 0)
		return 0;
	print_later_failure(c);
	return EXIT_FAILURE;
}

int
compile_traced(const struct options *options, GPtrArray *job, bool from_source)
{
	struct compilation c = {.options = options, .job = job};
	bool strip = from_source && !stage_wants_debug_info(job);
	int status;

	if (one_process_compile(options, job))
		return 0;
	if (strcmp(job_input(job), "-") == 0)
		c.spooled_input = memfile_path(memfile_holding(file_read("-")));
	if (!from_source && !input_is_valid(&c))
		return EXIT_FAILURE;
	c.first_messages = memfile_new();
	c.later_messages = memfile_new();
	start_stages(&c, strip ? PASS_MAIN_AND_STRIP : PASS_MAIN);
	status = report(&c, run_stages(&c));
	release_stages(&c);
	close(c.first_messages);
	close(c.later_messages);
	return status;
}
