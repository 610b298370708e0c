#include "file/output.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <time.h>

#include "base/text.h"
#include "file/mapping.h"
#include "file/path.h"
#include "file/quota.h"
#include "state/recording.h"
#include "state/settings.h"
#include "state/thread.h"

enum { ZEROS_SIZE = 64 * KIB, PARTS_MAX = 18 };

struct file_header *output_header;

static uint64_t file_size;

static struct file_clock
read_clock(void)
{
	struct timespec now = {0};
	uint64_t before = arch_ticks();

	SYSCALL(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
	return (struct file_clock){
	    .ticks = before + (arch_ticks() - before) / 2,
	    .nanoseconds = now.tv_sec * 1000000000 + now.tv_nsec,
	};
}

void
output_note_time(void)
{
	if (output_header != NULL)
		output_header->latest = read_clock();
}

void
output_set_state(uint32_t added, uint32_t removed)
{
	if (output_header == NULL)
		return;
	__atomic_and_fetch(&output_header->state, ~removed, __ATOMIC_RELAXED);
	__atomic_or_fetch(&output_header->state, added, __ATOMIC_RELAXED);
}

/* Returns false if it had already stopped. */
static bool
stop_recording(void)
{
	if (atomic_exchange(&recording.state, RECORDING_STOPPED) ==
	    RECORDING_STOPPED)
		return false;
	threads_announce_change();
	return true;
}

void
output_fail(long error)
{
	if (error == -ESTALE)
		mappings_drop_missing();
	if (!stop_recording())
		return;
	output_set_state(FILE_UNWRITABLE, 0);
	print_warning("cannot write the trace ", path_name(), ": ",
	    text_of_error(error),
	    output_header == NULL ? "; nothing is recorded" :
				    "; recording has stopped",
	    " (MTCC_OUT chooses another place)");
}

static void
stop_at_limit(bool is_first)
{
	if (!stop_recording())
		return;
	output_set_state(FILE_AT_LIMIT, 0);
	if (is_first)
		print_warning("the trace ", path_name(),
		    " has reached its size limit, so recording has stopped; "
		    "raise MTCC_LIMIT, or set MTCC_RING to keep the end of the run");
}

/* Returns the descriptor to write `size` more bytes to, or -1. */
static long
make_room(uint64_t size)
{
	enum quota_answer answer;
	long fd;

	if (recording.state != RECORDING_STARTED)
		return -1;
	if ((fd = path_descriptor(file_size)) < 0) {
		output_fail(fd);
		return -1;
	}
	if ((answer = quota_take(fd, size)) == QUOTA_GRANTED)
		return fd;
	if (answer == QUOTA_DISK_FULL)
		output_fail(-ENOSPC);
	else
		stop_at_limit(answer == QUOTA_JUST_SPENT);
	return -1;
}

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

/* Zeros are written too: a store to a hole is fatal once the disk is full. */
static long
write_chunk(long fd, struct chunk *chunk, const void *body)
{
	static char zeros[ZEROS_SIZE];
	struct iovec parts[PARTS_MAX] = {{chunk, sizeof(*chunk)},
	    {(void *)body, body == NULL ? 0 : chunk->size}};
	uint64_t start = file_size, end = start + chunk_extent(chunk->size);
	uint64_t at = start + sizeof(*chunk) + parts[1].iov_len;
	long error;

	for (int count = 2;; count = 0, start = at) {
		for (; at < end && count < PARTS_MAX;
		    at += parts[count++].iov_len)
			parts[count] =
			    (struct iovec){zeros, MIN(end - at, sizeof(zeros))};
		if ((error = write_all(fd, parts, count, start)) < 0 ||
		    at == end)
			return error;
	}
}

/* Returns the descriptor, or -1. */
static long
append(struct chunk *chunk, const void *body)
{
	long fd = make_room(chunk_extent(chunk->size)), error;

	if (fd < 0)
		return -1;
	chunk->magic = CHUNK_MAGIC;
	chunk->frame_checksum = chunk_frame_checksum(chunk);
	if ((error = write_chunk(fd, chunk, body)) < 0) {
		SYSCALL(SYS_ftruncate, fd, file_size);
		output_fail(error);
		return -1;
	}
	file_size += chunk_extent(chunk->size);
	output_header->size = file_size;
	output_note_time();
	return fd;
}

bool
output_append(struct chunk chunk, const void *body)
{
	return append(&chunk, body) >= 0;
}

bool
output_describe(
    enum chunk_type type, uint32_t id, const void *body, uint32_t size)
{
	struct chunk chunk = {
	    .type = type, .size = size, .id = id, .log_size = size};

	chunk.checksum = chunk_checksum(&chunk, body);
	return output_append(chunk, body);
}

/* Appends an idle buffer, so that the next chunk can be mapped at `address`. */
static bool
pad_to_match(const void *address)
{
	uint32_t size =
	    ((uintptr_t)address - file_size - sizeof(struct chunk)) % PAGE;

	return output_append(
	    (struct chunk){.type = CHUNK_LIVE, .size = size}, NULL);
}

struct chunk *
output_map(struct chunk chunk, void *address)
{
	uint64_t extent = chunk_extent(chunk.size);
	long fd, mapped;

	if ((address != NULL && !pad_to_match(address)) ||
	    (fd = append(&chunk, NULL)) < 0)
		return NULL;
	if ((mapped = mapping_add(fd, file_size - extent, extent, address)) <
	    0) {
		output_fail(mapped);
		return NULL;
	}
	return (struct chunk *)mapped;
}

static long
start_file(long fd)
{
	struct file_header header = {
	    .version = FILE_VERSION,
	    .state = settings.ring != 0 ? FILE_IS_RING : 0,
	    .size = sizeof(header),
	    .start = read_clock(),
	    .pid = SYSCALL(SYS_getpid),
	    .parent_pid = SYSCALL(SYS_getppid),
	    .stack_start = settings.stack_start,
	};
	long error;

	memcpy(header.magic, FILE_MAGIC, FILE_MAGIC_SIZE);
	header.latest = header.start;
	memcpy(header.command, settings.command, sizeof(header.command));
	error = write_all(fd, &(struct iovec){&header, sizeof(header)}, 1, 0);
	return error < 0 ? error : mapping_add(fd, 0, sizeof(header), NULL);
}

bool
output_open(bool is_forked)
{
	long fd, mapped;

	if (!quota_start(sizeof(*output_header)))
		return false;
	if ((fd = path_create(is_forked)) < 0) {
		output_fail(fd);
		return false;
	}
	if ((mapped = start_file(fd)) < 0) {
		path_remove();
		output_fail(mapped);
		return false;
	}
	output_header = (struct file_header *)mapped;
	file_size = sizeof(*output_header);
	return true;
}

void
output_disown(void)
{
	if (output_header != NULL)
		path_close();
	output_header = NULL;
	mappings_disown();
}
