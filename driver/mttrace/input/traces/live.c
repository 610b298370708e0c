#include "input/traces/live.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/message.h"
#include "format/file.h"
#include "input/traces/launch.h"

/* A wake may come just before the wait that it was meant for. */
#define WAIT_NANOSECONDS 10000000

struct live {
	int fd;
	char *path;
	const char *name;
	struct file_header *header; /* Mapped, though the file starts empty. */
	struct run *run;
	atomic_bool is_over;
};

static struct live *running;

static void
wake(uint32_t *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

static void
note_end(void *argument)
{
	struct live *live = argument;

	live->is_over = true;
	wake(&live->header->rounds.published);
}

static void
lock(const struct live *live, short type)
{
	fcntl(
	    live->fd, F_OFD_SETLK, &(struct flock){.l_type = type, .l_len = 1});
}

/* After an error the program runs on unrecorded, and a shell expects us to
 * wait. */
static void
await_at_exit(void)
{
	struct live *live = g_steal_pointer(&running);

	if (live == NULL)
		return;
	lock(live, F_UNLCK);
	while (!live->is_over)
		g_usleep(WAIT_NANOSECONDS / 1000);
}

struct live *
live_start(char **argv, const char *directory)
{
	struct live *live = g_new0(struct live, 1);

	live->name = argv[0];
	live->fd = memfd_create("mttrace", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	live->header = mmap(NULL, sizeof(*live->header), PROT_READ | PROT_WRITE,
	    MAP_SHARED, live->fd, 0);
	if (live->header == MAP_FAILED)
		fail("cannot make shared memory: %s", strerror(errno));
	fcntl(live->fd, F_ADD_SEALS, F_SEAL_SHRINK);
	lock(live, F_WRLCK);
	live->path = g_strdup_printf("/proc/%d/fd/%d", getpid(), live->fd);
	live->run = run_start((struct launch){
	    argv, directory, STDERR_FILENO, live->path, note_end, live});
	running = live;
	atexit(await_at_exit);
	return live;
}

static bool
has_begun(const struct live *live)
{
	return lseek(live->fd, 0, SEEK_END) >= (off_t)sizeof(*live->header);
}

/* Returns false if the run is over instead. */
static bool
await_round(struct live *live)
{
	struct file_rounds *rounds = &live->header->rounds;
	uint32_t published;

	for (unsigned pause = 200; !has_begun(live);
	    pause = MIN(pause + pause / 4, WAIT_NANOSECONDS / 1000)) {
		if (live->is_over)
			return false;
		g_usleep(pause);
	}
	published = __atomic_fetch_add(&rounds->asked, 1, __ATOMIC_RELEASE);
	wake(&rounds->asked);
	while (!live->is_over) {
		if (__atomic_load_n(&rounds->published, __ATOMIC_ACQUIRE) !=
		    published)
			return true;
		syscall(SYS_futex, &rounds->published, FUTEX_WAIT, published,
		    &(struct timespec){.tv_nsec = WAIT_NANOSECONDS}, NULL, 0);
	}
	return false;
}

/* The descriptor stays open, because the reader opens the file through it. */
bool
live_advance(struct live *live, struct mt_reader *reader)
{
	bool is_last;

	if (!mt_release_round(reader))
		fail("%s", mt_error(reader));
	if ((is_last = !await_round(live))) {
		running = NULL;
		progress_clear();
		run_finish(live->run);
	}
	if (has_begun(live) &&
	    !mt_add_round(reader, live->path, live->name, is_last))
		fail("%s", mt_error(reader));
	if (is_last) {
		lock(live, F_UNLCK);
		munmap(live->header, sizeof(*live->header));
		g_free(live->path);
		g_free(live);
	}
	return !is_last;
}
