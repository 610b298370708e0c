#include "input/traces/attach.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/message.h"
#include "format/control.h"
#include "format/file.h"
#include "format/size.h"

#define MILLISECOND UINT64_C(1000000)

/* A process that has not closed its window by then is taken to be idle. */
#define CLOSING_TIME (100 * MILLISECOND)

/* Writing the blocks of a large heap takes time. */
#define OPENING_TIME_MAX (120000 * MILLISECOND)

struct attachment {
	pid_t pid;
	int segment;
	struct control *control;
	uint32_t request;
	char *path;
	int fd;
};

static uint64_t
now(void)
{
	return g_get_monotonic_time() * 1000;
}

static __attribute__((noreturn)) void
fail_for_permission(pid_t pid)
{
	fail("--pid=%d: permission denied; only the user who started it, or "
	     "root, may record it",
	    pid);
}

static char *
read_of_process(pid_t pid, const char *name)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
	char *text;

	if (g_file_get_contents(path, &text, NULL, NULL))
		return text;
	if (kill(pid, 0) == -1 && errno == ESRCH)
		fail("--pid=%d: there is no such process", pid);
	fail_for_permission(pid);
}

static bool
try_segment(struct attachment *to, int id)
{
	struct shmid_ds segment;
	bool is_known = shmctl(id, IPC_STAT, &segment) == 0;
	struct control *control;

	if (!is_known && errno == EACCES)
		fail_for_permission(to->pid);
	if (!is_known || segment.shm_cpid != to->pid ||
	    segment.shm_segsz != sizeof(*control) ||
	    (control = shmat(id, NULL, 0)) == (void *)-1)
		return false;
	if (control->magic != CONTROL_MAGIC) {
		shmdt(control);
		return false;
	}
	to->segment = id;
	to->control = control;
	return true;
}

/* The fifth field of a mapping is its inode, which for a segment is its id. */
static void
find_control_page(struct attachment *to)
{
	g_autofree char *maps = read_of_process(to->pid, "maps");
	g_auto(GStrv) lines = g_strsplit(maps, "\n", 0);

	for (char **line = lines; *line != NULL; line++) {
		g_auto(GStrv) fields = g_strsplit(*line, " ", 6);

		if (g_strv_length(fields) == 6 &&
		    strstr(fields[5], "/SYSV") != NULL &&
		    try_segment(to, (int)strtol(fields[4], NULL, 10)))
			return;
	}
	fail(
	    "--pid=%d: the process is not standing by; build it with mtcc "
	    "--mt-standby, or build it with mtcc and start it with MTCC_START=paused",
	    to->pid);
}

/* A process that was killed, and not yet waited for, has no mappings. */
static bool
is_attached(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
	g_autofree char *maps = NULL;

	if (g_file_get_contents(path, &maps, NULL, NULL))
		return strstr(maps, "/SYSV") != NULL;
	return kill(pid, 0) == 0 || errno == EPERM;
}

static void
take_turn(const struct attachment *to)
{
	int32_t other = to->control->asker;

	if ((other > 0 && is_attached(other)) ||
	    !atomic_compare_exchange_strong(
		&to->control->asker, &other, getpid()))
		fail(
		    "--pid=%d: process %d is recording it; try again when that has finished",
		    to->pid, other);
}

/* Root may record another user's process, which must be able to open the file.
 */
static void
give_to_owner(const struct attachment *to)
{
	g_autofree char *status = read_of_process(to->pid, "status");
	const char *line = strstr(status, "\nUid:");
	char *effective;

	if (geteuid() != 0 || line == NULL)
		return;
	(void)strtoul(line + strlen("\nUid:"), &effective, 10);
	if (fchown(to->fd, strtoul(effective, NULL, 10), -1) == -1)
		fail("%s: cannot change its owner: %s", to->path,
		    strerror(errno));
}

