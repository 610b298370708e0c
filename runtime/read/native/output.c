#include "native/output.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#define SECTION_SIZE ((size_t)8 << 20)
#define CODE_SIZE (3 * SECTION_SIZE)
#define DATA_SIZE ((size_t)16 << 20)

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

/* No page is both writable and executable: the code is mapped twice. */
bool
output_open(struct native *native)
{
	struct section *sections[] = {
	    &native->hot, &native->warm, &native->cold};
	uint8_t *code = IS_X86_64 ? map(CODE_SIZE, MAP_SHARED) : NULL;
	void *view;

	for (size_t i = 0; i < 3; i++)
		*sections[i] = (struct section){code,
		    i * SECTION_SIZE + CODE_START, (i + 1) * SECTION_SIZE};
	if (code == NULL ||
	    (view = mremap(code, 0, CODE_SIZE, MREMAP_MAYMOVE)) == MAP_FAILED)
		return false;
	native->executable = view;
	native->data = map(DATA_SIZE, MAP_PRIVATE);
	native->data_size = sizeof(struct native_state);
	return native->data != NULL &&
	    mprotect(view, CODE_SIZE, PROT_READ | PROT_EXEC) == 0;
}

void
output_close(struct native *native)
{
	if (native->hot.code != NULL)
		munmap(native->hot.code, CODE_SIZE);
	if (native->executable != NULL)
		munmap((void *)native->executable, CODE_SIZE);
	if (native->data != NULL)
		munmap(native->data, DATA_SIZE);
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
	    size <= DATA_SIZE - native->data_size;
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
