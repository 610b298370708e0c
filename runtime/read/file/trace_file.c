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
trace_file_fail_too_new(const struct trace_file *file, const char *what)
{
	fail(
	    "%s: the trace is too new: it has %s that this reader does not know; " NEWER_READER,
	    file->path, what);
}

size_t
trace_file_read(
    const struct trace_file *file, uint64_t offset, void *bytes, size_t size)
{
	size_t done = 0;

	while (done < size) {
		ssize_t got = pread(file->fd, (char *)bytes + done, size - done,
		    (off_t)(offset + done));

		if (got == 0)
			break;
		if (got > 0)
			done += got;
		else if (errno != EINTR)
			fail(
			    "%s: cannot read: %s; check the disk that it is on",
			    file->path, strerror(errno));
	}
	return done;
}

bool
trace_file_read_body(const struct trace_file *file, uint64_t offset,
    const struct chunk *chunk, byte_vector *body)
{
	offset += sizeof(*chunk);
	body->count =
	    offset < file->size ? MIN(chunk->size, file->size - offset) : 0;
	VECTOR_RESERVE(body, body->count + 1);
	body->count = trace_file_read(file, offset, body->items, body->count);
	return body->count == chunk->size;
}

static uint64_t
open_file(struct trace_file *file)
{
	struct stat status;

	/* A pipe with no writer must not block. */
	file->fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (file->fd < 0 || fstat(file->fd, &status) != 0)
		fail("%s: cannot open: %s; check the path and its permissions",
		    file->path, strerror(errno));
	if (!S_ISREG(status.st_mode))
		fail("%s: not a regular file; " REMEDY, file->path);
	return status.st_size;
}

static void
read_header(const struct trace_file *file, struct file_header *header)
{
	size_t size = trace_file_read(file, 0, header, sizeof(*header));

	if (size == 0)
		fail("%s: not a trace: the file is empty; " REMEDY, file->path);
	if (memcmp(header->magic, FILE_MAGIC, MIN(size, FILE_MAGIC_SIZE)) != 0)
		fail("%s: not a trace; " REMEDY, file->path);
	if (size < sizeof(*header))
		fail("%s: the trace is cut short inside its header; "
		     "copy or record it again",
		    file->path);
	if (header->version == 0)
		fail(
		    "%s: the trace's header is damaged; copy or record it again",
		    file->path);
	if (header->version > FILE_VERSION)
		fail("%s: the trace is too new: it has format version %u, and "
		     "this reader knows up to version %d; " NEWER_READER,
		    file->path, header->version, FILE_VERSION);
}

/* In version 1, the command takes the rest of the header. */
static void
take_command(struct trace_file *file)
{
	char *command =
	    (char *)&file->header + offsetof(struct file_header, command);
	size_t size = file->header.version == 1 ?
	    sizeof(file->header) - offsetof(struct file_header, command) :
	    sizeof(file->header.command);

	memcpy(file->command, command, size);
	memset(command, 0, size);
}

void
trace_file_open(struct trace_file *file, const char *path)
{
	file->path = path;
	file->size = open_file(file);
	read_header(file, &file->header);
	take_command(file);
}

void
trace_file_reopen(struct trace_file *file)
{
	struct file_header header;

	trace_file_close(file);
	open_file(file);
	read_header(file, &header);
	if (header.pid != file->header.pid ||
	    header.start.ticks != file->header.start.ticks)
		fail("%s: another run replaced the trace while it was being "
		     "read; try again",
		    file->path);
}

void
trace_file_close(struct trace_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	file->fd = -1;
}

struct clock_rate
trace_file_rate(const struct trace_file *file)
{
	struct file_clock start = file->header.start;
	struct file_clock latest = file->header.latest;

	if (latest.ticks <= start.ticks ||
	    latest.nanoseconds <= start.nanoseconds)
		return (struct clock_rate){start, {.ticks = 1}};
	return (struct clock_rate){start,
	    {latest.ticks - start.ticks,
		latest.nanoseconds - start.nanoseconds}};
}

static uint64_t
scale(uint64_t value, uint64_t origin, uint64_t numerator, uint64_t denominator)
{
	if (value <= origin || denominator == 0)
		return 0;
	return (unsigned __int128)(value - origin) * numerator / denominator;
}

uint64_t
trace_file_nanoseconds(const struct trace_file *file, uint64_t ticks)
{
	struct clock_rate rate = trace_file_rate(file);

	return rate.start.nanoseconds +
	    scale(ticks, rate.start.ticks, rate.span.nanoseconds,
		rate.span.ticks);
}

uint64_t
trace_file_ticks(const struct trace_file *file, uint64_t nanoseconds)
{
	struct clock_rate rate = trace_file_rate(file);

	return rate.start.ticks +
	    scale(nanoseconds, rate.start.nanoseconds, rate.span.ticks,
		rate.span.nanoseconds);
}
