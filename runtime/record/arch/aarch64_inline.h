/* The constants and inline functions of the AArch64 port. Include arch.h. */
#ifndef RECORD_AARCH64_INLINE_H
#define RECORD_AARCH64_INLINE_H

#include <linux/audit.h>
#include <stdint.h>
#include <ucontext.h>

#define ARCH_PAGE_MAX 65536 /* The largest that a kernel may use. */
#define ARCH_AUDIT AUDIT_ARCH_AARCH64
#define ARCH_DWARF_FRAME_POINTER 29

/* Handlers return through the kernel's own code. */
#define ARCH_SA_RESTORER 0

/* qemu-user takes a fault that is sent with its address for one of its own. */
#define ARCH_CAN_QUEUE_FAULTS 0

/* The body of a program's entry point, which calls `first` with its stack. */
#define ARCH_START(first, next)   \
	__asm__("mov x19, x0\n"   \
		"mov x0, sp\n"    \
		"bl " #first "\n" \
		"mov x0, x19\n"   \
		"b " #next)

static inline long
arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	register long x8 __asm__("x8") = number;
	register long x0 __asm__("x0") = a;
	register long x1 __asm__("x1") = b;
	register long x2 __asm__("x2") = c;
	register long x3 __asm__("x3") = d;
	register long x4 __asm__("x4") = e;
	register long x5 __asm__("x5") = f;

	__asm__ volatile("svc 0"
	    : "+r"(x0)
	    : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
	    : "memory");
	return x0;
}

/* The barriers keep the reading between the instructions around it. */
static inline uint64_t
arch_ticks_unordered(void)
{
	uint64_t ticks;

	__asm__ volatile("isb\n mrs %0, cntvct_el0\n isb"
	    : "=r"(ticks)
	    :
	    : "memory");
	return ticks;
}

/*
 * A tick may last 40 ns, which is long enough to pass a lock to another thread.
 * Waiting for the next tick makes that thread's reading a later one.
 */
static inline uint64_t
arch_ticks(void)
{
	uint64_t ticks;

	__asm__ volatile("dsb ishld" ::: "memory");
	ticks = arch_ticks_unordered();
	while (arch_ticks_unordered() == ticks)
		continue;
	return ticks;
}

static inline uint64_t
arch_ticks_in(uint64_t microseconds)
{
	uint64_t frequency;

	__asm__("mrs %0, cntfrq_el0" : "=r"(frequency));
	return microseconds * frequency / 1000000;
}

/* Where the stack of code that a signal interrupted is free to be used. */
static inline uintptr_t
arch_free_stack(const ucontext_t *interrupted)
{
	return interrupted->uc_mcontext.sp;
}

#define arch_pause __builtin_arm_yield

#endif
