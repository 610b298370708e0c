#include <string.h>

#include "base/words.h"
#include "command/job.h"

static const char *const code_actions[] = {
    "-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc", NULL};

/* With -Xclang, one of these can overrule the action that -c or -S implied. */
static const char *const other_actions[] = {"-E", "-Eonly", "-fsyntax-only",
    "-analyze", "-plugin", "-ast-dump*", "-ast-print", "-ast-list", "-ast-view",
    "-dump-tokens", "-dump-raw-tokens", "-templight-dump", "-print-preamble",
    "-emit-pch", "-emit-*module*", "-emit-header-unit", "-emit-html",
    "-emit-cir", "-emit-interface-stubs", "-emit-llvm-only",
    "-emit-codegen-only", "-extract-api", "-rewrite-*", "-fixit", "-fixit=*",
    NULL};

/* The sources, objects and programs of Autoconf, CMake and Meson. */
static const char *const configure_names[] = {"conftest", "conftest.*",
    "cmTC_*", "sanitycheckc.*", "sanitycheckcpp.*", NULL};

bool
job_is_clang(const GPtrArray *job)
{
	return job->len > 1 && g_str_has_prefix(word_at(job, 1), "-cc1");
}

bool
job_is_compiler(const GPtrArray *job)
{
	return job->len > 1 + INPUT_WORDS &&
	    strcmp(word_at(job, 1), "-cc1") == 0;
}

bool
job_is_linker(const GPtrArray *job)
{
	g_autofree char *name = g_path_get_basename(word_at(job, 0));

	return !job_is_clang(job) &&
	    (words_have(job, "--eh-frame-hdr") ||
		word_matches(name, LIST("ld*", "*-ld", "*-ld.*", "*link*")));
}

const char *
job_output(const GPtrArray *job)
{
	return words_value(job, "-o");
}

static bool
is_configure_file(const char *path)
{
	return path != NULL &&
	    (word_matches(basename(path), configure_names) ||
		word_matches(
		    path, LIST("*/cmTC_*.dir/*", "*/meson-private/*")));
}

bool
job_is_configure_test(const GPtrArray *job)
{
	if (is_configure_file(job_output(job)))
		return true;
	if (job_is_compiler(job))
		return is_configure_file(job_input(job));
	/* The temporary object of a probe that is linked as a.out. */
	return words_have(job, "*/conftest-??????.o");
}

const char *
job_input(const GPtrArray *job)
{
	return word_at(job, job->len - 1);
}

bool
job_reads_ir(const GPtrArray *job)
{
	return strcmp(word_at(job, job->len - 2), "ir") == 0;
}

unsigned
job_code_action(const GPtrArray *job)
{
	unsigned action = words_find_last(job, code_actions);

	return action > words_find_last(job, other_actions) ? action : 0;
}

void
job_set_action(GPtrArray *job, const char *action)
{
	words_drop(job, code_actions);
	job_add(job, LIST(action));
}

void
job_set_output(GPtrArray *job, const char *path)
{
	words_drop_with_values(job, LIST("-o"));
	job_add(job, LIST("-fno-temp-file", "-o", path));
}

void
job_set_ir_input(GPtrArray *job, const char *path)
{
	g_ptr_array_set_size(job, job->len - INPUT_WORDS);
	words_add(job, LIST("-x", "ir", path));
}

void
job_add(GPtrArray *job, const char *const *flags)
{
	words_insert(job, job->len - INPUT_WORDS, flags);
}
