#include "process/regions.h"

#include <fcntl.h>

#include "base/sys.h"
#include "base/text.h"

/* Enough of a line for all its fields, and the start of its path. */
#define LINE_KEPT 128

struct maps_reader {
	struct regions *regions;
	uint64_t stack_top;
	uint64_t
	    program; /* The first file that is mapped: its inode's digits. */
	char line[LINE_KEPT];
	size_t length;
};

static const char *
read_hex(const char *at, uint64_t *number)
{
	for (*number = 0;
	    (*at >= '0' && *at <= '9') || (*at >= 'a' && *at <= 'f'); at++)
		*number =
		    *number * 16 + (*at <= '9' ? *at - '0' : *at - 'a' + 10);
	return at + (*at != '\0');
}

static const char *
next_field(const char *at)
{
	while (*at != ' ' && *at != '\0')
		at++;
	while (*at == ' ')
		at++;
	return at;
}

/* A line is "start-end rwxp offset device inode path". */
static bool
add_line(struct maps_reader *reader)
{
	struct regions *regions = reader->regions;
	struct region region;
	uint64_t inode;
	const char *modes =
	    read_hex(read_hex(reader->line, &region.start), &region.end);
	const char *field = next_field(next_field(next_field(modes)));
	const char *path = next_field(field);
	bool is_stack = text_after(path, "[stack]") != NULL;

	read_hex(field, &inode);
	if (reader->program == 0)
		reader->program = inode;
	if (modes[0] != 'r' || (modes[1] != 'w' && *path != '\0') ||
	    (modes[3] == 's' && text_after(path, "/dev/zero") == NULL))
		return true;
	if (regions->count == REGIONS_MAX)
		return false;
	if (is_stack &&
	    reader->stack_top - region.start < region.end - region.start)
		region.start = reader->stack_top;
	region.may_hold_blocks =
	    !is_stack && (inode == 0 || inode == reader->program);
	regions->bytes += region.end - region.start;
	regions->items[regions->count++] = region;
	return true;
}

static bool
add_text(struct maps_reader *reader, const char *text, long size)
{
	for (long i = 0; i < size; i++) {
		if (text[i] != '\n') {
			if (reader->length < LINE_KEPT - 1)
				reader->line[reader->length++] = text[i];
			continue;
		}
		reader->line[reader->length] = '\0';
		reader->length = 0;
		if (!add_line(reader))
			return false;
	}
	return true;
}

bool
regions_read(struct regions *regions, uint64_t stack_top)
{
	struct maps_reader reader = {
	    .regions = regions, .stack_top = stack_top};
	long fd = SYSCALL(
	    SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
	char text[PAGE_MIN];
	long size, offset = 0;

	if (fd < 0)
		return false;
	do
		offset += size =
		    SYSCALL(SYS_pread64, fd, text, sizeof(text), offset);
	while (size > 0 && add_text(&reader, text, size));
	SYSCALL(SYS_close, fd);
	return size == 0 && regions->count != 0;
}

bool
regions_may_hold_block(const struct regions *regions, uint64_t address)
{
	size_t low = 0, high = regions->count;

	if (address < regions->items[0].start ||
	    address >= regions->items[high - 1].end)
		return false;
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (regions->items[middle].start <= address)
			low = middle;
		else
			high = middle;
	}
	return address < regions->items[low].end &&
	    regions->items[low].may_hold_blocks;
}
