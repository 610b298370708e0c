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
#include "base/runtime.h"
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

/*
 * Asking clang for the target takes as long as a small link, so a native link
 * is recognised without asking.
 */
static const char *
target_triple(const struct options *options, const GPtrArray *job)
{
	const char *native = g_str_has_prefix(MTCC_HOST_TRIPLE, "aarch64") ?
	    "aarch64linux" :
	    "elf_x86_64";

	if ((job == NULL || g_strcmp0(words_value(job, "-m"), native) == 0) &&
	    words_find(options->expanded, LIST("-target", "--target=*")) == 0)
		return MTCC_HOST_TRIPLE;
	return ask_triple(options);
}

static GPtrArray *
archive_arguments(const char *triple, bool always, bool dynamic)
{
	GPtrArray *words = words_new(LIST("--push-state",
	    always ? "--whole-archive" : "--no-whole-archive",
	    runtime_path(triple, "libmtccrt.a"), "--pop-state"));

	if (dynamic)
		words_add(words,
		    LIST(g_strconcat("--dynamic-list=",
			installed_path("mtcc/exports.list"), NULL)));
	return words;
}

static GPtrArray *
shared_arguments(const char *triple, bool always)
{
	return words_new(LIST("--push-state", "-Bdynamic",
	    always ? "--no-as-needed" : "--as-needed",
	    runtime_path(triple, "libmtccrt.so"), "--pop-state"));
}

static void
add_runtime(const struct options *options, const char *triple, GPtrArray *job)
{
	bool is_static = linker_is_static(job);
	/*
	 * Even with no traced code of its own, an executable must load the
	 * runtime before libc, whose signal functions it wraps.
	 */
	bool always = !job_is_configure_test(job);

	if (is_static ||
	    (options->static_runtime && !linker_makes_library(job))) {
		linker_add_before_libc(job,
		    words_list(archive_arguments(triple, always, !is_static)));
		if (is_static && always &&
		    strcmp(linker_entry_point(job), "_start") == 0)
			words_add(job, LIST("-e", "__mtcc_static_start"));
	} else {
		linker_add_before_libc(
		    job, words_list(shared_arguments(triple, always)));
		linker_add_run_path(job, runtime_run_path(triple));
	}
}

/*
 * The bare runtime takes over the entry point, so it goes only into a program
 * that cannot be linked without it.
 */
static int
link_bare(const char *triple, GPtrArray *job)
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
		runtime_path(triple, "libmtccrt-bare.a")));
	return process_run(job, (struct process_setup){0});
}

int
link_traced(const struct options *options, GPtrArray *job)
{
	const char *triple;

	if (linker_is_partial(job))
		return process_run(job, (struct process_setup){0});
	triple = target_triple(options, job);
	if (!pass_supports(options, triple)) {
		if (!job_is_configure_test(job))
			warnx(
			    "warning: no runtime for target %s, so its code "
			    "is not traced; mtcc supports Linux with glibc on "
			    "x86-64 and AArch64; to cross-compile, run "
			    "share/setup cross and build mtcc again",
			    triple);
	} else if (linker_is_bare(job)) {
		return link_bare(triple, job);
	} else {
		if (!job_is_configure_test(job) &&
		    !hook_code_add(options, triple, job))
			exit(EXIT_FAILURE);
		add_runtime(options, triple, job);
	}
	return process_run(job, (struct process_setup){0});
}

void
link_print_libraries(const struct options *options)
{
	bool is_static = words_find(options->expanded,
			     LIST("-static", "--static", "-static-pie")) != 0;
	const char *triple = target_triple(options, NULL);
	GPtrArray *words;

	if (is_static || options->static_runtime) {
		words = archive_arguments(triple, true, !is_static);
	} else {
		words = shared_arguments(triple, true);
		words_add(words, LIST("-rpath", runtime_run_path(triple)));
	}
	/*
	 * The arguments are printed as one word, so that no build tool reorders
	 * or splits them.
	 */
	printf("-Wl,%s\n", g_strjoinv(",", (char **)words_list(words)));
}
