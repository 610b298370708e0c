/*
 * With -fdriver-only clang does all but run its jobs, and CC_PRINT_OPTIONS has
 * it log them to a file. Unlike -###, that keeps the list apart from warnings.
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/files.h"
#include "base/process.h"
#include "base/words.h"
#include "command/listing.h"

#define DRY_RUN "-fdriver-only"

static char **
logging_environment(int log)
{
	char **environment = g_get_environ();
	const char *directory = cleanup_directory();

	environment =
	    g_environ_setenv(environment, "CC_PRINT_OPTIONS", "1", true);
	environment = g_environ_setenv(
	    environment, "CC_PRINT_OPTIONS_FILE", memfile_path(log), true);
	/*
	 * Clang deletes the temporary files it names, so keep the names
	 * private.
	 */
	if (directory != NULL)
		environment =
		    g_environ_setenv(environment, "TMPDIR", directory, true);
	return environment;
}

void
listing_start(struct listing *listing, const struct options *options)
{
	GPtrArray *command = words_copy(options->clang);

	*listing = (struct listing){.log = memfile_new()};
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
hide_dry_run_in_job(GPtrArray *job)
{
	for (unsigned i = 1; i + 1 < job->len; i++) {
		if (word_matches(word_at(job, i),
			LIST("-dwarf-debug-flags", "-record-command-line"))) {
			GString *line = g_string_new(word_at(job, i + 1));

			g_string_replace(line, " " DRY_RUN, "", 1);
			job->pdata[i + 1] = line->str;
		}
	}
}

static void
hide_dry_run_in_database(const GPtrArray *arguments)
{
	unsigned at = words_find_last(arguments, LIST("-MJ*"));
	const char *path = word_at(arguments, at) + strlen("-MJ");

	if (at == 0)
		return;
	if (*path == '\0')
		path = words_value(arguments, "-MJ");
	if (file_is_regular(path))
		file_replace_text(path, ", \"" DRY_RUN "\"", "");
}

int
listing_finish(struct listing *listing, const struct options *options)
{
	int status = process_wait(listing->clang);
	GString *shown = g_string_new(NULL);

	listing->jobs = parse_log(memfile_read(listing->log)->str, shown);
	close(listing->log);
	if (listing->errors != 0) {
		listing->verbose =
		    print_errors_without_jobs(listing->errors, shown);
		close(listing->errors);
	}
	for (unsigned i = 0; i < listing->jobs->len; i++)
		hide_dry_run_in_job(listing->jobs->pdata[i]);
	hide_dry_run_in_database(options->expanded);
	return status;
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
