#include "input/traces/run_marks.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "format/file.h"

static bool
read_header(const char *path, struct file_header *header)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool is_read = pread(fd, header, sizeof(*header), 0) == sizeof(*header);

	close(fd);
	return is_read &&
	    memcmp(header->magic, FILE_MAGIC, FILE_MAGIC_SIZE) == 0;
}

/* A trace that cannot be marked stays as the recorder left it. */
static bool
add_flag(const char *path, uint32_t state, enum file_state flag)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool is_written =
	    pwrite(fd, &(uint32_t){state | flag}, sizeof(state),
		offsetof(struct file_header, state)) == sizeof(state);

	close(fd);
	return is_written;
}

void
run_mark_traces(GPtrArray *paths, const struct run_outcome *outcome)
{
	struct file_header header;
	const char *first = NULL;
	uint64_t first_time = UINT64_MAX;

	for (size_t i = 0; i < paths->len; i++) {
		if (!read_header(paths->pdata[i], &header) ||
		    header.start.nanoseconds < outcome->start_time)
			continue;
		g_hash_table_remove(
		    outcome->left, GUINT_TO_POINTER(header.pid));
		if (header.start.nanoseconds < first_time) {
			first_time = header.start.nanoseconds;
			first = paths->pdata[i];
		}
		if (header.signal == 0 &&
		    (header.state & (FILE_EXITED | FILE_EXECUTED)) == 0 &&
		    g_hash_table_contains(
			outcome->exited, GUINT_TO_POINTER(header.pid)))
			add_flag(paths->pdata[i], header.state, FILE_EXITED);
	}
	if (g_hash_table_size(outcome->left) != 0 && first != NULL &&
	    read_header(first, &header))
		add_flag(first, header.state, FILE_LEFT_CHILD);
}
