#include "file/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "base/text.h"
#include "file/mapping.h"
#include "file/path.h"
#include "file/quota.h"
#include "state/settings.h"
#include "state/thread.h"

_Atomic(struct file_header *) output_headers[OUTPUT_COUNT], output_header;

static uint64_t file_size;
static bool is_live;

/* The process's own trace, while a window is open. */
static struct {
	uint64_t size;
	enum recording_state state;
} set_aside;

/*
 * After a fork, the parent's header stays mapped so that the child can mark it
 * if the child cannot make a trace.
 */
static struct file_header *parent_header;

static struct file_clock
read_clock(void)
{
	uint64_t before = arch_ticks(), now = sys_nanoseconds();

	return (struct file_clock){before + (arch_ticks() - before) / 2, now};
}

void
output_note_time(void)
{
	struct file_header *header = output_header;

	if (header != NULL)
		header->latest = read_clock();
}

static void
set_state(struct file_header *header, uint32_t added, uint32_t removed)
{
	if (header == NULL)
		return;
	__atomic_and_fetch(&header->state, ~removed, __ATOMIC_RELAXED);
	__atomic_or_fetch(&header->state, added, __ATOMIC_RELAXED);
}

void
output_set_state(uint32_t added, uint32_t removed)
{
	set_state(output_header, added, removed);
}

void
output_set_ending(uint32_t added, uint32_t removed)
{
	for (int output = 0; output < OUTPUT_COUNT; output++)
		set_state(output_headers[output], added, removed);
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
	const char *outcome;

	if (error == -ESTALE)
		mappings_drop_missing();
	if (!stop_recording())
		return;
	output_set_state(FILE_UNWRITABLE, 0);
	/* The trouble with a window is for mttrace to report. */
	if (recording.output == OUTPUT_WINDOW)
		return;
	outcome = output_header == NULL ? "; nothing is recorded" :
					  "; recording has stopped";
	if (error == -ENOMEM)
		print_warning("out of memory", outcome,
		    " (the recorder needs a few MiB of address space for each thread; see ulimit -v)");
	else
		print_warning("cannot write the trace ", path_name(), ": ",
		    text_of_error(error), outcome,
		    " (MTCC_OUT chooses another place)");
}

