/* mttrace record: the traces of a whole tree of processes, in one place. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/message.h"
#include "base/text.h"
#include "cli/command.h"
#include "input/traces/attach.h"
#include "input/traces/launch.h"
#include "input/traces/trace_files.h"
#include "output/next_command.h"

struct contents {
	size_t traces;
	uint64_t bytes;
};

static struct contents
contents_of(const char *directory)
{
	g_autoptr(GPtrArray) paths = traces_in(directory);
	struct contents contents = {.traces = paths->len};

	for (size_t i = 0; i < paths->len; i++) {
		struct stat file;

		if (stat(paths->pdata[i], &file) == 0)
			contents.bytes += file.st_size;
	}
	return contents;
}

/* A directory that is called "cache" must not be taken for the command. */
static void
append_path(GString *out, const char *path)
{
	g_autofree char *safe = g_strconcat(*path == '-' ? "./" : "", path,
	    strchr(path, '/') == NULL ? "/" : "", NULL);

	text_shell_word(out, safe);
}

static void
report(const struct request *request, struct contents before)
{
	struct contents after = contents_of(request->output);
	g_autoptr(GString) size = g_string_new(NULL);
	g_autoptr(GString) next = g_string_new("mttrace");
	size_t added;

	if (after.traces <= before.traces) {
		notice("%s wrote no trace; build what it runs with mtcc",
		    request->program[0]);
		return;
	}
	added = after.traces - before.traces;
	text_bytes(size, after.bytes - MIN(before.bytes, after.bytes));
	if (before.traces != 0)
		g_string_append_printf(size, "; %zu older kept", before.traces);
	append_path(next, request->output);
	notice("recorded %zu trace%s (%s); next: %s", added,
	    added == 1 ? "" : "s", size->str, next->str);
}

static int
record_window(const struct request *request)
{
	g_autofree char *path =
	    attach_record(request->pid, request->duration, request->output);
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *given = g_build_filename(request->output, name, NULL);
	g_autoptr(GString) next = g_string_new("mttrace");
	g_autoptr(GString) size = g_string_new(NULL);
	struct stat file = {0};

	stat(path, &file);
	text_bytes(size, file.st_size);
	append_path(next, given);
	notice("recorded a window (%s); next: %s", size->str, next->str);
	return 0;
}

static int
run_record(const struct request *request)
{
	const char *directory = request->output;
	struct contents before;
	int status;

	if (request->traces[0] != NULL ||
	    (request->program == NULL && request->pid == 0))
		fail(
		    "record needs a program or a process, as in 'mttrace record -o DIR -- PROGRAM' or 'mttrace record -o DIR --pid=PID --duration=TIME'");
	if (directory == NULL)
		fail("record needs a directory for the traces; give -o DIR");
	if (g_mkdir_with_parents(directory, ACCESSPERMS) == -1 ||
	    access(directory, W_OK | X_OK) == -1)
		fail("%s: cannot record into it: %s; give -o a directory that "
		     "you can write",
		    directory, strerror(errno));
	if (request->pid != 0)
		return record_window(request);
	before = contents_of(directory);
	status = run_finish(run_start((struct launch){.argv = request->program,
	    .directory = directory,
	    .output = STDOUT_FILENO}));
	report(request, before);
	return status;
}

const struct command record_command = {
    .name = "record",
    .summary = "Run a program, and keep the trace of each of its processes.",
    .records = true,
    .run = run_record,
};
