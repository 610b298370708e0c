#include "native/output.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#define SECTION_SIZE_MAX ((size_t)8 << 20)

/* The sizes of the code and of the data, in sections. */
enum { CODE_SECTIONS = 3, DATA_SECTIONS = 2 };

/* Under a cap on address space, a section takes at most this fraction of it. */
#define SECTIONS_IN_CAP 512

/* Label 0 means none, and a sanitizer looks just before a function. */
#define CODE_START 64

#ifdef __x86_64__
#define IS_X86_64 true
#else
#define IS_X86_64 false
#endif

static void *
map(size_t size, int sharing)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
	    sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	return memory != MAP_FAILED ? memory : NULL;
}

static size_t
choose_section_size(void)
{
	struct rlimit cap = {RLIM_INFINITY, RLIM_INFINITY};

	getrlimit(RLIMIT_AS, &cap);
	return roundup(
	    MIN(cap.rlim_cur / SECTIONS_IN_CAP + CODE_START, SECTION_SIZE_MAX),
	    (size_t)getpagesize());
}

/* No page is both writable and executable: the code is mapped twice. */
bool
output_open(struct native *native)
{
	struct section *sections[] = {
	    &native->hot, &native->warm, &native->cold};
	size_t size = native->section_size = choose_section_size();
	size_t code_size = CODE_SECTIONS * size;
	uint8_t *code = IS_X86_64 ? map(code_size, MAP_SHARED) : NULL;
	void *view;

	for (size_t i = 0; i < CODE_SECTIONS; i++)
		*sections[i] = (struct section){
		    code, i * size + CODE_START, (i + 1) * size};
	if (code == NULL ||
	    (view = mremap(code, 0, code_size, MREMAP_MAYMOVE)) == MAP_FAILED)
		return false;
	native->executable = view;
	native->data = map(DATA_SECTIONS * size, MAP_PRIVATE);
	native->data_size = sizeof(struct native_state);
	return native->data != NULL &&
	    mprotect(view, code_size, PROT_READ | PROT_EXEC) == 0;
}

void
output_close(struct native *native)
{
	size_t code_size = CODE_SECTIONS * native->section_size;

	if (native->hot.code != NULL)
		munmap(native->hot.code, code_size);
	if (native->executable != NULL)
		munmap((void *)native->executable, code_size);
	if (native->data != NULL)
		munmap(native->data, DATA_SECTIONS * native->section_size);
	VECTOR_CLEAR(&native->paths);
	VECTOR_CLEAR(&native->counters);
	*native = (struct native){.cache = NULL};
}

bool
output_has_room(const struct native *native, size_t size)
{
	return size <= native->hot.end - native->hot.at &&
	    size <= native->warm.end - native->warm.at &&
	    size <= native->cold.end - native->cold.at &&
	    size <= DATA_SECTIONS * native->section_size - native->data_size;
}

uint32_t
output_data(struct native *native, size_t size)
{
	uint32_t offset = roundup(native->data_size, size > 8 ? 16 : 8);

	native->data_size = offset + size;
	return offset;
}

void
output_link(struct native *native, uint32_t table, size_t index, label to)
{
	const uint8_t *address = native->executable + to;

	memcpy(native->data + table + index * sizeof(address),
	    (const void *)&address, sizeof(address));
}

uint32_t
output_table(struct native *native, size_t count, label initial)
{
	uint32_t table = output_data(native, count * sizeof(void *));

	for (size_t i = 0; i < count; i++)
		output_link(native, table, i, initial);
	return table;
}

uint32_t
output_counter(
    struct native *native, struct path *path, uint32_t site, int weight)
{
	uint32_t offset = output_data(native, sizeof(uint64_t));

	VECTOR_PUSH(
	    &native->counters, (struct counter){offset, path, site, weight});
	return offset;
}
