/*
 * The kernel, reached without libc: the program may have replaced any of its
 * functions, and must not see errno change.
 */
#ifndef RECORD_SYS_H
#define RECORD_SYS_H

#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "arch/arch.h"

#define EXPORT __attribute__((visibility("default")))
/* Marks a function that replaces the one in libc. */
#define INTERPOSE EXPORT __attribute__((weak))
#define INTERPOSE_WITH(function) INTERPOSE __attribute__((alias(#function)))
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define KIB ((uint64_t)1 << 10)
#define MIB ((uint64_t)1 << 20)

/* Sets an atomic to `to` if it is `from`, and returns whether it was. */
#define COMPARE_AND_SET(variable, from, to) \
	atomic_compare_exchange_strong(     \
	    variable, &(__typeof__((void)0, *(variable))){from}, to)

/* Takes up to six arguments. Returns the result, or errno negated. */
#define SYSCALL(...) SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSCALL_PADDED(number, a, b, c, d, e, f, ...)                    \
	arch_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), \
	    (long)(e), (long)(f))

#define SECOND UINT64_C(1000000000)
#define PAGE_MIN 4096

size_t sys_page_size(void);

/* Reads a clock, such as CLOCK_THREAD_CPUTIME_ID, in nanoseconds. */
uint64_t sys_clock(int clock);

/* The time by the monotonic clock. */
uint64_t sys_nanoseconds(void);

/*
 * Sleeps while a word holds `value`, for up to so many nanoseconds. Returns
 * false if the time ran out. These two also work between processes.
 */
bool sys_wait(const volatile void *word, uint32_t value, uint64_t nanoseconds);
void sys_wake(const volatile void *word);

/* Zeroed pages, or NULL. */
void *sys_map(size_t size);

/* Undoes sys_map(). Pages that it gave must not be unmapped in another way. */
void sys_unmap(void *, size_t size);

/* Whether an address is in pages from sys_map(), and so not the program's. */
bool sys_has_mapped(uintptr_t address);

/* Puts private zeros in the place of these pages. */
void sys_map_over(void *start, size_t size);

/* Whether some bytes, at least one, are mapped and can be read. */
bool sys_is_readable(const void *, size_t size);

/* Copies memory that may not be mapped. Returns false if it is not. */
bool sys_peek(void *to, const void *from, size_t size);

/*
 * These block a set of signals, or all of them, and return the mask to restore.
 */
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

bool sys_is_same_file(long fd, const struct stat *);

/* A zeroed mutex is unlocked. Hold one only while signals are blocked. */
typedef _Atomic uint32_t sys_mutex;
void sys_lock(sys_mutex *);
void sys_unlock(sys_mutex *);

#endif
