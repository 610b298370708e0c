#include "file/memory_image.h"

#include <elf.h>
#include <sys/param.h>

#include "file/output.h"
#include "state/recording.h"

#define UNITS_MAX (1 << 16)
#define PART_SIZE (64 * KIB)

/* A unit whose file was unloaded no longer has its `unit` at that address. */
static struct registered {
	const struct abi_state_unit *_Atomic table;
	const struct abi_unit *unit;
} *_Atomic units;
static _Atomic size_t unit_count;
static size_t written_count;

static struct part {
	struct chunk_memory head;
	uint64_t words[PART_SIZE / sizeof(uint64_t)];
} *part;

/* This runs before the recording starts, so it cannot take the lock. */
EXPORT void
__mtcc_state_register(const struct abi_state_unit *table)
{
	if (units == NULL)
		COMPARE_AND_SET(
		    &units, NULL, sys_map(UNITS_MAX * sizeof(*units)));
	size_t index = atomic_fetch_add(&unit_count, 1);

	recording.has_state = true;
	if (units != NULL && index < UNITS_MAX) {
		units[index].unit = table->unit;
		units[index].table = table;
	}
}

void
memory_image_start(void)
{
	written_count = 0;
}

static bool
is_zeros(const uint64_t *words, size_t size)
{
	for (size_t i = 0; i < size / sizeof(*words); i++)
		if (words[i] != 0)
			return false;
	return size % sizeof(*words) == 0;
}

static void
write_part(struct chunk_memory head, size_t stored)
{
	part->head = head;
	if (head.size != 0)
		output_describe(CHUNK_MEMORY, 0, part, sizeof(head) + stored);
}

/* Adjacent parts that are all zeros share a chunk, which stores no bytes. */
static void
write_range(uintptr_t start, uintptr_t end, bool is_constant)
{
	struct chunk_memory zeros = {start, 0, is_constant};

	for (size_t size; start < end; start += size) {
		size = MIN(end - start, PART_SIZE);
		bool is_read = sys_peek(part->words, (void *)start, size);

		if (is_read && is_zeros(part->words, size)) {
			zeros.size += size;
			continue;
		}
		write_part(zeros, 0);
		zeros = (struct chunk_memory){start + size, 0, is_constant};
		if (is_read)
			write_part(
			    (struct chunk_memory){start, size, is_constant},
			    size);
	}
	write_part(zeros, 0);
}

/* Code is left out, unless the linker has put constants in its segment. */
static void
write_segments(const Elf64_Ehdr *file, uintptr_t constant)
{
	const Elf64_Phdr *first = (void *)((char *)file + file->e_phoff);
	const Elf64_Phdr *end = first + file->e_phnum;
	uintptr_t bias = 0;

	for (const Elf64_Phdr *segment = first; segment < end; segment++) {
		if (segment->p_type != PT_LOAD)
			continue;
		if (segment->p_offset == 0)
			bias = (uintptr_t)file - segment->p_vaddr;
		uintptr_t start = bias + segment->p_vaddr;

		if ((segment->p_flags & PF_X) == 0 ||
		    constant - start < segment->p_memsz)
			write_range(start, start + segment->p_memsz,
			    (segment->p_flags & PF_W) == 0);
	}
}

static bool
is_loaded(const struct registered *entry)
{
	const struct abi_unit *unit;

	return sys_peek(&unit, &entry->table->unit, sizeof(unit)) &&
	    unit == entry->unit;
}

void
memory_image_write(bool (*add_unit)(struct abi_unit *))
{
	const void *file = NULL;

	for (; written_count < MIN(unit_count, UNITS_MAX) && units != NULL &&
	    units[written_count].table != NULL;
	    written_count++) {
		const struct abi_state_unit *table = units[written_count].table;

		if (part == NULL && (part = sys_map(sizeof(*part))) == NULL)
			return;
		if (!is_loaded(&units[written_count]) || !add_unit(table->unit))
			continue;
		output_describe(CHUNK_ADDRESSES, table->unit->id,
		    table->addresses, table->count * sizeof(*table->addresses));
		if (table->elf_header != file && table->elf_header != NULL)
			write_segments(file = table->elf_header,
			    (uintptr_t)table->unit->plan);
	}
}
