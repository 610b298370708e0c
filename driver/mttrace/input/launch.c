#include "input/launch.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/message.h"
#include "base/output_file.h"

#define SIGNAL_STATUS 128

/* The counter in which all the recorders add up their bytes. */
static char *
make_budget(void)
{
	const uint64_t spent = 0;
	char *path = g_build_filename(temporary_directory(), "budget", NULL);
	GError *error = NULL;

	if (!g_file_set_contents_full(path, (const char *)&spent, sizeof(spent),
		G_FILE_SET_CONTENTS_NONE, 0600, &error))
		fail("%s; set TMPDIR", error->message);
	return path;
}

static char **
recording_environment(const char *directory)
{
	g_autofree char *absolute = realpath(directory, NULL);
	g_autofree char *budget = NULL;
	g_autoptr(GString) pattern = g_string_new(absolute);
	char **environment = g_get_environ();

	if (absolute == NULL)
		fail("%s: %s", directory, strerror(errno));
	budget = make_budget();
	g_string_replace(pattern, "%", "%%", 0);
	g_string_append(pattern, "/%e.%p.mtt");
	environment =
	    g_environ_setenv(environment, "MTCC_OUT", pattern->str, true);
	return g_environ_setenv(environment, "MTCC_BUDGET", budget, true);
}

static pid_t
spawn(char **argv, char **environment, int output, const sigset_t *mask)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	pid_t child;
	int error;

	posix_spawn_file_actions_init(&actions);
	if (output != STDOUT_FILENO)
		posix_spawn_file_actions_adddup2(
		    &actions, output, STDOUT_FILENO);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	error = posix_spawnp(
	    &child, argv[0], &actions, &attributes, argv, environment);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	if (error == ENOENT && strchr(argv[0], '/') == NULL &&
	    access(argv[0], X_OK) == 0)
		fail("%s: not in PATH; write ./%s", argv[0], argv[0]);
	if (error != 0)
		fail("%s: cannot run it: %s", argv[0], strerror(error));
	return child;
}

/*
 * An interrupt from the terminal reaches the child by itself, and leaves us to
 * read what it recorded. Any other signal is passed on, and is returned in
 * `fatal` for us to die of once the child has gone.
 */
static int
await(pid_t child, const sigset_t *signals, int *fatal)
{
	int status = 0;

	while (waitpid(child, &status, WNOHANG) == 0) {
		siginfo_t info;
		int number = sigwaitinfo(signals, &info);

		if (number == -1 || number == SIGCHLD ||
		    (number != SIGHUP && info.si_code == SI_KERNEL))
			continue;
		kill(child, number);
		*fatal = number;
	}
	return status;
}

static int
report(const char *name, int status)
{
	if (WIFSIGNALED(status)) {
		notice("%s was killed by signal %d (%s)", name,
		    WTERMSIG(status), strsignal(WTERMSIG(status)));
		return SIGNAL_STATUS + WTERMSIG(status);
	}
	if (WEXITSTATUS(status) != 0)
		notice(
		    "%s failed with exit status %d", name, WEXITSTATUS(status));
	return WEXITSTATUS(status);
}

int
program_record(char **argv, const char *directory, int output)
{
	static const int awaited[] = {
	    SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
	g_auto(GStrv) environment = recording_environment(directory);
	sigset_t signals, mask;
	int status, fatal = 0;

	sigemptyset(&signals);
	for (size_t i = 0; i < G_N_ELEMENTS(awaited); i++)
		sigaddset(&signals, awaited[i]);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, &mask);
	status =
	    await(spawn(argv, environment, output, &mask), &signals, &fatal);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	if (fatal != 0)
		raise(fatal);
	return report(argv[0], status);
}
