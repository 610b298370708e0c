/*
 * With -fdriver-only clang does all but run its jobs, and CC_PRINT_OPTIONS has
 * it log them to a file. Unlike -###, that keeps the list apart from warnings.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/files.h"
#include "base/process.h"
#include "base/words.h"
#include "command/listing.h"

static char **
ask_for_log(char **environment, int log)
{
	return g_environ_setenv(
	    g_environ_setenv(environment, "CC_PRINT_OPTIONS", "1", true),
	    "CC_PRINT_OPTIONS_FILE", memfile_path(log), true);
}

static char **
logging_environment(int log)
{
	char **environment = ask_for_log(g_get_environ(), log);
	const char *directory = cleanup_directory();

	/*
	 * Clang deletes its temporary files when it exits, so they are named in
	 * a directory that mtcc cleans up.
	 */
	if (directory != NULL)
		environment =
		    g_environ_setenv(environment, "TMPDIR", directory, true);
	return environment;
}

void
listing_start(struct listing *listing, const struct options *options)
{
	*listing = (struct listing){.log = memfile_new()};
	GPtrArray *command = database_redirect(&listing->database, options);

	if (words_find(options->expanded, LIST("-v", "--verbose")) != 0)
		listing->errors = memfile_new();
	words_insert(command, 1, LIST(DRY_RUN));
	listing->clang = process_start(command,
	    (struct process_setup){.errors = listing->errors,
		.environment = logging_environment(listing->log)});
}

/* Reads the words of one job, each a space and then a quoted string. */
static GPtrArray *
parse_job(const char **text)
{
	GPtrArray *job = g_ptr_array_new();
	const char *c = *text;

	while (g_str_has_prefix(c, " \"")) {
		GString *word = g_string_new(NULL);

		for (c += 2; *c != '"' && *c != '\0'; c++) {
			c += c[0] == '\\' && c[1] != '\0';
			g_string_append_c(word, *c);
		}
		c += *c == '"';
		g_ptr_array_add(job, g_string_free(word, false));
	}
	*text = c;
	return job;
}

/* Returns the jobs in a log, and leaves in `shown` what -v prints of them. */
static GPtrArray *
parse_log(const char *text, GString *shown)
{
	GPtrArray *jobs = g_ptr_array_new();

	while (*text != '\0') {
		const char *start = text;
		GPtrArray *job = parse_job(&text);

		if (job->len > 0)
			g_ptr_array_add(jobs, job);
		text = strchrnul(text, '\n');
		text += *text == '\n';
		if (!g_str_has_prefix(start, "[Logging"))
			g_string_append_len(shown, start, text - start);
	}
	return jobs;
}

/* Under -v a dry run shows all its jobs at once, and in the wrong form. */
static bool
print_errors_without_jobs(int errors, const GString *shown)
{
	GString *text = memfile_read(errors);
	bool verbose =
	    shown->len > 0 && g_string_replace(text, shown->str, "", 1) > 0;

	fputs(text->str, stderr);
	return verbose;
}

static void
hide_dry_run_in_job(const struct listing *listing, GPtrArray *job)
{
	for (unsigned i = 1; i + 1 < job->len; i++) {
		if (word_matches(word_at(job, i),
			LIST("-dwarf-debug-flags", "-record-command-line"))) {
			GString *line = g_string_new(word_at(job, i + 1));

			g_string_replace(line, " " DRY_RUN, "", 1);
			database_restore_path(&listing->database, line);
			job->pdata[i + 1] = line->str;
		}
	}
}

/*
 * mtcc uses CC_PRINT_OPTIONS itself, so if the user set it too, this writes the
 * log where the user asked.
 */
static void
pass_on_log(GString *log)
{
	const char *path = getenv("CC_PRINT_OPTIONS_FILE");

	if (getenv("CC_PRINT_OPTIONS") == NULL || log->len == 0)
		return;
	g_string_replace(log, " " DRY_RUN, "", 0);
	if (path != NULL && *path != '\0')
		file_append(path, log->str);
	else
		fputs(log->str, stderr);
}

int
listing_finish(struct listing *listing)
{
	int status = process_wait(listing->clang);
	GString *shown = g_string_new(NULL), *log = memfile_read(listing->log);

	listing->jobs = parse_log(log->str, shown);
	close(listing->log);
	if (listing->errors != 0) {
		listing->verbose =
		    print_errors_without_jobs(listing->errors, shown);
		close(listing->errors);
	}
	for (unsigned i = 0; i < listing->jobs->len; i++)
		hide_dry_run_in_job(listing, listing->jobs->pdata[i]);
	database_finish(&listing->database);
	pass_on_log(log);
	return status;
}

GPtrArray *
listing_run(GPtrArray *command, struct process_setup setup)
{
	g_autoptr(GString) shown = g_string_new(NULL);
	int log = memfile_new();

	setup.environment = ask_for_log(setup.environment, log);
	GPtrArray *jobs = parse_log(
	    process_run(command, setup) == 0 ? memfile_read(log)->str : "",
	    shown);

	close(log);
	return jobs;
}

void
listing_print_job(const GPtrArray *job)
{
	g_autoptr(GString) line = g_string_new(NULL);

	for (unsigned i = 0; i < job->len; i++) {
		const char *word = word_at(job, i);
		const char *quote =
		    i == 0 || strpbrk(word, " \"\\$") != NULL ? "\"" : "";

		g_string_append_printf(line, " %s", quote);
		for (; *word != '\0'; word++) {
			if (strchr("\"\\$", *word) != NULL)
				g_string_append_c(line, '\\');
			g_string_append_c(line, *word);
		}
		g_string_append(line, quote);
	}
	fprintf(stderr, "%s\n", line->str);
}
