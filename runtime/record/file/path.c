#include "file/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "base/sys.h"
#include "base/text.h"
#include "state/recording.h"
#include "state/settings.h"

#define SUFFIX ".mtt"

enum {
	TRACE_MODE = 0600,
	OPEN_FLAGS = O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK,
	/*
	 * With a higher descriptor, each fork() would have a large table to
	 * copy.
	 */
	HIGH_DESCRIPTOR = 1024,
	LOWER_DESCRIPTORS_TRIED = 16,
	NAMES_TRIED = 100000
};

static struct trace {
	long fd;
	struct stat file;
	size_t given; /* Where the path starts, less the starting directory. */
	char path[PATH_MAX];
} traces[OUTPUT_COUNT];

static struct trace *
trace(void)
{
	return &traces[recording.output];
}

const char *
path_name(void)
{
	return trace()->path + trace()->given;
}

/*
 * A process may be allowed to use its working directory, but not to reach it by
 * its full name.
 */
static size_t
shortest_start(void)
{
	char here[PATH_MAX];

	here[0] = '\0';
	SYSCALL(SYS_getcwd, here, sizeof(here));
	return text_equals(here, settings.directory) ? trace()->given : 0;
}

static void
add_host(struct text *path)
{
	struct utsname host = {0};

	SYSCALL(SYS_uname, &host);
	text_add(path, host.nodename);
}

/* Returns whether the name has the process's ID in it. */
static bool
expand_pattern(struct text *path)
{
	bool has_pid = false;

	for (const char *at = settings.pattern; *at != '\0'; at++) {
		switch (*at == '%' ? *++at : '%') {
		case 'e':
			text_add(path, settings.name);
			break;
		case 'h':
			add_host(path);
			break;
		case 'p':
			text_add_number(path, SYSCALL(SYS_getpid));
			has_pid = true;
			break;
		default:
			at--;
			/* FALLTHROUGH */
		case '%':
			text_add_char(path, *at);
		}
	}
	return has_pid;
}

static void
drop_suffix(struct text *path)
{
	size_t length = sizeof(SUFFIX) - 1;

	if ((size_t)(path->at - trace()->path) >= length &&
	    text_equals(path->at - length, SUFFIX))
		path->at -= length;
}

static long
create(const struct text *path, size_t start)
{
	if (path->overflowed)
		return -ENAMETOOLONG;
	return SYSCALL(SYS_openat, AT_FDCWD, trace()->path + start,
	    OPEN_FLAGS | O_CREAT | O_EXCL, TRACE_MODE);
}

/* Tries STEM.mtt, STEM.2.mtt and so on, from number `*attempt`. */
static long
create_numbered(struct text stem, size_t start, unsigned *attempt)
{
	for (;; ++*attempt) {
		struct text path = stem;
		long fd;

		if (*attempt > 1) {
			text_add_char(&path, '.');
			text_add_number(&path, *attempt);
		}
		text_add(&path, SUFFIX);
		fd = create(&path, start);
		if (fd != -EEXIST || *attempt == NAMES_TRIED)
			return fd;
	}
}

/* A process that has replaced its image holds no lock, but still lives. */
static bool
owner_lives(long fd)
{
	struct file_header header;

	if (SYSCALL(SYS_flock, fd, LOCK_EX | LOCK_NB) == -EWOULDBLOCK)
		return true;
	return SYSCALL(SYS_pread64, fd, &header, sizeof(header)) ==
	    sizeof(header) &&
	    memcmp(header.magic, FILE_MAGIC, FILE_MAGIC_SIZE) == 0 &&
	    (header.state & FILE_EXITED) == 0 && header.signal == 0 &&
	    (pid_t)header.pid > 0 && SYSCALL(SYS_kill, header.pid, 0) != -ESRCH;
}

static bool
still_names(const char *name, long fd)
{
	struct stat named = {0};

	SYSCALL(SYS_newfstatat, AT_FDCWD, name, &named);
	return sys_is_same_file(fd, &named);
}

/* If several processes start together, the locks let only one have the name. */
static bool
take_name(const char *own, const char *wanted)
{
	long result = SYSCALL(
	    SYS_renameat2, AT_FDCWD, own, AT_FDCWD, wanted, RENAME_NOREPLACE);
	long old;
	bool is_taken;

	if (result == 0)
		return true;
	if (result != -EEXIST &&
	    SYSCALL(SYS_linkat, AT_FDCWD, own, AT_FDCWD, wanted) == 0)
		return SYSCALL(SYS_unlinkat, AT_FDCWD, own), true;
	if ((old = SYSCALL(SYS_openat, AT_FDCWD, wanted, OPEN_FLAGS)) < 0)
		return old == -ENOENT &&
		    SYSCALL(SYS_renameat, AT_FDCWD, own, AT_FDCWD, wanted) == 0;
	/* Renaming over a file would make the file system flush it. */
	is_taken = !owner_lives(old) && still_names(wanted, old) &&
	    SYSCALL(SYS_unlinkat, AT_FDCWD, wanted) == 0;
	SYSCALL(SYS_close, old);
	return is_taken && take_name(own, wanted);
}

static long
refusal_of(const char *name)
{
	struct stat file = {0};

	if (SYSCALL(SYS_newfstatat, AT_FDCWD, name, &file) < 0 ||
	    S_ISREG(file.st_mode))
		return 0;
	return S_ISDIR(file.st_mode) ? -EISDIR : -ENODEV;
}

