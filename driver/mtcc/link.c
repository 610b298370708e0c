/*
 * A process must have one runtime, however its parts hide their symbols. So a
 * dynamic link takes the shared one, and only an executable takes the archive.
 */
#include "link.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "files.h"
#include "job.h"
#include "pass/load.h"
#include "process.h"
#include "words.h"

static const char *const libc_names[] = {"-lc", "--library=c", "-l:libc.*",
    "libc.a", "*/libc.a", "*/libc.so", "*/libc.so.*", NULL};

static bool
is_partial(const GPtrArray *job)
{
	return words_find(job, LIST("-r", "-i", "-Ur", "-*relocatable")) != 0;
}

static bool
is_library(const GPtrArray *job)
{
	return words_find(job, LIST("-shared", "--shared", "-Bshareable")) != 0;
}

static bool
is_static(const GPtrArray *job)
{
	return !words_have(job, "-dynamic-linker") ||
	    words_find(job, LIST("--no-dynamic-linker")) != 0;
}

/* An executable with no C library, and no shared one that might bring it. */
static bool
is_bare(const GPtrArray *job)
{
	GPtrArray *inputs = words_copy((GPtrArray *)job);

	words_drop_with_values(
	    inputs, LIST("-dynamic-linker", "-plugin", "-o"));
	return !is_library(job) && words_find(inputs, libc_names) == 0 &&
	    words_find(inputs, LIST("*.so", "*.so.*")) == 0;
}

static const char *
ask_triple(const struct options *options)
{
	GPtrArray *command = words_copy(options->clang);
	int answer = memfile_new();

	words_insert(command, 1, LIST("-print-effective-triple"));
	process_run(command,
	    (struct surroundings){.output = answer, .errors = memfile_new()});
	return g_strchomp(memfile_read(answer)->str);
}

/* The target, if it has no runtime. Most links need not ask clang for it. */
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
archive_arguments(bool dynamic)
{
	GPtrArray *words = words_new(LIST("--push-state", "--whole-archive",
	    installed_path("libmtccrt.a"), "--pop-state"));

	if (dynamic)
		words_add(words,
		    LIST(g_strconcat("--dynamic-list=",
			installed_path("mtcc/exports.list"), NULL)));
	return words;
}

/*
 * An executable takes the runtime even if none of its own code is traced: only
 * then does the runtime come before libc, whose signal functions it wraps.
 */
static GPtrArray *
shared_arguments(bool always)
{
	return words_new(LIST("--push-state", "-Bdynamic",
	    always ? "--no-as-needed" : "--as-needed",
	    installed_path("libmtccrt.so"), "--pop-state"));
}

static const char *
run_path_argument(const char *path)
{
	return g_strconcat("-rpath=", path, NULL);
}

/* It goes last, so that it changes the search for none of the user's files. */
static void
add_run_path(GPtrArray *job)
{
	const char *implied = getenv("LD_RUN_PATH");

	/* The linker reads that variable only while no -rpath is given. */
	if (implied != NULL && *implied != '\0' &&
	    words_find(job, LIST("-*rpath", "-*rpath=*", "-R*")) == 0)
		words_add(job, LIST(run_path_argument(implied)));
	words_add(job, LIST(run_path_argument(installed_path("."))));
}

static void
insert_before_libc(GPtrArray *job, GPtrArray *words)
{
	unsigned libc = words_find(job, libc_names);

	words_insert(job, libc != 0 ? libc : job->len, words_list(words));
}

static void
add_runtime(const struct options *options, GPtrArray *job)
{
	if (!is_library(job) && (is_static(job) || options->static_runtime)) {
		insert_before_libc(job, archive_arguments(!is_static(job)));
	} else {
		insert_before_libc(job, shared_arguments(!job_is_probe(job)));
		add_run_path(job);
	}
}

static const char *
script_entry(const char *path)
{
	g_autoptr(GRegex) command = g_regex_new(
	    "\\bENTRY\\s*\\(\\s*\"?([^\\s\")]+)", G_REGEX_RAW, 0, NULL);
	GMatchInfo *match;

	if (file_is_regular(path) &&
	    g_regex_match(command, file_read(path)->str, 0, &match))
		return g_match_info_fetch(match, 1);
	return NULL;
}

/* The value of a linker's option, in any of its spellings. */
static const char *
linker_value(const GPtrArray *job, const char *letter, const char *name)
{
	g_autofree char *joined = g_strconcat(name, "=*", NULL);
	unsigned at = words_find_last(job, LIST(letter, name, joined));
	const char *equals = strchr(word_at(job, at), '=');

	if (at == 0)
		return NULL;
	if (equals != NULL)
		return equals + 1;
	return at + 1 < job->len ? word_at(job, at + 1) : NULL;
}

static const char *
entry_point(const GPtrArray *job)
{
	const char *entry = linker_value(job, "-e", "-*entry");
	unsigned joined = words_find_last(job, LIST("-e_*"));

	if (entry == NULL && joined != 0)
		entry = word_at(job, joined) + strlen("-e");
	if (entry == NULL)
		entry = script_entry(linker_value(job, "-T", "--script"));
	if (entry == NULL && (joined = words_find_last(job, LIST("-T?*"))) != 0)
		entry = script_entry(word_at(job, joined) + strlen("-T"));
	return entry != NULL ? entry : "_start";
}

/*
 * The bare runtime takes over the entry point, so it goes only into a program
 * that cannot be linked without it.
 */
static int
link_bare(GPtrArray *job)
{
	int errors = memfile_new();
	int status = process_run(job, (struct surroundings){.errors = errors});

	if (status == 0 || strstr(memfile_read(errors)->str, "mtcc_") == NULL) {
		memfile_print(errors);
		return status;
	}
	words_add(job,
	    LIST(g_strconcat(
		     "--defsym=__mtcc_bare_entry=", entry_point(job), NULL),
		"-u", entry_point(job), "-e", "__mtcc_bare_start",
		installed_path("libmtccrt-bare.a")));
	return process_run(job, (struct surroundings){0});
}

int
link_traced(const struct options *options, GPtrArray *job)
{
	const char *target;

	if (is_partial(job))
		return process_run(job, (struct surroundings){0});
	if ((target = unsupported_target(options, job)) != NULL) {
		if (!job_is_probe(job))
			warnx("warning: no runtime for target %s, so its code "
			      "is not traced; mtcc supports x86-64 Linux with "
			      "glibc",
			    target);
	} else if (is_bare(job)) {
		return link_bare(job);
	} else {
		add_runtime(options, job);
	}
	return process_run(job, (struct surroundings){0});
}

void
link_print_libraries(const struct options *options)
{
	bool is_static = words_find(options->expanded,
			     LIST("-static", "--static", "-static-pie")) != 0;
	GPtrArray *words;

	if (is_static || options->static_runtime) {
		words = archive_arguments(!is_static);
	} else {
		words = shared_arguments(true);
		words_add(words, LIST(run_path_argument(installed_path("."))));
	}
	/* As one word, which no build tool will reorder or split. */
	printf("-Wl,%s\n", g_strjoinv(",", (char **)words_list(words)));
}
