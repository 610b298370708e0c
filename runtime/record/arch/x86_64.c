#include <asm/prctl.h>
#include <cpuid.h>
#include <setjmp.h>
#include <sys/syscall.h>

#include "arch/arch.h"

enum { EXTENDED_FEATURES = 7, SSE_AND_AVX_STATE = 6 };
enum { SAVED_STACK_POINTER = 6, MANGLING_ROTATION = 17 };

/* Each answer is kept, because a virtual machine is slow to give it. */
enum answer { NOT_ASKED, NO, YES };

void call_saving_vectors(void *, void (*)(void *), void *stack, bool has_xsave);

static bool
has_xsave(void)
{
	static _Atomic enum answer answer;
	uint32_t a, b, c, d;

	if (answer == NOT_ASKED) {
		__cpuid(1, a, b, c, d);
		answer = c & bit_OSXSAVE ? YES : NO;
	}
	return answer == YES;
}

void
arch_call_preserving(void (*task)(void *), void *argument, void *stack)
{
	call_saving_vectors(argument, task, stack, has_xsave());
}

bool
arch_can_pack_rows(void)
{
	static _Atomic enum answer answer;
	uint32_t wanted = bit_AVX2 | bit_BMI | bit_BMI2, state, a, b = 0, c, d;

	if (answer == NOT_ASKED && has_xsave()) {
		__asm__ volatile("xgetbv" : "=a"(state), "=d"(d) : "c"(0));
		if ((state & SSE_AND_AVX_STATE) == SSE_AND_AVX_STATE)
			__get_cpuid_count(EXTENDED_FEATURES, 0, &a, &b, &c, &d);
		answer = (b & wanted) == wanted ? YES : NO;
	}
	return answer == YES;
}

/* glibc mangles what it saves, with a secret in the thread's header. */
uintptr_t
arch_jump_target(const void *buffer)
{
	const struct __jmp_buf_tag *saved = buffer;
	uintptr_t secret;

	__asm__("mov %%fs:0x30, %0" : "=r"(secret));
	return secret ^
	    __builtin_rotateright64(
		saved->__jmpbuf[SAVED_STACK_POINTER], MANGLING_ROTATION);
}

/* The variables end at the thread pointer, which points to a copy of itself. */
void *
arch_place_thread_storage(char *memory, size_t size, size_t alignment)
{
	void **pointer =
	    (void **)(memory + ((size + alignment - 1) & -alignment));

	*pointer = pointer;
	arch_syscall(SYS_arch_prctl, ARCH_SET_FS, (long)pointer, 0, 0, 0, 0);
	return memory;
}
