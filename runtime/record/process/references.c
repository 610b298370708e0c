#include "process/references.h"

#include <fcntl.h>
#include <sys/param.h>

#include "log/stream.h"
#include "process/regions.h"
#include "process/slow_path.h"
#include "state/settings.h"
#include "state/thread.h"

/* Looking at pages that are not in use takes about a second for each TiB. */
#define SPARSENESS 256
#define ADDRESS_SPACE_MAX ((uint64_t)1 << 40)

/* The bits of /proc/self/pagemap that say a page is in memory or in swap. */
#define PAGE_IN_USE (UINT64_C(3) << 62)

enum { PAGES_AT_ONCE = 512, VARINT_MAX = 10 };

struct scan {
	struct regions regions;
	long pagemap, memory;
	uint64_t bytes_left; /* Only while measuring. */
	uint64_t entries[PAGES_AT_ONCE], words[8 * PAGE_MIN / sizeof(uint64_t)];
	struct __attribute__((packed)) {
		struct log_record head;
		uint8_t bytes[LOG_LABEL_MAX];
	} record;
	uint64_t last_address, last_value;
};

typedef bool page_visitor(struct scan *, uint64_t start, uint64_t end);

static bool
flush_record(struct scan *scan)
{
	struct stream *stream = self.stream;

	if (!stream_make_room(stream, __mtcc_thread.cursor))
		return false;
	if (recording.is_threaded)
		stream->saved_end = log_put(stream->saved_end,
		    &(struct log_stamp){TAG_STAMP, arch_ticks()},
		    sizeof(struct log_stamp));
	scan->record.head.tag = TAG_RECORD;
	scan->record.head.type = RECORD_REFERENCES;
	stream->saved_end = log_put(stream->saved_end, &scan->record,
	    sizeof(scan->record.head) + scan->record.head.size);
	stream_commit(stream, NULL);
	scan->record.head.size = 0;
	scan->last_address = scan->last_value = 0;
	return true;
}

static void
put_difference(struct scan *scan, uint64_t difference)
{
	uint64_t rest = difference << 1 ^ -(difference >> 63);

	do {
		scan->record.bytes[scan->record.head.size++] =
		    rest % 0x80 | (rest >= 0x80 ? 0x80 : 0);
		rest /= 0x80;
	} while (rest != 0);
}

static bool
put_reference(struct scan *scan, uint64_t address, uint64_t value)
{
	if (scan->record.head.size > LOG_LABEL_MAX - 2 * VARINT_MAX &&
	    !flush_record(scan))
		return false;
	put_difference(scan, address - scan->last_address);
	put_difference(scan, value - scan->last_value);
	scan->last_address = address;
	scan->last_value = value;
	return true;
}

/* Another thread may unmap memory meanwhile, so the kernel reads it. */
static bool
log_pages(struct scan *scan, uint64_t start, uint64_t end)
{
	for (uint64_t size; start < end; start += size) {
		size = MIN(end - start, sizeof(scan->words));
		long got = SYSCALL(
		    SYS_pread64, scan->memory, scan->words, size, start);

		for (long i = 0; i < got / (long)sizeof(uint64_t); i++)
			if (regions_may_hold_block(
				&scan->regions, scan->words[i]) &&
			    !put_reference(scan, start + i * sizeof(uint64_t),
				scan->words[i]))
				return false;
	}
	return true;
}

static bool
measure_pages(struct scan *scan, uint64_t start, uint64_t end)
{
	if (end - start > scan->bytes_left)
		return false;
	scan->bytes_left -= end - start;
	return true;
}

/* Visits the runs of pages that are in use, less the recorder's own. */
static bool
visit_region(
    struct scan *scan, const struct region *region, page_visitor *visit)
{
	size_t page_size = sys_page_size();

	for (uint64_t page = region->start / page_size, count;
	    page < region->end / page_size; page += count) {
		count = MIN(region->end / page_size - page, PAGES_AT_ONCE);
		if (SYSCALL(SYS_pread64, scan->pagemap, scan->entries,
			count * sizeof(uint64_t), page * sizeof(uint64_t)) !=
		    (long)(count * sizeof(uint64_t)))
			return false;
		for (uint64_t first = 0, end; first < count; first = end + 1) {
			end = first;
			while (end < count &&
			    (scan->entries[end] & PAGE_IN_USE) != 0 &&
			    !sys_has_mapped((page + end) * page_size))
				end++;
			if (end != first &&
			    !visit(scan,
				MAX((page + first) * page_size, region->start),
				(page + end) * page_size))
				return false;
		}
	}
	return true;
}

static bool
visit_regions(struct scan *scan, page_visitor *visit)
{
	for (size_t i = 0; i < scan->regions.count; i++)
		if (!visit_region(scan, &scan->regions.items[i], visit))
			return false;
	return true;
}

static long
open_own(const char *path)
{
	return SYSCALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
}

static bool
is_small_enough(struct scan *scan)
{
	scan->bytes_left = settings.leak_scan;
	return scan->regions.bytes <= ADDRESS_SPACE_MAX &&
	    scan->regions.bytes / SPARSENESS <= settings.leak_scan &&
	    visit_regions(scan, measure_pages);
}

static void
log_all(void *stack_top)
{
	struct scan *scan = sys_map(sizeof(*scan));

	if (scan == NULL)
		return;
	if (regions_read(&scan->regions, (uintptr_t)stack_top)) {
		scan->pagemap = open_own("/proc/self/pagemap");
		scan->memory = open_own("/proc/self/mem");
		if (scan->memory >= 0 && is_small_enough(scan) &&
		    visit_regions(scan, log_pages) && put_reference(scan, 0, 1))
			flush_record(scan);
		SYSCALL(SYS_close, scan->pagemap);
		SYSCALL(SYS_close, scan->memory);
	}
	sys_unmap(scan, sizeof(*scan));
}

void
references_log(void)
{
	uintptr_t stack_top = 0;

	if (settings.leak_scan == 0 || settings.ring != 0 ||
	    settings.is_under_valgrind || recording.is_paused ||
	    recording.state != RECORDING_STARTED)
		return;
	/*
	 * The recorder has the address of the last block, which must not count
	 * as a reference to it.
	 */
	__mtcc_heap.address = 0;
	/* This puts the registers that callers rely on in the frame. */
	__builtin_unwind_init();
	/*
	 * The frames of exit() have unused words, which may be stale pointers.
	 * They are left out if the caller's registers were saved before it.
	 */
	slow_path(log_all,
	    arch_exit_registers[0] != 0 ? (void *)arch_exit_registers[0] :
					  &stack_top);
}
