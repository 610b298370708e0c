#include "file/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/failure.h"

#define REMEDY "name a .mtt file that a program built by mtcc has written"
#define NEWER_READER \
	"use the mttrace that came with the mtcc that built the program, or a later one"

void
source_fail_too_new(const struct source *source, const char *what)
{
	fail(
	    "%s: the trace is too new: it has %s that this reader does not know; " NEWER_READER,
	    source->path, what);
}

size_t
source_read(
    const struct source *source, uint64_t offset, void *bytes, size_t size)
{
	size_t done = 0;

	while (done < size) {
		ssize_t got = pread(source->fd, (char *)bytes + done,
		    size - done, (off_t)(offset + done));

		if (got == 0)
			break;
		if (got > 0)
			done += got;
		else if (errno != EINTR)
			fail(
			    "%s: cannot read: %s; check the disk that it is on",
			    source->path, strerror(errno));
	}
	return done;
}

bool
source_read_body(const struct source *source, uint64_t offset,
    const struct chunk *chunk, byte_vector *body)
{
	offset += sizeof(*chunk);
	body->count =
	    offset < source->size ? MIN(chunk->size, source->size - offset) : 0;
	VECTOR_RESERVE(body, body->count + 1);
	body->count = source_read(source, offset, body->items, body->count);
	return body->count == chunk->size;
}

static uint64_t
open_file(struct source *source)
{
	struct stat status;

	/* A pipe with no writer must not block. */
	source->fd = open(source->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (source->fd < 0 || fstat(source->fd, &status) != 0)
		fail("%s: cannot open: %s; check the path and its permissions",
		    source->path, strerror(errno));
	if (!S_ISREG(status.st_mode))
		fail("%s: not a regular file; " REMEDY, source->path);
	return status.st_size;
}

static void
read_header(const struct source *source, struct file_header *header)
{
	size_t size = source_read(source, 0, header, sizeof(*header));

	if (size == 0)
		fail("%s: not a trace: the file is empty; " REMEDY,
		    source->path);
	if (memcmp(header->magic, FILE_MAGIC, MIN(size, FILE_MAGIC_SIZE)) != 0)
		fail("%s: not a trace; " REMEDY, source->path);
	if (size < sizeof(*header))
		fail("%s: the trace is cut short inside its header; "
		     "copy or record it again",
		    source->path);
	if (header->version == 0)
		fail(
		    "%s: the trace's header is damaged; copy or record it again",
		    source->path);
	if (header->version > FILE_VERSION)
		fail("%s: the trace is too new: it has format version %u, and "
		     "this reader knows up to version %d; " NEWER_READER,
		    source->path, header->version, FILE_VERSION);
}

/* In version 1, the command takes the rest of the header. */
static void
take_command(struct source *source)
{
	char *command =
	    (char *)&source->header + offsetof(struct file_header, command);
	size_t size = source->header.version == 1 ?
	    sizeof(source->header) - offsetof(struct file_header, command) :
	    sizeof(source->header.command);

	memcpy(source->command, command, size);
	memset(command, 0, size);
}

void
source_open(struct source *source, const char *path)
{
	source->path = path;
	source->size = open_file(source);
	read_header(source, &source->header);
	take_command(source);
}

void
source_reopen(struct source *source)
{
	struct file_header header;

	source_close(source);
	open_file(source);
	read_header(source, &header);
	if (header.pid != source->header.pid ||
	    header.start.ticks != source->header.start.ticks)
		fail("%s: another run replaced the trace while it was being "
		     "read; try again",
		    source->path);
}

void
source_close(struct source *source)
{
	if (source->fd >= 0)
		close(source->fd);
	source->fd = -1;
}

uint64_t
source_nanoseconds(const struct source *source, uint64_t ticks)
{
	struct file_clock start = source->header.start;
	struct file_clock latest = source->header.latest;

	if (ticks <= start.ticks || latest.ticks <= start.ticks ||
	    latest.nanoseconds <= start.nanoseconds)
		return start.nanoseconds;
	return start.nanoseconds +
	    (uint64_t)((unsigned __int128)(ticks - start.ticks) *
		(latest.nanoseconds - start.nanoseconds) /
		(latest.ticks - start.ticks));
}
