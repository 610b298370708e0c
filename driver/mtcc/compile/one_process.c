#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/process.h"
#include "base/words.h"
#include "command/job.h"
#include "compile/one_process.h"
#include "compile/stages.h"
#include "pass/load.h"

/*
 * LLVM spends much time in malloc() and in page faults. A larger cache of free
 * blocks, and huge pages, save some of that for a few more megabytes.
 */
#define MALLOC_TUNING \
	"glibc.malloc.tcache_count=1000:glibc.malloc.top_pad=8388608:glibc.malloc.hugetlb=1"

#define DISCARDS_NAMES "-discard-value-names"

/*
 * With these options, clang changes or copies the code after the plug-in has
 * run.
 */
static const char *const later_work[] = {"-fsanitize*",
    "-fexperimental-sanitize*", "-fmemory-profile*", "-fprofile*", "-coverage*",
    "-flto*", "-fembed*", "-fmerge-functions", "-fsplit-cold-code",
    "-fpass-plugin=*", "-mllvm", "-disable-llvm-passes", "-disable-llvm-optzns",
    "-fopenmp-is-*", NULL};

/*
 * These options ask for reports, which would describe the traced code or be
 * written twice.
 */
static const char *const reports[] = {"-R*", "-opt-record-file", "-ftime-*",
    "-fwarn-stack-size*", "-stack-usage-file", "-*diagnostic*-file",
    "-fdiagnostics-format", "-fno-diagnostics-show-option", "-verify*", NULL};

/*
 * These warnings come after the front end, and would describe the traced code.
 */
static const char *const late_warnings[] = {"-Wpass-failed", "-Winline-asm",
    "-Wattribute-warning", "-Wbackend-plugin", "-Wframe-larger-than",
    "-Wsource-mgr", NULL};

/* A job that failed with the plug-in must not be given it a second time. */
static bool has_failed;

/* A job that is run again must find its input, and write its output, afresh. */
static bool
can_run_twice(const GPtrArray *job)
{
	const char *dependencies = words_value(job, "-dependency-file");

	return file_is_regular(job_input(job)) &&
	    file_is_replaceable(job_output(job)) &&
	    (dependencies == NULL || file_is_replaceable(dependencies));
}

/*
 * A job with rules is split, because the plug-in could not read them again if
 * they came from a pipe.
 */
bool
one_process_suits(const struct options *options, const GPtrArray *job)
{
	return !has_failed && options->rule_texts->len == 0 &&
	    !options->explain &&
	    strcmp(word_at(job, job_code_action(job)), "-emit-obj") == 0 &&
	    !job_reads_ir(job) && words_find(job, later_work) == 0 &&
	    words_find(job, reports) == 0 && can_run_twice(job);
}

static char **
plugin_environment(const struct options *options, const GPtrArray *job)
{
	static const char *const logging[] = {[MTPASS_SLICED] = "",
	    [MTPASS_PLAIN] = "--mt-plain",
	    [MTPASS_CHECKED] = "--mt-check"};
	char **environment = g_get_environ();
	GString *flags = g_string_new(logging[options->logging]);

	if (options->stands_by)
		g_string_append(flags, " --mt-standby");
	for (unsigned i = 0; i < options->trace_lists->len; i++)
		g_string_append_printf(flags, " --mt-trace=%s",
		    g_shell_quote(word_at(options->trace_lists, i)));
	environment =
	    g_environ_setenv(environment, "MTCC_FLAGS", flags->str, true);
	environment = g_environ_setenv(
	    environment, "GLIBC_TUNABLES", MALLOC_TUNING, false);
	return g_environ_setenv(environment, DRIVER_VARIABLE,
	    stage_wants_debug_info(job) ? "keep" : DRIVER_STRIPS, true);
}

static bool
has_late_warning(const char *messages)
{
	for (const char *const *name = late_warnings; *name != NULL; name++)
		if (strstr(messages, *name) != NULL)
			return true;
	return false;
}

GPtrArray *
one_process_flags(const struct options *options, GPtrArray *job)
{
	GPtrArray *changed = words_copy(job);

	words_drop(changed, LIST(DISCARDS_NAMES));
	unsigned first = changed->len - INPUT_WORDS;

	stage_keep_positions(changed);
	if (pass_needs_variables(options))
		stage_keep_variables(changed);
	g_ptr_array_set_size(changed, changed->len - INPUT_WORDS);
	g_ptr_array_remove_range(changed, 0, first);
	g_ptr_array_add(changed,
	    g_strconcat("-fpass-plugin=", installed_path(PLUGIN_PATH), NULL));
	return changed;
}

struct process_setup
one_process_begin(const struct options *options, const GPtrArray *job)
{
	return (struct process_setup){.errors = memfile_new(),
	    .environment = plugin_environment(options, job)};
}

bool
one_process_end(struct process_setup setup, bool has_succeeded)
{
	has_failed =
	    !has_succeeded || has_late_warning(memfile_read(setup.errors)->str);
	if (!has_failed)
		memfile_print(setup.errors);
	close(setup.errors);
	return !has_failed;
}

bool
one_process_compile(const struct options *options, GPtrArray *job)
{
	if (!one_process_suits(options, job))
		return false;
	struct process_setup setup = one_process_begin(options, job);
	GPtrArray *changed = words_copy(job);

	words_drop(changed, LIST(DISCARDS_NAMES));
	job_add(changed, words_list(one_process_flags(options, job)));
	return one_process_end(setup, process_run(changed, setup) == 0);
}
