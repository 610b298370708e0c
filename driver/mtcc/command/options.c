#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <libiberty/libiberty.h>

#include "base/files.h"
#include "base/words.h"
#include "command/options.h"

#define PREFIX "--mt-"

static void
take_trace(struct options *options, const char *list)
{
	words_add(options->trace_lists, LIST(list));
}

static void
add_rule_text(struct options *options, const char *origin, GString *text)
{
	struct rule_text rules = {origin, text};

	g_ptr_array_add(options->rule_texts, g_memdup2(&rules, sizeof(rules)));
}

/* Exits unless the file that an option names can be read. */
static void
require_file(const char *option, const char *path)
{
	if (g_file_test(path, G_FILE_TEST_IS_DIR))
		errx(EXIT_FAILURE, "%s=%s: this is a directory; name a file",
		    option, path);
	if (access(path, R_OK) == 0)
		return;
	if (errno == ENOENT && !g_path_is_absolute(path))
		errx(EXIT_FAILURE,
		    "%s=%s: %s in %s; if the build changes directory, give an absolute path",
		    option, path, strerror(ENOENT), g_get_current_dir());
	errx(EXIT_FAILURE, "%s=%s: %s; check the path and its permissions",
	    option, path, strerror(errno));
}

static void
take_rules(struct options *options, const char *path)
{
	if (strcmp(path, "-") != 0)
		require_file(PREFIX "rules", path);
	add_rule_text(options, path, file_read(path));
	if (file_is_regular(path))
		words_add(options->rule_files, LIST(path));
}

static void
take_rule(struct options *options, const char *rule)
{
	add_rule_text(options, PREFIX "rule", g_string_new(rule));
}

static void
take_hooks(struct options *options, const char *given)
{
	g_autofree char *directory = g_path_get_dirname(given);
	g_autofree char *name = g_path_get_basename(given);
	const char *path;

	require_file(PREFIX "hooks", given);
	/*
	 * The absolute path identifies a file of hooks, whichever directory a
	 * link runs in.
	 */
	if ((path = realpath(directory, NULL)) == NULL)
		err(EXIT_FAILURE, PREFIX "hooks=%s", given);
	path = g_build_filename(path, name, NULL);
	if (!g_ptr_array_find_with_equal_func(
		options->hook_files, path, g_str_equal, NULL))
		words_add(options->hook_files, LIST(path));
}

static void
print_version(void)
{
	printf("mtcc %s (LLVM %s, %s)\n", MTCC_VERSION, MTCC_LLVM_VERSION,
	    MTCC_CLANG);
	exit(EXIT_SUCCESS);
}

static void
print_plugin(void)
{
	puts(installed_path(PLUGIN_PATH));
	exit(EXIT_SUCCESS);
}

static void print_help(void);

#define SETS(name, to) .member = offsetof(struct options, name), .setting = (to)

static const struct own_option {
	const char *name;
	const char *value; /* What `take` is given, or NULL. */
	const char *help;
	void (*take)(struct options *, const char *value);
	void (*run)(void);
	/* An option with neither function sets this member to `setting`. */
	size_t member;
	int setting;
} own_options[] = {
    {"trace", "LIST", "what to record; +KIND adds to the default",
	.take = take_trace},
    {"standby", NULL, "run plain code until a recording is asked for",
	SETS(stands_by, true)},
    {"rules", "FILE", "read rules; see mtcc-rules(5)", .take = take_rules},
    {"rule", "RULE", "add one rule", .take = take_rule},
    {"explain", NULL, "say what each rule matched", SETS(explain, true)},
    {"hooks", "FILE", "link in the hooks' source, object or library",
	.take = take_hooks},
    {"static-runtime", NULL, "make an executable that runs without mtcc",
	SETS(static_runtime, true)},
    {"print-libs", NULL, "print the arguments that another linker needs",
	SETS(print_libs, true)},
    {"print-plugin", NULL, "print the path of the plug-in for opt and clang",
	.run = print_plugin},
    {"plain", NULL, "log every address, and recompute none",
	SETS(logging, MTPASS_PLAIN)},
    {"check", NULL, "log every address, to check those recomputed",
	SETS(logging, MTPASS_CHECKED)},
    {"version", NULL, "print mtcc's version", .run = print_version},
    {"help", NULL, "print this text", .run = print_help},
};

static char *
option_synopsis(const struct own_option *option)
{
	return g_strconcat(PREFIX, option->name,
	    option->value != NULL ? "=" : NULL, option->value, NULL);
}

static void
print_help(void)
{
	printf("usage: %s [" PREFIX "OPTION]... [CLANG-ARGUMENT]...\n\n"
	       "Compiles and links as clang does. The program writes a trace "
	       "of itself,\nwhich mttrace reads.\n\n",
	    getprogname());
	for (size_t i = 0; i < G_N_ELEMENTS(own_options); i++)
		printf("  %-21s %s\n", option_synopsis(&own_options[i]),
		    own_options[i].help);
	puts(
	    "\nKinds: mem, libc, branch, call, alloc and sync by default; also "
	    "select,\nvalue, state, time and pc; or counts, or none.\n"
	    "MTCC_FLAGS holds more such options. See mtcc(1).");
	exit(EXIT_SUCCESS);
}