static void
stop_at_limit(bool is_first)
{
	if (!stop_recording())
		return;
	output_set_state(FILE_AT_LIMIT, 0);
	if (is_first && recording.output == OUTPUT_OWN)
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

/* Returns the descriptor, or -1. */
static long
append(struct new_chunk *chunks, size_t count)
{
	uint64_t size = 0;
	long fd, error;

	for (size_t i = 0; i < count; i++)
		size += chunk_extent(chunks[i].chunk.size);
	if ((fd = make_room(size)) < 0)
		return -1;
	if ((error = write_chunks(fd, file_size, chunks, count)) < 0) {
		SYSCALL(SYS_ftruncate, fd, file_size);
		output_fail(error);
		return -1;
	}
	file_size += size;
	__atomic_store_n(&output_header->size, file_size, __ATOMIC_RELEASE);
	output_note_time();
	return fd;
}

bool
output_append_batch(struct new_chunk *chunks, size_t count)
{
	return append(chunks, count) >= 0;
}

bool
output_append(struct chunk chunk, const void *body)
{
	return output_append_batch(&(struct new_chunk){chunk, body}, 1);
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
	    ((uintptr_t)address - file_size - sizeof(struct chunk)) %
	    sys_page_size();

	return output_append(
	    (struct chunk){.type = CHUNK_LIVE, .size = size}, NULL);
}

struct chunk *
output_map(struct chunk chunk, void *address)
{
	uint64_t extent = chunk_extent(chunk.size);
	long fd, mapped;

	if ((address != NULL && !pad_to_match(address)) ||
	    (fd = append(&(struct new_chunk){chunk, NULL}, 1)) < 0)
		return NULL;
	if ((mapped = mapping_add(fd, file_size - extent, extent, address)) <
	    0) {
		output_fail(mapped);
		return NULL;
	}
	return output_describe(CHUNK_SENTINEL, 0, "", 0) ?
	    (struct chunk *)mapped :
	    NULL;
}

static long
start_file(long fd, uint32_t state)
{
	struct file_header header = {
	    .version = FILE_VERSION,
	    .state = state,
	    .size = sizeof(header),
	    .start = read_clock(),
	    .pid = SYSCALL(SYS_getpid),
	    .parent_pid = SYSCALL(SYS_getppid),
	    .threads = recording.threads,
	    .stack_start = settings.stack_start,
	};
	long error;

	memcpy(header.magic, FILE_MAGIC, FILE_MAGIC_SIZE);
	header.latest = header.start;
	memcpy(header.command, settings.command, sizeof(header.command));
	error = write_bytes(fd, 0, &header, sizeof(header));
	if (error < 0 || (error = mapping_add(fd, 0, sizeof(header), NULL)) < 0)
		return error;
	output_header = output_headers[recording.output] = (void *)error;
	file_size = sizeof(header);
	recording.state = RECORDING_STARTED;
	return 0;
}

static bool
open_live(void)
{
	long fd;

	if (settings.live_path[0] == '\0' ||
	    (fd = path_claim(settings.live_path)) < 0)
		return false;
	if (start_file(fd, FILE_IS_LIVE) == 0)
		return true;
	path_close(OUTPUT_OWN);
	return false;
}

static void
open_own(bool is_forked)
{
	long fd, error;

	if (settings.is_off ||
	    !quota_start(
		settings.limit, settings.spent, sizeof(*output_header))) {
		recording.state = RECORDING_STOPPED;
		return;
	}
	if ((is_live = !is_forked && open_live()))
		return;
	if ((fd = path_create(is_forked)) < 0) {
		output_fail(fd);
	} else if ((error = start_file(
			fd, settings.ring != 0 ? FILE_IS_RING : 0)) < 0) {
		path_remove();
		output_fail(error);
	}
}

static void
forget_parent_header(void)
{
	if (parent_header != NULL)
		sys_map_over(parent_header, sizeof(*parent_header));
	parent_header = NULL;
}

void
output_open(bool is_forked)
{
	open_own(is_forked);
	if (recording.state != RECORDING_STARTED)
		set_state(parent_header, FILE_LOST_CHILD, 0);
	forget_parent_header();
}

long
output_open_window(const char *path, uint64_t limit)
{
	long result;

	set_aside.size = file_size;
	set_aside.state = recording.state;
	output_header = NULL;
	recording.output = OUTPUT_WINDOW;
	recording.generation++;
	quota_start(limit, NULL, sizeof(*output_header));
	if ((result = path_claim(path)) >= 0)
		result = start_file(result, FILE_IS_WINDOW);
	if (result < 0)
		output_close_window();
	return result;
}

static void
close_output(enum output output, const void *spared)
{
	output_headers[output] = NULL;
	path_close(output);
	mappings_close(output, spared);
}

void
output_close_window(void)
{
	output_note_time();
	output_set_state(FILE_WINDOW_CLOSED, 0);
	output_header = output_headers[OUTPUT_OWN];
	file_size = set_aside.size;
	recording.state = set_aside.state;
	recording.output = OUTPUT_OWN;
	recording.generation++;
	close_output(OUTPUT_WINDOW, NULL);
}

bool
output_is_live(void)
{
	return is_live && recording.output == OUTPUT_OWN;
}

bool
output_has_reader(void)
{
	struct flock lock = {.l_type = F_WRLCK, .l_len = 1};
	long fd = path_descriptor(0);

	if (fd >= 0 && SYSCALL(SYS_fcntl, fd, F_OFD_GETLK, &lock) == 0 &&
	    lock.l_type != F_UNLCK)
		return true;
	if (stop_recording())
		output_set_state(FILE_UNWRITABLE, 0);
	return false;
}

void
output_disown(void)
{
	forget_parent_header();
	parent_header = output_headers[OUTPUT_OWN];
	output_header = NULL;
	is_live = false;
	for (int output = 0; output < OUTPUT_COUNT; output++)
		if (output_headers[output] != NULL)
			close_output(output, parent_header);
}
