#include "input/traces/launch.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/message.h"
#include "base/output_file.h"
#include "input/traces/run_marks.h"
#include "input/traces/trace_files.h"

#define SIGNAL_STATUS 128

/* How long to wait for the processes that a program leaves behind. */
#define GRACE_MICROSECONDS G_USEC_PER_SEC

struct run {
	struct launch launch;
	pid_t child; /* 0 once it has been reaped. */
	int status;
	int fatal_signal; /* One that we are to die of once the child has gone.
			   */
	sigset_t signals, old_mask;
	struct run_outcome outcome;
	GThread *waiter;
};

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
recording_environment(const char *directory, const char *live_path)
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
	environment = live_path != NULL ?
	    g_environ_setenv(environment, "MTCC_LIVE", live_path, true) :
	    g_environ_unsetenv(environment, "MTCC_LIVE");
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

/* Returns false if there are no children left. */
static bool
reap(struct run *run)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
		if (WIFEXITED(status))
			g_hash_table_add(
			    run->outcome.exited, GINT_TO_POINTER(pid));
		if (pid == run->child) {
			run->child = 0;
			run->status = status;
		}
	}
	return pid == 0;
}

/*
 * An interrupt from the terminal reaches the child by itself, and leaves us to
 * read what it recorded. Any other signal is passed on.
 */
static void
await_child(struct run *run)
{
	while (reap(run) && run->child != 0) {
		siginfo_t info;
		int number = sigwaitinfo(&run->signals, &info);

		if (number == -1 || number == SIGCHLD ||
		    (number != SIGHUP && info.si_code == SI_KERNEL))
			continue;
		kill(run->child, number);
		run->fatal_signal = number;
	}
}

static bool
is_recorders_helper(const char *pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%s/comm", pid);
	g_autofree char *name = NULL;

	return g_file_get_contents(path, &name, NULL, NULL) &&
	    g_strv_contains(
		(const char *[]){"mtcc-compress\n", "mtcc-timer\n", NULL},
		name);
}

/* The kernel gives orphans to a process's first thread. */
static void
list_orphans(GHashTable *orphans)
{
	g_autofree char *path =
	    g_strdup_printf("/proc/self/task/%d/children", getpid());
	g_autofree char *list = NULL;
	g_auto(GStrv) pids = NULL;

	g_hash_table_remove_all(orphans);
	if (!g_file_get_contents(path, &list, NULL, NULL)) {
		g_hash_table_add(orphans, GINT_TO_POINTER(-1));
		return;
	}
	pids = g_strsplit(g_strstrip(list), " ", 0);
	for (char **pid = pids; *pid != NULL; pid++)
		if (!is_recorders_helper(*pid))
			g_hash_table_add(
			    orphans, GINT_TO_POINTER(strtol(*pid, NULL, 10)));
}

/* A daemon may have yet to begin its trace, and may never end. */
static void
await_orphans(struct run *run)
{
	int64_t deadline = g_get_monotonic_time() + GRACE_MICROSECONDS;
	struct timespec step = {.tv_nsec = 20000000};

	while (reap(run)) {
		int number;

		list_orphans(run->outcome.left);
		if (g_hash_table_size(run->outcome.left) == 0 ||
		    g_get_monotonic_time() >= deadline)
			return;
		number = sigtimedwait(&run->signals, NULL, &step);
		if (number != -1 && number != SIGCHLD)
			return;
	}
	g_hash_table_remove_all(run->outcome.left);
}

static void *
await_run(void *argument)
{
	struct run *run = argument;

	await_child(run);
	if (run->fatal_signal != 0) {
		pthread_sigmask(SIG_SETMASK, &run->old_mask, NULL);
		raise(run->fatal_signal);
		pthread_sigmask(SIG_BLOCK, &run->signals, NULL);
	}
	await_orphans(run);
	if (run->launch.on_end != NULL)
		run->launch.on_end(run->launch.data);
	return NULL;
}

struct run *
run_start(struct launch launch)
{
	static const int awaited[] = {
	    SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
	g_auto(GStrv) environment =
	    recording_environment(launch.directory, launch.live_path);
	struct run *run = g_new(struct run, 1);

	*run = (struct run){.launch = launch,
	    .outcome = {g_get_monotonic_time() * 1000,
		g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)}};
	sigemptyset(&run->signals);
	for (size_t i = 0; i < G_N_ELEMENTS(awaited); i++)
		sigaddset(&run->signals, awaited[i]);
	signal(SIGCHLD, SIG_DFL);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	pthread_sigmask(SIG_BLOCK, &run->signals, &run->old_mask);
	run->child =
	    spawn(launch.argv, environment, launch.output, &run->old_mask);
	run->waiter = g_thread_new("waiter", await_run, run);
	return run;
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

static void
mark_traces(const struct run *run)
{
	g_autoptr(GPtrArray) paths = traces_in(run->launch.directory);
	unsigned left = g_hash_table_size(run->outcome.left);

	if (left != 0)
		notice("warning: %s left %u process%s running; give mttrace a "
		       "command that stays in the foreground",
		    run->launch.argv[0], left, left == 1 ? "" : "es");
	if (run->launch.live_path != NULL)
		g_ptr_array_add(paths, g_strdup(run->launch.live_path));
	run_mark_traces(paths, &run->outcome);
}

int
run_finish(struct run *run)
{
	int status;

	g_thread_join(run->waiter);
	prctl(PR_SET_CHILD_SUBREAPER, 0);
	pthread_sigmask(SIG_SETMASK, &run->old_mask, NULL);
	status = report(run->launch.argv[0], run->status);
	mark_traces(run);
	g_hash_table_unref(run->outcome.exited);
	g_hash_table_unref(run->outcome.left);
	g_free(run);
	return status;
}
