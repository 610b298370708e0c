#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/words.h"
#include "link/linker.h"

static const char *const libc_names[] = {"-lc", "--library=c", "-l:libc.*",
    "libc.a", "*/libc.a", "*/libc.so", "*/libc.so.*", NULL};
static const char *const shared_library_names[] = {"*.so", "*.so.[0-9]*", NULL};

bool
is_shared_library_name(const char *path)
{
	return word_matches(path, shared_library_names);
}

bool
linker_is_gold(const GPtrArray *job)
{
	g_autofree char *program = realpath(word_at(job, 0), NULL);

	return program != NULL && g_str_has_suffix(program, "gold");
}

bool
linker_is_partial(const GPtrArray *job)
{
	return words_find(job,
		   LIST("-r", "-i", "-Ur", "-relocatable", "--relocatable")) !=
	    0;
}

bool
linker_makes_library(const GPtrArray *job)
{
	return words_find(job, LIST("-shared", "--shared", "-Bshareable")) != 0;
}

bool
linker_is_static(const GPtrArray *job)
{
	return !linker_makes_library(job) &&
	    (!words_have(job, "-dynamic-linker") ||
		words_have(job, "--no-dynamic-linker"));
}

bool
linker_is_bare(GPtrArray *job)
{
	g_autoptr(GPtrArray) inputs = words_copy(job);

	words_drop_with_values(
	    inputs, LIST("-dynamic-linker", "-plugin", "-o"));
	return !linker_makes_library(job) &&
	    words_find(inputs, libc_names) == 0 &&
	    words_find(inputs, shared_library_names) == 0;
}

/* The value of an option in any spelling: -x V, -xV, --name V or --name=V. */
static const char *
option_value(const GPtrArray *job, const char *letter, const char *joined,
    const char *name)
{
	g_autofree char *assigned = g_strconcat(name, "=*", NULL);
	unsigned at =
	    words_find_last(job, LIST(letter, joined, name, assigned));
	const char *word = word_at(job, at);

	if (at == 0)
		return NULL;
	if (word_matches(word, LIST(assigned)))
		return strchr(word, '=') + 1;
	if (word_matches(word, LIST(letter, name)))
		return at + 1 < job->len ? word_at(job, at + 1) : NULL;
	return word + strlen(letter);
}

static const char *
script_entry_point(const char *path)
{
	/* The first alternative passes over comments. */
	g_autoptr(GRegex) command = g_regex_new(
	    "(?s)/\\*.*?\\*/(*SKIP)(*FAIL)|\\bENTRY\\s*\\(\\s*\"?([^\\s\")]+)",
	    G_REGEX_RAW, 0, NULL);
	GMatchInfo *match;

	if (file_is_regular(path) &&
	    g_regex_match(command, file_read(path)->str, 0, &match))
		return g_match_info_fetch(match, 1);
	return NULL;
}

const char *
linker_entry_point(GPtrArray *job)
{
	g_autoptr(GPtrArray) words = words_copy(job);
	const char *entry;

	/* Long options, such as -export-dynamic, would pass for -eSYMBOL. */
	words_drop(words, LIST("-e*-*"));
	entry = option_value(words, "-e", "-e?*", "-*entry");
	if (entry == NULL)
		entry = script_entry_point(
		    option_value(job, "-T", "-T*[./]*", "--script"));
	return entry != NULL ? entry : "_start";
}

void
linker_add_before_libc(GPtrArray *job, const char *const *words)
{
	unsigned libc = words_find(job, libc_names);

	words_insert(job, libc != 0 ? libc : job->len, words);
}

void
linker_add_first(GPtrArray *job, const char *const *words)
{
	/* A sanitizer's library refuses to run unless it is loaded first. */
	unsigned start =
	    words_find_last(job, LIST("*crtbegin*.o", "*/libclang_rt.*.so"));

	if (start != 0)
		words_insert(job, start + 1, words);
	else
		linker_add_before_libc(job, words);
}

/*
 * CMake ends its run path with a colon, and cuts it out on installing. One that
 * followed would be left with an empty entry, which means the current
 * directory.
 */
static unsigned
place_for_run_path(const GPtrArray *job)
{
	for (unsigned i = 1; i + 1 < job->len; i++) {
		if (strcmp(word_at(job, i), "-rpath") == 0 &&
		    g_str_has_suffix(word_at(job, i + 1), ":"))
			return i;
	}
	return job->len;
}

void
linker_add_run_path(GPtrArray *job, const char *directory)
{
	const char *implied = getenv("LD_RUN_PATH");

	/*
	 * The linker ignores LD_RUN_PATH once it is given -rpath, so its value
	 * is passed on as an option.
	 */
	if (implied != NULL && *implied != '\0' &&
	    words_find(job, LIST("-*rpath", "-*rpath=*", "-R*")) == 0)
		words_add(job, LIST("-rpath", implied));
	words_insert(job, place_for_run_path(job), LIST("-rpath", directory));
}
