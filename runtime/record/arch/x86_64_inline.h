/* The constants and inline functions of the x86-64 port. Include arch.h. */
#ifndef RECORD_X86_64_INLINE_H
#define RECORD_X86_64_INLINE_H

#include <linux/audit.h>
#include <stdint.h>
#include <ucontext.h>

#define ARCH_PAGE_MAX 4096 /* The largest that a kernel may use. */
#define ARCH_AUDIT AUDIT_ARCH_X86_64
#define ARCH_DWARF_FRAME_POINTER 6
#define ARCH_SA_RESTORER 0x04000000
#define ARCH_CAN_QUEUE_FAULTS 1

/* The body of a program's entry point, which calls `first` with its stack. */
#define ARCH_START(first, next)     \
	__asm__("mov %rsp, %rdi\n"  \
		"mov %rdx, %rbx\n"  \
		"call " #first "\n" \
		"mov %rbx, %rdx\n"  \
		"jmp " #next "@PLT")

static inline long
arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	register long r10 __asm__("r10") = d;
	register long r8 __asm__("r8") = e;
	register long r9 __asm__("r9") = f;

	__asm__ volatile("syscall"
	    : "+a"(number)
	    : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
	    : "rcx", "r11", "memory");
	return number;
}

/* The counter as timed code reads it, with nothing to order the reading. */
static inline uint64_t
arch_ticks_unordered(void)
{
	return __builtin_ia32_rdtsc();
}

/* The fence keeps the reading from being older than the loads before it. */
static inline uint64_t
arch_ticks(void)
{
	__asm__ volatile("lfence");
	return arch_ticks_unordered();
}

/* This is rough, and serves only to pace the recorder's own work. */
static inline uint64_t
arch_ticks_in(uint64_t microseconds)
{
	return microseconds * 2500;
}

/* Where the stack of code that a signal interrupted is free to be used. */
static inline uintptr_t
arch_free_stack(const ucontext_t *interrupted)
{
	enum { RED_ZONE = 128 };

	return interrupted->uc_mcontext.gregs[REG_RSP] - RED_ZONE;
}

#define arch_pause __builtin_ia32_pause

#endif
