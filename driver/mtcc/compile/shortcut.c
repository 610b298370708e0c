#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/files.h"
#include "base/words.h"
#include "command/job.h"
#include "command/listing.h"
#include "compile/compile.h"
#include "compile/one_process.h"
#include "compile/shortcut.h"

/*
 * A guess is made only if a command has no options but these. A missing one
 * costs time, and nothing else.
 */
static const char *const plain_options[] = {"-c", "-D*", "-U*", "-I*", "-O*",
    "-W*", "-w", "-std=*", "-ansi", "-pedantic*", "-pipe", "-pthread", "-MD",
    "-MMD", "-MP", "-m64", "-march=*", "-mtune=*", "-msse*", "-mavx*",
    "-m*omit-leaf-frame-pointer", "-f*[pP][iI][cCeE]", "-f*omit-frame-pointer",
    "-f*strict-*", "-f*exceptions", "-f*rtti", "-fvisibility*",
    "-f*function-sections", "-f*data-sections", "-f*stack-protector*",
    "-f*stack-clash-protection", "-fcf-protection*", "-f*common", "-f*wrapv",
    "-f*builtin*", "-f*unwind-tables", "-f*-prefix-map=*", "-f*signed-char",
    "-f*plt", "-f*semantic-interposition", "-f*fast-math", "-f*math-errno",
    "-ffp-contract=*", "-f*unroll-loops", "-f*color-diagnostics",
    "-fdiagnostics-color*", NULL};

static const char *const options_with_value[] = {"-o", "-D", "-U", "-I",
    "-isystem", "-iquote", "-include", "-MF", "-MT", "-MQ", NULL};

static const char *const full_debug_info[] = {"-g", "-g2", "-g3", "-ggdb",
    "-ggdb2", "-ggdb3", "-gdwarf-4", "-gdwarf-5", NULL};

/* These look like plain options, but are not. */
static const char *const exceptions[] = {
    "-W?,*", "-Wframe-larger-than*", "-ObjC*", NULL};

/* Returns the only source file, or NULL if the command is not a plain one. */
static const char *
find_source(const GPtrArray *command)
{
	const char *source = NULL;

	for (unsigned i = 1; i < command->len; i++) {
		const char *word = word_at(command, i);

		if (word_matches(word, options_with_value)) {
			if (++i == command->len)
				return NULL;
		} else if (source == NULL && *word != '-' && *word != '@' &&
		    word_matches(word, LIST("*.c", "*.cc", "*.cpp", "*.cxx"))) {
			source = word;
		} else if (word_matches(word, exceptions) ||
		    !(word_matches(word, plain_options) ||
			word_matches(word, full_debug_info))) {
			return NULL;
		}
	}
	return words_have(command, "-c") ? source : NULL;
}

/* Returns as much of the command's job as mtcc looks at. */
static GPtrArray *
guess_job(const GPtrArray *command, const char *source)
{
	const char *output = words_value(command, "-o");
	const char *dependencies = words_value(command, "-MF");
	bool is_c = g_str_has_suffix(source, ".c") &&
	    !g_str_has_suffix(word_at(command, 0), "++");
	char *stem = g_path_get_basename(source);

	*strrchr(stem, '.') = '\0';
	GPtrArray *job = words_new(LIST(word_at(command, 0), "-cc1", "-triple",
	    MTCC_HOST_TRIPLE, "-emit-obj", "-o",
	    output != NULL ? output : g_strconcat(stem, ".o", NULL), "-x",
	    is_c ? "c" : "c++", source));

	if (words_find(command, full_debug_info) != 0)
		job_add(job, LIST("-debug-info-kind=constructor"));
	if (dependencies != NULL)
		job_add(job, LIST("-dependency-file", dependencies));
	return job;
}

static bool
suits_plugin(const struct options *options, const GPtrArray *job)
{
	return job_is_compiler(job) && compile_is_traced(options, job) &&
	    one_process_suits(options, job);
}

static GPtrArray *
command_with_plugin(
    const struct options *options, const GPtrArray *flags, bool wants_colour)
{
	GPtrArray *command = words_copy(options->clang);

	/* The macro goes first, so that the user's -U can undo it. */
	words_insert(command, 1, LIST(TRACING_MACRO));
	words_add(command,
	    LIST("-idirafter", installed_path(HEADER_DIRECTORY),
		"-fno-discard-value-names", "-fno-crash-diagnostics"));
	if (wants_colour)
		words_add(command, LIST("-fcolor-diagnostics"));
	for (unsigned i = 0; i < flags->len; i++)
		words_add(command, LIST("-Xclang", word_at(flags, i)));
	return command;
}

/* Whether the job that clang ran has just the flags that it should have had. */
static bool
was_right(const struct options *options, GPtrArray *job, GPtrArray *flags)
{
	unsigned end = 1 + words_find_last(job, LIST("-fpass-plugin=*"));

	if (end <= flags->len)
		return false;
	g_ptr_array_remove_range(job, end - flags->len, flags->len);
	return suits_plugin(options, job) &&
	    words_find(
		job, LIST("-record-command-line", "-dwarf-debug-flags")) == 0 &&
	    g_strv_equal(
		words_list(flags), words_list(one_process_flags(options, job)));
}

/*
 * The user may want the log of jobs too. COLUMNS matters on a terminal, which
 * clang cannot see when its messages are held back.
 */
static bool
environment_is_plain(void)
{
	return getenv("CC_PRINT_OPTIONS") == NULL &&
	    (getenv("COLUMNS") == NULL || !isatty(STDERR_FILENO));
}

bool
shortcut_compile(const struct options *options, bool wants_colour)
{
	const char *source = find_source(options->clang);
	GPtrArray *guess;

	if (source == NULL || !environment_is_plain() ||
	    !suits_plugin(options, guess = guess_job(options->clang, source)))
		return false;
	GPtrArray *flags = one_process_flags(options, guess);
	struct process_setup setup = one_process_begin(options, guess);

	cleanup_set_output(job_output(guess));
	GPtrArray *jobs = listing_run(
	    command_with_plugin(options, flags, wants_colour), setup);
	bool is_done = one_process_end(
	    setup, jobs->len == 1 && was_right(options, jobs->pdata[0], flags));

	cleanup_set_output(NULL);
	return is_done;
}
