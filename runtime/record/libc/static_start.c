/*
 * The entry point of a statically linked program. There glibc runs ifunc
 * resolvers before it has set the thread pointer, and they may call traced code
 * in another file. That code gets thread-local variables to run on, and is not
 * recorded. Nothing here may need a relocation, since none has been applied.
 */
#include <elf.h>

#include "state/thread.h"

__asm__(".weak _start");

static __attribute__((noinline)) void
mark_variables(void)
{
	self.is_stand_in = true;
}

__attribute__((used)) static void
set_thread_pointer(void)
{
	extern const Elf64_Ehdr __ehdr_start
	    __attribute__((visibility("hidden")));
	const Elf64_Phdr *segments =
	    (const void *)((const char *)&__ehdr_start + __ehdr_start.e_phoff);

	for (size_t i = 0; i < __ehdr_start.e_phnum; i++) {
		size_t size = segments[i].p_memsz;
		char *memory;

		if (segments[i].p_type != PT_TLS)
			continue;
		if ((memory = sys_map(size + 2 * ARCH_PAGE_MAX)) == NULL)
			return;
		arch_place_thread_storage(memory, size, segments[i].p_align);
		mark_variables();
	}
}

EXPORT __attribute__((naked)) void
__mtcc_static_start(void)
{
	ARCH_START(set_thread_pointer, _start);
}