static void
create_file(struct attachment *to, const char *directory)
{
	g_autofree char *name = read_of_process(to->pid, "comm");
	g_autofree char *absolute = g_canonicalize_filename(directory, NULL);

	g_strcanon(g_strchomp(name),
	    G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-_.", '_');
	for (unsigned n = 1;
	    to->path == NULL || (to->fd == -1 && errno == EEXIST); n++) {
		g_free(to->path);
		to->path = g_strdup_printf(
		    "%s/%s.%d.window%u.mtt", absolute, name, to->pid, n);
		to->fd =
		    open(to->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	}
	if (to->fd == -1)
		fail("%s: cannot create it: %s", to->path, strerror(errno));
	give_to_owner(to);
}

static uint64_t
size_limit(void)
{
	const char *value = getenv("MTCC_LIMIT");
	uint64_t limit = FILE_DEFAULT_LIMIT;

	if (value != NULL && *value != '\0' && !size_parse(value, &limit))
		fail(
		    "MTCC_LIMIT=%s: give a size such as 500M or 2G, or 0 for none",
		    value);
	return limit;
}

static void
ask(struct attachment *to, uint64_t nanoseconds, uint64_t limit)
{
	struct control *control = to->control;

	control->limit = limit;
	g_strlcpy(control->path, to->path, sizeof(control->path));
	control->deadline = now() + nanoseconds;
	to->request = ++control->asked;
	__atomic_store_n(
	    &control->switches.runs_traced, true, __ATOMIC_SEQ_CST);
}

static bool
has_gone(const struct attachment *to)
{
	struct shmid_ds segment;

	return shmctl(to->segment, IPC_STAT, &segment) == 0 &&
	    segment.shm_nattch == 1;
}

static bool
has_begun(const struct attachment *to)
{
	return lseek(to->fd, 0, SEEK_END) > 0;
}

/* Returns a signal that mttrace must raise again after cleaning up, or 0. */
static int
await_closing(const struct attachment *to, const sigset_t *signals)
{
	struct control *control = to->control;
	struct timespec step = {.tv_nsec = 5 * MILLISECOND};
	uint64_t start = now(), end = UINT64_MAX;

	while (control->closed != to->request && !has_gone(to)) {
		bool is_opening =
		    control->answered != to->request && has_begun(to);
		uint64_t deadline = end != UINT64_MAX ? end : control->deadline;
		int number;

		if (now() >
		    deadline + (is_opening ? OPENING_TIME_MAX : CLOSING_TIME))
			break;
		progress_show(
		    (double)(now() - start) / (double)MAX(deadline - start, 1));
		if ((number = sigtimedwait(signals, NULL, &step)) == -1)
			continue;
		if (number != SIGINT || end != UINT64_MAX)
			return number;
		end = now();
		control->deadline = 0;
	}
	return 0;
}

/*
 * An idle process still has the file mapped, and would add a little when it
 * woke. So a copy takes the file's place.
 */
static void
close_for_idle_process(const struct attachment *to)
{
	struct file_header header;
	off_t at = 0;
	int copy;

	if (pread(to->fd, &header, sizeof(header), 0) != sizeof(header) ||
	    unlink(to->path) == -1 ||
	    (copy = open(to->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		 0600)) == -1)
		fail("%s: cannot copy it: %s", to->path, strerror(errno));
	while ((uint64_t)at < header.size &&
	    copy_file_range(to->fd, &at, copy, NULL, header.size - at, 0) > 0)
		continue;
	header.state |= FILE_WINDOW_CLOSED;
	if ((uint64_t)at < header.size ||
	    pwrite(copy, &header, sizeof(header), 0) != sizeof(header) ||
	    close(copy) == -1)
		fail("%s: cannot copy it: %s", to->path, strerror(errno));
}

static __attribute__((noreturn)) void
explain_no_trace(const struct attachment *to)
{
	const struct control *control = to->control;
	bool is_answered = control->answered == to->request;

	unlink(to->path);
	if (is_answered && control->refusal == CONTROL_IS_RECORDING)
		fail(
		    "--pid=%d: the process is recording a trace of its own; read "
		    "that, or have it call mtcc_pause()",
		    to->pid);
	if (is_answered && control->refusal == CONTROL_CANNOT_WRITE)
		fail(
		    "--pid=%d: the process cannot write %s: %s; use a directory "
		    "that it can reach, through TMPDIR or record's -o",
		    to->pid, to->path, strerror(control->error));
	if (has_gone(to))
		fail("--pid=%d: the process ended before it recorded anything",
		    to->pid);
	fail("--pid=%d: the process entered no traced code in that time; give "
	     "it work to do, or raise --duration",
	    to->pid);
}

char *
attach_record(pid_t pid, uint64_t nanoseconds, const char *directory)
{
	struct attachment to = {.pid = pid};
	uint64_t limit = size_limit();
	sigset_t signals, mask;
	int fatal;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGHUP);
	find_control_page(&to);
	take_turn(&to);
	create_file(&to, directory);
	sigprocmask(SIG_BLOCK, &signals, &mask);
	ask(&to, nanoseconds, limit);
	fatal = await_closing(&to, &signals);
	to.control->deadline = 0;
	progress_clear();
	sigprocmask(SIG_SETMASK, &mask, NULL);
	if (fatal != 0)
		raise(fatal);
	if (!has_begun(&to))
		explain_no_trace(&to);
	if (to.control->closed != to.request && !has_gone(&to))
		close_for_idle_process(&to);
	to.control->asker = 0;
	shmdt(to.control);
	close(to.fd);
	return to.path;
}
