#include <setjmp.h>
#include <sys/param.h>

#include "arch/arch.h"

enum { SAVED_STACK_POINTER = 13, THREAD_HEADER_SIZE = 16 };

const void *const arch_signal_return = NULL;

bool
arch_can_pack_rows(void)
{
	return false;
}

/* The runtime for programs with no C library never calls it. */
#pragma weak _setjmp

/* glibc mangles what it saves with a secret, which a known value reveals. */
uintptr_t
arch_jump_target(const void *buffer)
{
	const struct __jmp_buf_tag *saved = buffer;
	uintptr_t stack;
	jmp_buf here;

	_setjmp(here);
	__asm__ volatile("mov %0, sp" : "=r"(stack));
	return saved->__jmpbuf[SAVED_STACK_POINTER] ^
	    here->__jmpbuf[SAVED_STACK_POINTER] ^ stack;
}

/* The variables follow a header, which the thread pointer points to. */
void *
arch_place_thread_storage(char *memory, size_t size, size_t alignment)
{
	(void)size;
	__asm__ volatile("msr tpidr_el0, %0" : : "r"(memory) : "memory");
	return memory + MAX(alignment, THREAD_HEADER_SIZE);
}
