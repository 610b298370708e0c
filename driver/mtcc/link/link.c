/*
 * A process must have one runtime, however its parts hide their symbols. So a
 * dynamic link takes the shared one, and only an executable takes the archive.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/process.h"
#include "base/words.h"
#include "command/job.h"
#include "link/hook_code.h"
#include "link/link.h"
#include "link/linker.h"
#include "pass/load.h"

static const char *
ask_triple(const struct options *options)
{
	GPtrArray *command = words_copy(options->clang);
	int answer = memfile_new();

	words_insert(command, 1, LIST("-print-effective-triple"));
	process_run(command,
	    (struct process_setup){.output = answer, .errors = memfile_new()});
	return g_strchomp(memfile_read(answer)->str);
}

/* Returns the target if mtcc has no runtime for it, and otherwise NULL. */
static const char *
unsupported_target(const struct options *options, const GPtrArray *job)
{
	const char *triple;

	if (g_strcmp0(words_value(job, "-m"), "elf_x86_64") == 0 &&
	    words_find(options->expanded, LIST("-target", "--target=*")) == 0)
		return NULL;
	triple = ask_triple(options);
	return pass_load(options)->supports(triple) ? NULL : triple;
}

static GPtrArray *
archive_arguments(bool always, bool dynamic)
{
	GPtrArray *words = words_new(LIST("--push-state",
	    always ? "--whole-archive" : "--no-whole-archive",
	    installed_path("libmtccrt.a"), "--pop-state"));

	if (dynamic)
		words_add(words,
		    LIST(g_strconcat("--dynamic-list=",
			installed_path("mtcc/exports.list"), NULL)));
	return words;
}

static GPtrArray *
shared_arguments(bool always)
{
	return words_new(LIST("--push-state", "-Bdynamic",
	    always ? "--no-as-needed" : "--as-needed",
	    installed_path("libmtccrt.so"), "--pop-state"));
}

static void
add_runtime(const struct options *options, GPtrArray *job)
{
	bool is_static = linker_is_static(job);
	/*
	 * Even with no traced code of its own, an executable must load the
	 * runtime before libc, whose signal functions it wraps.
	 */
	bool always = !job_is_configure_test(job);

	if (is_static ||
	    (options->static_runtime && !linker_makes_library(job))) {
		linker_add_before_libc(
		    job, words_list(archive_arguments(always, !is_static)));
		if (is_static && always &&
		    strcmp(linker_entry_point(job), "_start") == 0)
			words_add(job, LIST("-e", "__mtcc_static_start"));
	} else {
		linker_add_before_libc(
		    job, words_list(shared_arguments(always)));
		linker_add_run_path(job, installed_path(RUN_PATH));
	}
}

/*
 * The bare runtime takes over the entry point, so it goes only into a program
 * that cannot be linked without it.
 */
static int
link_bare(GPtrArray *job)
{
	const char *entry = linker_entry_point(job);
	int errors = memfile_new();
	int status = process_run(job, (struct process_setup){.errors = errors});

	if (status == 0 || strstr(memfile_read(errors)->str, "mtcc_") == NULL) {
		memfile_print(errors);
		return status;
	}
	words_add(job,
	    LIST(g_strconcat("--defsym=__mtcc_bare_entry=", entry, NULL), "-u",
		entry, "-e", "__mtcc_bare_start",
		installed_path("libmtccrt-bare.a")));
	return process_run(job, (struct process_setup){0});
}

int
link_traced(const struct options *options, GPtrArray *job)
{
	const char *target;

	if (linker_is_partial(job))
		return process_run(job, (struct process_setup){0});
	if ((target = unsupported_target(options, job)) != NULL) {
		if (!job_is_configure_test(job))
			warnx("warning: no runtime for target %s, so its code "
			      "is not traced; mtcc supports x86-64 Linux with "
			      "glibc",
			    target);
	} else if (linker_is_bare(job)) {
		return link_bare(job);
	} else {
		if (!job_is_configure_test(job) && !hook_code_add(options, job))
			exit(EXIT_FAILURE);
		add_runtime(options, job);
	}
	return process_run(job, (struct process_setup){0});
}

void
link_print_libraries(const struct options *options)
{
	bool is_static = words_find(options->expanded,
			     LIST("-static", "--static", "-static-pie")) != 0;
	GPtrArray *words;

	if (is_static || options->static_runtime) {
		words = archive_arguments(true, !is_static);
	} else {
		words = shared_arguments(true);
		words_add(words, LIST("-rpath", installed_path(RUN_PATH)));
	}
	/* As one word, which no build tool will reorder or split. */
	printf("-Wl,%s\n", g_strjoinv(",", (char **)words_list(words)));
}
