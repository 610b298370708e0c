/* Start-up for a program with no C library, which has no thread pointer. */
#include <elf.h>
#include <string.h>

#include "base/host.h"
#include "base/sys.h"
#include "process/process.h"

static struct launch launch;

/* Some linkers want this defined, though they remove all calls of it. */
__attribute__((weak)) void *
__tls_get_addr(void *index)
{
	return index;
}

static uint64_t
auxiliary_value(uint64_t type)
{
	char **end = launch.environment;

	while (*end != NULL)
		end++;
	for (const Elf64_auxv_t *entry = (const void *)(end + 1);
	    entry->a_type != AT_NULL; entry++)
		if (entry->a_type == type)
			return entry->a_un.a_val;
	return 0;
}

static const Elf64_Phdr *
find_segment(uint32_t type)
{
	const Elf64_Phdr *segments = (const void *)auxiliary_value(AT_PHDR);

	for (size_t i = 0; i < auxiliary_value(AT_PHNUM); i++)
		if (segments[i].p_type == type)
			return &segments[i];
	return NULL;
}

static const char *
load_address(void)
{
	extern const char __ehdr_start[] __attribute__((visibility("hidden")));

	return __ehdr_start - find_segment(PT_LOAD)->p_vaddr;
}

static void
make_thread_storage(void)
{
	const Elf64_Phdr *image = find_segment(PT_TLS);
	size_t size = image->p_memsz;

	memcpy(arch_place_thread_storage(
		   sys_map(size + 2 * ARCH_PAGE_MAX), size, image->p_align),
	    load_address() + image->p_vaddr, image->p_filesz);
}

__attribute__((used)) static void
bare_set_up(long *stack)
{
	launch.stack_start = stack;
	launch.arguments = (char **)stack + 1;
	launch.environment = launch.arguments + *stack + 1;
	launch.path = (const char *)auxiliary_value(AT_EXECFN);
	launch.is_privileged = auxiliary_value(AT_SECURE) != 0;
	if (auxiliary_value(AT_BASE) == 0)
		make_thread_storage();
	process_load();
}

EXPORT __attribute__((naked)) void
__mtcc_bare_start(void)
{
	ARCH_START(bare_set_up, __mtcc_bare_entry);
}

struct launch
host_launch(void)
{
	return launch;
}

bool
host_find_module(const void *address, struct module *module)
{
	(void)address;
	*module = (struct module){"", (uintptr_t)load_address(),
	    (const void *)auxiliary_value(AT_PHDR), auxiliary_value(AT_PHNUM)};
	return true;
}

bool
host_watch_thread(void)
{
	return false;
}

unsigned long
host_thread_handle(void)
{
	return 0;
}

bool
host_sees_handlers(void)
{
	return false;
}

bool
host_has_one_thread(void)
{
	return false;
}
