#include <sys/wait.h>

#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include <glib.h>

#include "base/cleanup.h"
#include "base/files.h"

/*
 * A compilation has up to three stages running at once, and one spare is
 * allowed for.
 */
#define MAX_CHILDREN 4

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE,
    SIGXCPU, SIGXFSZ, SIGABRT, SIGSEGV, SIGBUS, SIGILL};

static volatile pid_t children[MAX_CHILDREN];
static const char *volatile directory;
static const char *volatile output;

static void
stop_children(void)
{
	for (size_t i = 0; i < MAX_CHILDREN; i++) {
		/* On this signal clang removes its own unfinished files. */
		if (children[i] != 0 && kill(children[i], SIGTERM) == 0)
			waitpid(children[i], NULL, 0);
		children[i] = 0;
	}
}

/* This runs in a signal handler, so it avoids readdir(), which allocates. */
static void
remove_directory(const char *path)
{
	_Alignas(struct dirent64) char entries[4096];
	int fd = open(path, O_RDONLY | O_DIRECTORY);
	ssize_t size;

	while ((size = getdents64(fd, entries, sizeof(entries))) > 0) {
		for (ssize_t at = 0; at < size;) {
			const struct dirent64 *entry = (void *)(entries + at);

			unlinkat(fd, entry->d_name, 0);
			at += entry->d_reclen;
		}
	}
	close(fd);
	rmdir(path);
}

static void
clean_up(void)
{
	stop_children();
	file_remove_output(output);
	if (directory != NULL)
		remove_directory(directory);
	cleanup_reset();
}

static void
clean_up_and_die(int number)
{
	clean_up();
	signal(number, SIG_DFL);
	raise(number);
}

void
cleanup_install(void)
{
	struct sigaction handler = {.sa_handler = clean_up_and_die}, old;

	sigfillset(&handler.sa_mask);
	for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++) {
		sigaction(fatal_signals[i], NULL, &old);
		if (old.sa_handler != SIG_IGN)
			sigaction(fatal_signals[i], &handler, NULL);
	}
	/*
	 * If the parent left SIGCHLD ignored, waiting for a child would give no
	 * status.
	 */
	signal(SIGCHLD, SIG_DFL);
	atexit(clean_up);
}

const char *
cleanup_directory(void)
{
	if (directory == NULL)
		directory = g_dir_make_tmp("mtcc-XXXXXX", NULL);
	return directory;
}

const char *
cleanup_new_file(void)
{
	static unsigned count;

	if (cleanup_directory() == NULL)
		errx(EXIT_FAILURE, "cannot write in %s; set TMPDIR",
		    g_get_tmp_dir());
	return g_strdup_printf("%s/mtcc-%u", directory, count++);
}

static void
replace_child(pid_t old, pid_t new)
{
	for (size_t i = 0; i < MAX_CHILDREN; i++) {
		if (children[i] == old) {
			children[i] = new;
			return;
		}
	}
}

void
cleanup_add_child(pid_t child)
{
	replace_child(0, child);
}

void
cleanup_forget_child(pid_t child)
{
	replace_child(child, 0);
}

void
cleanup_set_output(const char *path)
{
	output = path;
}

void
cleanup_reset(void)
{
	for (size_t i = 0; i < MAX_CHILDREN; i++)
		children[i] = 0;
	directory = output = NULL;
}