/*
 * The file is created under a name of its own, and is then renamed, unless
 * another process is using the fixed name.
 */
static long
create_for_fixed_name(struct text path, size_t start, bool is_forked)
{
	char wanted[PATH_MAX];
	size_t size = path.at - trace()->path + 1;
	unsigned attempt = 1;
	long fd = refusal_of(trace()->path + start);

	if (fd < 0)
		return fd;
	memcpy(wanted, trace()->path, size);
	drop_suffix(&path);
	text_add_char(&path, '.');
	text_add_number(&path, SYSCALL(SYS_getpid));
	fd = create_numbered(path, start, &attempt);
	if (fd >= 0)
		SYSCALL(SYS_flock, fd, LOCK_EX | LOCK_NB);
	if (fd < 0 ||
	    (!is_forked && attempt == 1 &&
		take_name(trace()->path + start, wanted + start)))
		memcpy(trace()->path, wanted, size);
	return fd;
}

static long
create_for_own_name(struct text path, size_t start)
{
	unsigned attempt = 2;
	long fd = create(&path, start);

	if (fd != -EEXIST)
		return fd;
	drop_suffix(&path);
	return create_numbered(path, start, &attempt);
}

/*
 * A descriptor above the soft limit is one that the program could never have
 * used.
 */
static long
copy_past_limit(long fd, struct rlimit limit)
{
	struct rlimit raised = {limit.rlim_cur + 1, limit.rlim_max};
	long copy = SYSCALL(SYS_prlimit64, 0, RLIMIT_NOFILE, &raised);

	if (copy < 0)
		return copy;
	copy = SYSCALL(SYS_fcntl, fd, F_DUPFD_CLOEXEC, limit.rlim_cur);
	SYSCALL(SYS_prlimit64, 0, RLIMIT_NOFILE, &limit);
	return copy;
}

static long
move_high(long fd)
{
	struct rlimit limit = {0};
	long copy = SYSCALL(SYS_fcntl, fd, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);

	if (copy < 0 &&
	    SYSCALL(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit) == 0)
		copy = copy_past_limit(fd, limit);
	for (int i = 1; copy < 0 && i <= LOWER_DESCRIPTORS_TRIED; i++)
		copy =
		    SYSCALL(SYS_fcntl, fd, F_DUPFD_CLOEXEC, limit.rlim_cur - i);
	SYSCALL(SYS_close, fd);
	return copy < 0 ? -EMFILE : copy;
}

static long
adopt(long fd)
{
	SYSCALL(SYS_flock, fd, LOCK_EX | LOCK_NB);
	SYSCALL(SYS_fstat, fd, &trace()->file);
	if ((trace()->file.st_mode & ALLPERMS) != TRACE_MODE)
		SYSCALL(SYS_fchmod, fd, TRACE_MODE);
	if ((trace()->fd = move_high(fd)) < 0)
		path_remove();
	return trace()->fd;
}

long
path_create(bool is_forked)
{
	struct text path = TEXT_IN(trace()->path);
	size_t start;
	long fd;

	if (settings.pattern[0] != '/' && settings.directory[0] != '\0') {
		text_add(&path, settings.directory);
		text_add_char(&path, '/');
	}
	trace()->given = path.at - trace()->path;
	start = shortest_start();
	fd = expand_pattern(&path) ?
	    create_for_own_name(path, start) :
	    create_for_fixed_name(path, start, is_forked);
	return fd < 0 ? fd : adopt(fd);
}

long
path_claim(const char *name)
{
	struct text path = TEXT_IN(trace()->path);
	long fd = SYSCALL(SYS_openat, AT_FDCWD, name, OPEN_FLAGS);

	text_add(&path, name);
	trace()->given = 0;
	if (fd < 0)
		return fd;
	if (SYSCALL(SYS_flock, fd, LOCK_EX | LOCK_NB) == 0 &&
	    SYSCALL(SYS_fstat, fd, &trace()->file) == 0 &&
	    S_ISREG(trace()->file.st_mode) && trace()->file.st_size == 0)
		return trace()->fd = move_high(fd);
	SYSCALL(SYS_close, fd);
	return -EEXIST;
}

static long
reopen(void)
{
	long fd = SYSCALL(
	    SYS_openat, AT_FDCWD, trace()->path + shortest_start(), OPEN_FLAGS);

	if (fd < 0)
		return fd == -ENOENT ? -ESTALE : fd;
	if (sys_is_same_file(fd, &trace()->file))
		return move_high(fd);
	SYSCALL(SYS_close, fd);
	return -ESTALE;
}

long
path_descriptor(uint64_t size)
{
	struct stat file = {0};

	if (!sys_is_same_file(trace()->fd, &trace()->file) &&
	    (trace()->fd = reopen()) < 0)
		return trace()->fd;
	SYSCALL(SYS_fstat, trace()->fd, &file);
	return (uint64_t)file.st_size < size ? -ESTALE : trace()->fd;
}

void
path_close(enum output output)
{
	struct trace *closing = &traces[output];

	if (sys_is_same_file(closing->fd, &closing->file))
		SYSCALL(SYS_close, closing->fd);
	closing->fd = -1;
}

void
path_remove(void)
{
	path_close(recording.output);
	SYSCALL(SYS_unlinkat, AT_FDCWD, trace()->path + shortest_start());
}
