#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/files.h"
#include "base/process.h"
#include "base/words.h"
#include "command/job.h"
#include "command/listing.h"
#include "compile/ccache.h"
#include "compile/compile.h"
#include "compile/shortcut.h"
#include "compile/stages.h"
#include "link/link.h"
#include "pass/load.h"
#include "run.h"

static void
add_preprocessor_flags(const struct options *options, GPtrArray *job)
{
	/* The macro goes first, so that the user's -U can undo it. */
	words_insert(job, 2, LIST(TRACING_MACRO));
	job_add(job, LIST("-idirafter", installed_path(HEADER_DIRECTORY)));
	for (unsigned i = 0; i < options->rule_files->len; i++)
		job_add(job,
		    LIST(g_strconcat("-fdepfile-entry=",
			word_at(options->rule_files, i), NULL)));
}

/* Whether one compiler job makes IR for another, as under -save-temps. */
static bool
feeds(const GPtrArray *producer, const GPtrArray *user)
{
	return job_is_compiler(producer) && job_is_compiler(user) &&
	    job_reads_ir(user) && strcmp(job_input(user), "-") != 0 &&
	    g_strcmp0(job_output(producer), job_input(user)) == 0;
}

static bool
feeds_later_job(const GPtrArray *jobs, unsigned index)
{
	for (unsigned i = index + 1; i < jobs->len; i++) {
		if (feeds(jobs->pdata[index], jobs->pdata[i]))
			return true;
	}
	return false;
}

static bool
starts_from_source(const GPtrArray *jobs, unsigned index)
{
	for (unsigned i = 0; i < index; i++) {
		if (feeds(jobs->pdata[i], jobs->pdata[index]))
			return starts_from_source(jobs, i);
	}
	return !job_reads_ir(jobs->pdata[index]);
}

static int
run_compiler(const struct options *options, GPtrArray *jobs, unsigned index)
{
	GPtrArray *job = words_copy(jobs->pdata[index]);
	bool from_source = starts_from_source(jobs, index);
	int status;

	add_preprocessor_flags(options, job);
	compile_warn_if_untraceable(options, job);
	if (compile_is_traced(options, job)) {
		if (!feeds_later_job(jobs, index))
			return compile_traced(options, job, from_source);
		if (from_source)
			stage_keep_positions(job);
	}
	if ((status = process_run(job, (struct process_setup){0})) == 0)
		ccache_declare_options(options, job);
	return status;
}

static int
run_job(const struct options *options, GPtrArray *jobs, unsigned index)
{
	GPtrArray *job = jobs->pdata[index];

	if (job_is_compiler(job))
		return run_compiler(options, jobs, index);
	if (job_is_linker(job))
		return link_traced(options, words_copy(job));
	return process_run(job, (struct process_setup){0});
}

static bool
wants_colour(const struct options *options)
{
	unsigned flag = words_find_last(options->expanded,
	    LIST("-f*color-diagnostics", "-f*diagnostics-color*"));
	const char *word = word_at(options->expanded, flag);
	const char *terminal = getenv("TERM");

	if (flag != 0 && !g_str_has_suffix(word, "=auto"))
		return !word_matches(word, LIST("-fno-*", "*=never"));
	return isatty(STDERR_FILENO) && getenv("NO_COLOR") == NULL &&
	    terminal != NULL && strcmp(terminal, "dumb") != 0;
}

/*
 * Prints an error in the words and colours of clang's driver, which would have
 * run the job.
 */
static void
print_clang_error(const struct options *options, const char *message)
{
	fprintf(stderr,
	    wants_colour(options) ?
		"%s: \033[0;1;31merror: \033[0m\033[1m%s\033[0m\n" :
		"%s: error: %s\n",
	    g_path_get_basename(word_at(options->clang, 0)), message);
}

static void
report_failure(const struct options *options, const GPtrArray *job, int status)
{
	const char *tool = job_is_linker(job) ? "linker" :
	    job_is_compiler(job)	      ? "clang frontend" :
						"assembler";
	const char *how = g_strdup_printf("with exit code %d", status);

	if (status < 0) {
		print_clang_error(options,
		    g_strconcat("unable to execute command: ",
			strsignal(-status), NULL));
		how = "due to signal";
	}
	if (status != EXIT_FAILURE || !job_is_clang(job))
		print_clang_error(options,
		    g_strdup_printf(
			"%s command failed %s (use -v to see invocation)", tool,
			how));
}

static bool
needs_any(const GPtrArray *job, GHashTable *files)
{
	for (unsigned i = 1; i < job->len; i++) {
		if (g_hash_table_contains(files, word_at(job, i)) &&
		    strcmp(word_at(job, i - 1), "-o") != 0)
			return true;
	}
	return false;
}

/* A failure stops only the jobs that need its output. */
static int
run_jobs(const struct options *options, const struct listing *listing)
{
	GHashTable *missing = g_hash_table_new(g_str_hash, g_str_equal);
	int first_failure = 0;

	for (unsigned i = 0; i < listing->jobs->len; i++) {
		const GPtrArray *job = listing->jobs->pdata[i];
		const char *output = job_output(job);
		int status;

		if (!needs_any(job, missing)) {
			if (listing->verbose)
				listing_print_job(job);
			cleanup_set_output(output);
			status = run_job(options, listing->jobs, i);
			cleanup_set_output(NULL);
			if (status == 0)
				continue;
			report_failure(options, job, status);
			file_remove_output(output);
			if (first_failure == 0)
				first_failure = status;
		}
		if (output != NULL && strcmp(output, "-") != 0)
			g_hash_table_add(missing, (char *)output);
	}
	return first_failure;
}

/* Whether clang can handle the command alone, because it runs no jobs. */
static bool
runs_no_jobs(const struct options *options)
{
	return job_is_clang(options->expanded) ||
	    words_find(options->expanded, LIST("-###", "-fdriver-only")) != 0;
}

/* Prints nothing for a link or a configure test, which no rule can match. */
static void
explain_rules(const struct options *options, const GPtrArray *jobs)
{
	for (unsigned i = 0; i < jobs->len; i++) {
		const GPtrArray *job = jobs->pdata[i];

		if (job_is_compiler(job) && compile_is_traced(options, job)) {
			fputs(pass_load(options)->explain(), stderr);
			return;
		}
	}
}

static int
run_listed_jobs(const struct options *options)
{
	struct listing listing;
	int status;

	listing_start(&listing, options);
	/*
	 * Loading the pass checks these options, and a mistake in them must
	 * stop every job.
	 */
	if (options_affect_pass(options))
		pass_load(options);
	status = listing_finish(&listing);
	if (status == 0)
		status = run_jobs(options, &listing);
	if (status == 0 && options->explain)
		explain_rules(options, listing.jobs);
	return status;
}

int
run_command(const struct options *options)
{
	if (shortcut_compile(options, wants_colour(options)))
		return 0;
	int status = runs_no_jobs(options) ?
	    process_run(options->clang, (struct process_setup){0}) :
	    run_listed_jobs(options);

	return status < 0 ? EXIT_FAILURE : status;
}
