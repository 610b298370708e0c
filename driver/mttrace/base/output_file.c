#include "base/output_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/message.h"

#define STREAM_CHUNK (1 << 16)

static const char *output_name = "standard output";
static char *destination;

/* What to remove at the end. A signal handler reads these. */
static char *volatile draft;
static char *volatile scratch;

/* Calls only functions that are safe in a signal handler. */
static void
remove_flat_directory(const char *path)
{
	_Alignas(struct dirent64) char entries[4096];
	int directory = open(path, O_RDONLY | O_DIRECTORY);
	ssize_t size;

	if (directory == -1)
		return;
	while ((size = getdents64(directory, entries, sizeof(entries))) > 0) {
		for (ssize_t at = 0; at < size;) {
			const struct dirent64 *entry = (void *)(entries + at);

			unlinkat(directory, entry->d_name, 0);
			at += entry->d_reclen;
		}
	}
	close(directory);
	rmdir(path);
}

static void
remove_temporaries(void)
{
	if (draft != NULL)
		unlink(draft);
	if (scratch != NULL)
		remove_flat_directory(scratch);
}

static void
remove_and_die(int number)
{
	remove_temporaries();
	raise(number);
}

static void
arrange_removal(void)
{
	static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE,
	    SIGXFSZ, SIGXCPU, SIGABRT, SIGTRAP, SIGBUS, SIGSEGV};
	static bool arranged;
	const struct sigaction removal = {
	    .sa_handler = remove_and_die, .sa_flags = SA_RESETHAND};

	if (arranged)
		return;
	arranged = true;
	atexit(remove_temporaries);
	at_quick_exit(remove_temporaries);
	for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++) {
		struct sigaction old;

		sigaction(fatal[i], NULL, &old);
		if (old.sa_handler == SIG_DFL)
			sigaction(fatal[i], &removal, NULL);
	}
}

const char *
temporary_directory(void)
{
	g_autofree char *parent = NULL;
	char *path;

	if (scratch != NULL)
		return scratch;
	arrange_removal();
	parent = g_canonicalize_filename(g_get_tmp_dir(), NULL);
	path = g_build_filename(parent, "mttrace-XXXXXX", NULL);
	if (mkdtemp(path) == NULL)
		fail("%s: cannot make a directory: %s; set TMPDIR", parent,
		    strerror(errno));
	return scratch = path;
}

static __attribute__((noreturn)) void
fail_to_write(void)
{
	fail("%s: cannot write: %s", output_name, strerror(errno));
}

static int
open_draft(const char *path, mode_t mode)
{
	g_autofree char *directory = NULL;
	char *name;
	int fd;

	/* A symbolic link stays, and the file behind it is replaced. */
	if ((destination = realpath(path, NULL)) == NULL)
		destination = g_strdup(path);
	arrange_removal();
	directory = g_path_get_dirname(destination);
	name = g_build_filename(directory, ".mttrace-XXXXXX", NULL);
	if ((fd = g_mkstemp_full(name, O_WRONLY, mode)) != -1)
		draft = name;
	return fd;
}

static bool
is_stdout(const struct stat *file)
{
	struct stat current;

	return fstat(STDOUT_FILENO, &current) == 0 &&
	    current.st_dev == file->st_dev && current.st_ino == file->st_ino;
}

void
output_redirect(const char *path)
{
	struct stat file;
	bool exists = stat(path, &file) == 0;
	int fd;

	if (strcmp(path, "-") == 0 || (exists && is_stdout(&file)))
		return;
	output_name = path;
	if (!exists)
		fd = open_draft(path, DEFFILEMODE);
	else if (S_ISREG(file.st_mode))
		fd = open_draft(path, file.st_mode & ACCESSPERMS);
	else
		fd = open(path, O_WRONLY);
	if (fd == -1 || dup2(fd, STDOUT_FILENO) == -1)
		fail_to_write();
	if (fd != STDOUT_FILENO)
		close(fd);
}

void
output_check(void)
{
	if (ferror(stdout))
		fail_to_write();
}

void
output_write(GString *text)
{
	progress_clear();
	fwrite(text->str, 1, text->len, stdout);
	output_check();
	g_string_truncate(text, 0);
}

GString *
output_stream_begin(void)
{
	struct stat file;

	/* Progress would be drawn over the output, or over its pager. */
	if (fstat(STDOUT_FILENO, &file) == -1 || !S_ISREG(file.st_mode))
		progress_silence();
	return g_string_sized_new(2 * STREAM_CHUNK);
}

void
output_stream(GString *text)
{
	if (text->len >= STREAM_CHUNK)
		output_write(text);
}

void
output_stream_end(GString *text)
{
	output_write(text);
	g_string_free(text, true);
}

void
output_finish(void)
{
	fflush(stdout);
	output_check();
	if (draft != NULL && rename(draft, destination) == -1)
		fail_to_write();
	draft = NULL;
}
