#include "file/write.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/uio.h>

#include "base/sys.h"

/* A chunk has a header, a body and some padding. */
enum { ZEROS_SIZE = 64 * KIB, PARTS_MAX = 3 * WRITE_BATCH_MAX };

/* Gathers consecutive bytes of the file, to write them in few system calls. */
struct gather {
	long fd, error;
	uint64_t start, end; /* Of the parts, in the file. */
	int count;
	struct iovec parts[PARTS_MAX];
};

static long
write_all(long fd, struct iovec *parts, int count, uint64_t offset)
{
	while (count > 0) {
		long written = sys_write(fd, parts, count, offset);

		if (written <= 0)
			return written == 0 ? -EIO : written;
		offset += written;
		for (; count > 0 && (size_t)written >= parts->iov_len; count--)
			written -= parts++->iov_len;
		if (count > 0) {
			parts->iov_base = (char *)parts->iov_base + written;
			parts->iov_len -= written;
		}
	}
	return 0;
}

static void
gather_flush(struct gather *gather)
{
	if (gather->error == 0)
		gather->error = write_all(
		    gather->fd, gather->parts, gather->count, gather->start);
	gather->start = gather->end;
	gather->count = 0;
}

static void
gather_add(struct gather *gather, const void *bytes, size_t size)
{
	if (size == 0)
		return;
	if (gather->count == PARTS_MAX)
		gather_flush(gather);
	gather->parts[gather->count++] = (struct iovec){(void *)bytes, size};
	gather->end += size;
}

/* Zeros are written too: a store to a hole is fatal once the disk is full. */
static void
gather_chunk(struct gather *gather, struct new_chunk *new)
{
	static char zeros[ZEROS_SIZE];
	uint64_t end = gather->end + chunk_extent(new->chunk.size);

	new->chunk.magic = CHUNK_MAGIC;
	new->chunk.frame_checksum = chunk_frame_checksum(&new->chunk);
	gather_add(gather, &new->chunk, sizeof(new->chunk));
	if (new->body != NULL)
		gather_add(gather, new->body, new->chunk.size);
	while (gather->end < end)
		gather_add(
		    gather, zeros, MIN(end - gather->end, sizeof(zeros)));
}

long
write_bytes(long fd, uint64_t offset, const void *bytes, size_t size)
{
	return write_all(fd, &(struct iovec){(void *)bytes, size}, 1, offset);
}

long
write_chunks(long fd, uint64_t offset, struct new_chunk *chunks, size_t count)
{
	struct gather gather = {.fd = fd, .start = offset, .end = offset};

	for (size_t i = 0; i < count; i++)
		gather_chunk(&gather, &chunks[i]);
	gather_flush(&gather);
	return gather.error;
}
