#include "file/mapping.h"

#include <errno.h>
#include <sys/mman.h>

#include "state/recording.h"

struct mapping {
	char *start;
	size_t size;
	struct mapping *next;
};

static _Atomic(struct mapping *) mappings;

long
mapping_add(long fd, uint64_t offset, uint64_t size, void *address)
{
	struct mapping *mapping = recording_allocate(sizeof(*mapping));
	size_t lead = offset % PAGE;
	long start;

	if (mapping == NULL)
		return -ENOMEM;
	start = SYSCALL(SYS_mmap, (uintptr_t)address & -PAGE, lead + size,
	    PROT_READ | PROT_WRITE, MAP_SHARED | (address ? MAP_FIXED : 0), fd,
	    offset - lead);
	if (start < 0)
		return start;
	*mapping = (struct mapping){(char *)start, lead + size, mappings};
	mappings = mapping;
	return start + lead;
}

static void
replace(const struct mapping *mapping)
{
	SYSCALL(SYS_mmap, mapping->start, mapping->size, PROT_READ | PROT_WRITE,
	    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1);
}

bool
mappings_drop(const void *address)
{
	for (struct mapping *each = mappings; each != NULL; each = each->next) {
		if ((uintptr_t)address - (uintptr_t)each->start < each->size) {
			replace(each);
			return true;
		}
	}
	return false;
}

void
mappings_disown(void)
{
	for (struct mapping *each = mappings; each != NULL; each = each->next)
		replace(each);
	mappings = NULL;
}

void
mappings_drop_missing(void)
{
	char last;

	for (struct mapping *each = mappings; each != NULL; each = each->next)
		if (!sys_peek(&last, each->start + each->size - 1, 1))
			replace(each);
}
