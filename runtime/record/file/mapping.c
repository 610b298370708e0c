#include "file/mapping.h"

#include <errno.h>
#include <sys/mman.h>

struct mapping {
	char *start;
	size_t size;
	struct mapping *next;
};

static _Atomic(struct mapping *) mappings[OUTPUT_COUNT];

long
mapping_add(long fd, uint64_t offset, uint64_t size, void *address)
{
	struct mapping *mapping = recording_allocate(sizeof(*mapping));
	size_t page = sys_page_size(), lead = offset % page;
	long start;

	if (mapping == NULL)
		return -ENOMEM;
	start = SYSCALL(SYS_mmap, (uintptr_t)address & -page, lead + size,
	    PROT_READ | PROT_WRITE, MAP_SHARED | (address ? MAP_FIXED : 0), fd,
	    offset - lead);
	if (start < 0)
		return start;
	*mapping = (struct mapping){
	    (char *)start, lead + size, mappings[recording.output]};
	mappings[recording.output] = mapping;
	return start + lead;
}

static struct mapping *
find(struct mapping *each, const void *address)
{
	while (each != NULL &&
	    (uintptr_t)address - (uintptr_t)each->start >= each->size)
		each = each->next;
	return each;
}

bool
mappings_drop(const void *address)
{
	for (int output = 0; output < OUTPUT_COUNT; output++) {
		struct mapping *found = find(mappings[output], address);

		if (found != NULL) {
			sys_map_over(found->start, found->size);
			return true;
		}
	}
	return false;
}

void
mappings_drop_missing(void)
{
	char last;

	for (struct mapping *each = mappings[recording.output]; each != NULL;
	    each = each->next)
		if (!sys_peek(&last, each->start + each->size - 1, 1))
			sys_map_over(each->start, each->size);
}

void
mappings_close(enum output output, const void *spared)
{
	for (struct mapping *each = mappings[output]; each != NULL;
	    each = each->next)
		if (each->start != spared)
			sys_map_over(each->start, each->size);
	mappings[output] = NULL;
}