static const struct own_option *
find_option(const char *word)
{
	for (size_t i = 0; i < G_N_ELEMENTS(own_options); i++) {
		const char *name = word + strlen(PREFIX);
		size_t length = strlen(own_options[i].name);

		if (strcspn(name, "=") == length &&
		    strncmp(name, own_options[i].name, length) == 0)
			return &own_options[i];
	}
	errx(EXIT_FAILURE, "%s: unknown option; " PREFIX "help lists them all",
	    word);
}

static void
apply_option(struct options *options, const char *word)
{
	const struct own_option *option = find_option(word);
	const char *equals = strchr(word, '=');

	if (option->run != NULL && equals == NULL)
		option->run();
	else if (option->value == NULL && equals == NULL)
		G_STRUCT_MEMBER(int, options, option->member) = option->setting;
	else if (option->value != NULL && equals != NULL && equals[1] != '\0')
		option->take(options, equals + 1);
	else
		errx(EXIT_FAILURE, "%s: %s value; write %s", word,
		    option->value != NULL ? "needs a" : "takes no",
		    option_synopsis(option));
}

static void
read_variable(struct options *options)
{
	g_autofree char *flags = g_strdup(getenv("MTCC_FLAGS"));
	GError *error = NULL;
	char **words;

	if (flags == NULL)
		return;
	/* The value may have come from a file whose lines end in CRLF. */
	g_strdelimit(flags, "\r", ' ');
	if (!g_shell_parse_argv(flags, NULL, &words, &error)) {
		if (error->code == G_SHELL_ERROR_EMPTY_STRING)
			return;
		errx(EXIT_FAILURE,
		    "MTCC_FLAGS: a quotation does not end; add its closing quote");
	}
	for (; *words != NULL; words++) {
		if (!g_str_has_prefix(*words, PREFIX))
			errx(EXIT_FAILURE,
			    "MTCC_FLAGS: %s: only " PREFIX "options go here; "
			    "quote a value that holds spaces",
			    *words);
		apply_option(options, *words);
	}
}

static bool read_words(
    struct options *, char **words, GPtrArray *rest, GSList *open_files);

/*
 * Clang reads a response file itself, unless it holds options of mtcc's or is
 * a pipe that has now been drained: then it gets a copy of what is left. It is
 * also left to complain of a file that cannot be read, or that names itself.
 * `open_files` lists the words for the response files that led to this one.
 */
static const char *
read_response_file(
    struct options *options, const char *word, GSList *open_files)
{
	const char *path = word + 1;
	GPtrArray *rest = g_ptr_array_new();
	GSList with_this = {(char *)word, open_files};
	const char *text;

	if (g_slist_find_custom(open_files, word, (GCompareFunc)g_strcmp0) ||
	    access(path, R_OK) != 0 || g_file_test(path, G_FILE_TEST_IS_DIR))
		return word;
	text = g_strstrip(file_read(path)->str);
	if (g_str_has_prefix(text, "\xef\xbb\xbf"))
		text += 3;
	if (*text != '\0' &&
	    read_words(options, buildargv(text), rest, &with_this))
		return words_to_response_file(words_list(rest));
	return file_is_regular(path) ? word :
				       words_to_response_file(words_list(rest));
}

/*
 * Takes mtcc's own options from `words`, and adds the others to `rest`. Returns
 * whether `rest` differs from `words`.
 */
static bool
read_words(
    struct options *options, char **words, GPtrArray *rest, GSList *open_files)
{
	bool changed = false;

	for (; *words != NULL; words++) {
		const char *word = *words;

		if (g_str_has_prefix(word, PREFIX)) {
			apply_option(options, word);
			changed = true;
			continue;
		}
		if (word[0] == '@')
			word = read_response_file(options, word, open_files);
		else
			words_add(options->expanded, LIST(word));
		words_add(rest, LIST(word));
		changed |= word != *words;
	}
	return changed;
}

struct options *
options_read(char **argv)
{
	struct options *options = g_new0(struct options, 1);
	bool is_cxx = strstr(getprogname(), "++") != NULL;

	options->clang = words_new(LIST(is_cxx ? MTCC_CLANG "++" : MTCC_CLANG));
	options->expanded = words_copy(options->clang);
	options->trace_lists = g_ptr_array_new();
	options->rule_texts = g_ptr_array_new();
	options->rule_files = g_ptr_array_new();
	options->hook_files = g_ptr_array_new();
	read_variable(options);
	read_words(options, argv + 1, options->clang, NULL);
	return options;
}

bool
options_affect_pass(const struct options *options)
{
	return options->trace_lists->len > 0 || options->rule_texts->len > 0;
}
