/*
 * Every link of a build may name the hooks, yet a process must have one copy of
 * their variables and constructors. So shared libraries depend on one library
 * of hooks, kept in the user's cache. An executable holds the code itself and
 * takes that library's name, which tells the loader that it is loaded already.
 */
#include <err.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/files.h"
#include "base/process.h"
#include "base/runtime.h"
#include "base/words.h"
#include "link/hook_code.h"
#include "link/linker.h"

struct hooks {
	const char *triple;
	GPtrArray *objects;
	GString *exports; /* Their functions, as lines of a dynamic list. */
	bool need_cxx;
	GChecksum *identity;
};

static bool
succeeds(GPtrArray *command)
{
	return process_run(command, (struct process_setup){0}) == 0;
}

/* Clang, with those of the user's flags that say where headers are. */
static GPtrArray *
clang_for_hooks(const struct options *options)
{
	const GPtrArray *given = options->expanded;
	GPtrArray *command = words_new(LIST(MTCC_CLANG, "-Qunused-arguments"));

	for (unsigned i = 1; i < given->len; i++) {
		const char *word = word_at(given, i);

		if (i + 1 < given->len &&
		    word_matches(word,
			LIST("-I", "-D", "-U", "-isystem", "-iquote",
			    "--sysroot", "-target")))
			words_add(command, LIST(word, word_at(given, ++i)));
		else if (word_matches(word,
			     LIST("-I*", "-D*", "-U*", "-isystem*", "-iquote*",
				 "--sysroot=*", "--target=*", "-stdlib=*")))
			words_add(command, LIST(word));
	}
	return command;
}

static const char *
compile_source(const struct options *options, const char *source)
{
	const char *object = cleanup_new_file();
	GPtrArray *command = clang_for_hooks(options);

	words_add(command,
	    LIST("-O2", "-gdwarf-4", "-fPIC", TRACING_MACRO, "-idirafter",
		installed_path(HEADER_DIRECTORY), "-c", source, "-o", object));
	if (!succeeds(command))
		return NULL;
	if (file_is_regular(object))
		return object;
	warnx("--mt-hooks=%s: unknown type of file; name a source file, or one "
	      "that ends in .o, .a or .so",
	    source);
	return NULL;
}

static bool
read_symbols(struct hooks *hooks, const char *object)
{
	GPtrArray *command = words_new(LIST("nm", "-gP", object));
	int table = memfile_new();

	if (process_run(command, (struct process_setup){.output = table}) != 0)
		return false;
	for (char **line = g_strsplit(memfile_read(table)->str, "\n", 0);
	    *line != NULL; line++) {
		const char *name = strsep(line, " "), *type = *line;

		if (type == NULL)
			continue;
		if (*type == 'T' || (*type == 'W' && *name != '_'))
			g_string_append_printf(
			    hooks->exports, "\t\"%s\";\n", name);
		else if (*type == 'U')
			hooks->need_cxx |= word_matches(
			    name, LIST("_Z*", "__gxx_*", "__cxa_[b-z]*"));
	}
	return true;
}

static bool
take_code(struct hooks *hooks, const struct options *options, const char *path)
{
	const char *object = word_matches(path, LIST("*.o", "*.a")) ?
	    path :
	    compile_source(options, path);

	if (object == NULL || !read_symbols(hooks, object))
		return false;
	words_add(hooks->objects, LIST(object));
	g_checksum_update(
	    hooks->identity, (const guchar *)path, strlen(path) + 1);
	return true;
}

static const char *
library_name(const struct hooks *hooks)
{
	return g_strdup_printf(
	    "libmtcc-hooks-%.16s.so", g_checksum_get_string(hooks->identity));
}

static const char *
cxx_library(const struct options *options)
{
	return words_have(options->expanded, "-stdlib=libc++") ? "-lc++" :
								 "-lstdc++";
}

/* The code goes first, so that its constructors run before the program's. */
static void
add_objects(const struct options *options, struct hooks *hooks, GPtrArray *job)
{
	GPtrArray *words = words_new(LIST("--push-state", "--whole-archive"));

	words_add(words, words_list(hooks->objects));
	words_add(words, LIST("--pop-state"));
	linker_add_first(job, words_list(words));
	linker_add_before_libc(
	    job, LIST("--push-state", "--as-needed", "-lm", "--pop-state"));
	if (hooks->need_cxx)
		linker_add_before_libc(job, LIST(cxx_library(options), "-lm"));
	if (linker_is_static(job))
		return;
	g_string_prepend(hooks->exports, "{\n\tmtcc_*;\n");
	g_string_append(hooks->exports, "};\n");
	words_add(job,
	    LIST("-soname", library_name(hooks),
		g_strconcat("--dynamic-list=",
		    memfile_path(memfile_holding(hooks->exports)), NULL)));
}

static void
add_library(GPtrArray *job, const char *path)
{
	linker_add_first(job,
	    LIST("--push-state", "-Bdynamic", "--no-as-needed", path,
		"--pop-state"));
	linker_add_run_path(job, g_path_get_dirname(path));
}

/* Other links may be reading the last one, so it is replaced in one step. */
static bool
build_library(
    const struct options *options, struct hooks *hooks, GPtrArray *job)
{
	char *directory =
	    g_build_filename(g_get_user_cache_dir(), "mtcc", NULL);
	char *path = g_build_filename(directory, library_name(hooks), NULL);
	const char *library = cleanup_new_file();
	GPtrArray *command = clang_for_hooks(options);
	GError *error = NULL;
	GString *bytes;

	words_add(command,
	    LIST("-shared", "-o", library, "-Wl,-z,nodelete",
		g_strconcat("-Wl,-soname,", library_name(hooks), NULL),
		"-Wl,--whole-archive"));
	words_add(command, words_list(hooks->objects));
	words_add(command,
	    LIST("-Wl,--no-whole-archive,--as-needed",
		runtime_path(hooks->triple, "libmtccrt.so"), "-Xlinker",
		"-rpath", "-Xlinker", runtime_run_path(hooks->triple), "-lm",
		hooks->need_cxx ? cxx_library(options) : NULL));
	if (!succeeds(command))
		return false;
	bytes = file_read(library);
	g_mkdir_with_parents(directory, 0777);
	if (!g_file_set_contents(path, bytes->str, bytes->len, &error)) {
		warnx("%s; set XDG_CACHE_HOME to where hooks may be kept",
		    error->message);
		return false;
	}
	add_library(job, path);
	return true;
}

/*
 * A version script might hide an executable's copy from libraries, and gold
 * gives an executable no library name.
 */
static bool
can_hold_hooks(const GPtrArray *job)
{
	return linker_is_static(job) ||
	    !(linker_makes_library(job) || linker_is_gold(job) ||
		words_have(job, "-*version-script*"));
}

bool
hook_code_add(const struct options *options, const char *triple, GPtrArray *job)
{
	struct hooks hooks = {
	    .triple = triple,
	    .objects = g_ptr_array_new(),
	    .exports = g_string_new(NULL),
	    .identity = g_checksum_new(G_CHECKSUM_SHA256),
	};

	g_checksum_update(hooks.identity, (const guchar *)triple, -1);
	for (unsigned i = 0; i < options->hook_files->len; i++) {
		const char *path = word_at(options->hook_files, i);

		if (is_shared_library_name(path))
			add_library(job, path);
		else if (!take_code(&hooks, options, path))
			return false;
	}
	if (hooks.objects->len == 0)
		return true;
	if (!can_hold_hooks(job))
		return build_library(options, &hooks, job);
	add_objects(options, &hooks, job);
	return true;
}
