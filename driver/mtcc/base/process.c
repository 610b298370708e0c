#include <sys/prctl.h>
#include <sys/wait.h>

#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/process.h"
#include "base/words.h"

pid_t
process_fork(void)
{
	sigset_t all, old;
	pid_t parent = getpid(), child;

	/* Signals are blocked until each side has updated its cleanup list. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &old);
	if ((child = fork()) == -1)
		err(EXIT_FAILURE, "cannot start a process");
	if (child == 0) {
		cleanup_reset();
		signal(SIGTERM, SIG_DFL);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (getppid() != parent)
			_exit(EXIT_FAILURE);
	} else {
		cleanup_add_child(child);
	}
	sigprocmask(SIG_SETMASK, &old, NULL);
	return child;
}

static void
redirect(int from, int to)
{
	if (from != 0)
		dup2(from, to);
}

static _Noreturn void
execute(const char *const *argv)
{
	execvp(argv[0], (char **)argv);
	if (errno == E2BIG)
		execlp(
		    argv[0], argv[0], words_to_response_file(argv + 1), NULL);
	warn("cannot run %s", argv[0]);
	_exit(EXIT_FAILURE);
}

pid_t
process_start(GPtrArray *command, struct process_setup setup)
{
	pid_t child = process_fork();

	if (child != 0)
		return child;
	redirect(setup.input, STDIN_FILENO);
	redirect(setup.output, STDOUT_FILENO);
	redirect(setup.errors, STDERR_FILENO);
	if (setup.environment != NULL)
		environ = setup.environment;
	execute(words_list(command));
}

int
process_wait(pid_t child)
{
	int status;

	while (waitpid(child, &status, 0) == -1) {
		if (errno != EINTR)
			err(EXIT_FAILURE, "cannot wait for a process");
	}
	cleanup_forget_child(child);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

int
process_run(GPtrArray *command, struct process_setup setup)
{
	return process_wait(process_start(command, setup));
}

void
process_cancel(pid_t child)
{
	kill(child, SIGKILL);
	process_wait(child);
}
