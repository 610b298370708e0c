/*
 * The kernel, reached without libc: the program may have replaced any of its
 * functions, and must not see errno change.
 */
#ifndef RECORD_SYS_H
#define RECORD_SYS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

#define EXPORT __attribute__((visibility("default")))
#define STAND_IN EXPORT __attribute__((weak)) /* For a function of libc. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define PAGE 4096
#define KIB ((uint64_t)1 << 10)
#define MIB ((uint64_t)1 << 20)

/* Takes up to six arguments. Returns the result, or errno negated. */
#define SYSCALL(...) SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSCALL_PADDED(number, a, b, c, d, e, f, ...)                \
	sys_call(number, (long)(a), (long)(b), (long)(c), (long)(d), \
	    (long)(e), (long)(f))

static inline long
sys_call(long number, long a, long b, long c, long d, long e, long f)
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

/* The fence keeps the reading from being older than the loads before it. */
static inline uint64_t
sys_ticks(void)
{
	uint32_t low, high;

	__asm__ volatile("lfence; rdtsc" : "=a"(low), "=d"(high));
	return (uint64_t)high << 32 | low;
}

/* Zeroed pages, or NULL. */
void *sys_map(size_t size);

/* Copies memory that may not be there. */
bool sys_peek(void *to, const void *from, size_t size);

/* These block a set, or all, and return the mask to restore. */
uint64_t sys_hold_signals(uint64_t set);
uint64_t sys_block_signals(void);
void sys_restore_signals(uint64_t mask);

static inline uint64_t
signal_bit(int number)
{
	return (uint64_t)1 << (number - 1);
}

/*
 * As pwritev(), or writev() if `offset` is -1, but without the signal that a
 * failure raises. Signals must be blocked.
 */
struct iovec;
long sys_write(int fd, const struct iovec *, int count, int64_t offset);

/* Hold one only while signals are blocked. It starts as 0. */
typedef _Atomic uint32_t sys_mutex;
void sys_lock(sys_mutex *);
void sys_unlock(sys_mutex *);

#endif
