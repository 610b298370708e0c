/*
 * All that the recorder needs from the machine. A port supplies a header with
 * the constants and inline functions of x86_64_inline.h, the functions below,
 * memcpy() and memset(), and the entry points of abi.h that preserve registers.
 */
#ifndef RECORD_ARCH_H
#define RECORD_ARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __aarch64__
#include "arch/aarch64_inline.h"
#else
#include "arch/x86_64_inline.h"
#endif

/*
 * Marks a function that saves whichever general registers it uses. That is
 * quicker than an entry point that saves them all.
 */
#define ARCH_KEEPS_REGISTERS __attribute__((preserve_most))

/*
 * Runs a task on another stack, which is aligned to 64 bytes, and preserves the
 * vector registers. The stack can be unwound from the task to the caller.
 */
void arch_call_preserving(void (*task)(void *), void *argument, void *stack);

/*
 * The stack pointer of the caller of __mtcc_exiting(), or 0 if there was none,
 * and then the registers that a callee must preserve.
 */
extern uintptr_t arch_exit_registers[];

/* As the system call. The child runs the task on `stack`, and exits. */
long arch_clone(uint64_t flags, void *stack, void (*task)(void), void *tid);

/* The code that a signal handler returns to. */
extern const void *const arch_signal_return;

/* Whether the processor has the vector instructions of rows_pack_avx2(). */
bool arch_can_pack_rows(void);

/* The stack pointer that a longjmp() to this buffer restores. */
uintptr_t arch_jump_target(const void *buffer);

/*
 * Sets the thread pointer for `size` bytes of thread-local variables, and
 * returns where they start. `memory` is zeros, and two pages larger than that.
 */
void *arch_place_thread_storage(char *memory, size_t size, size_t alignment);

#endif
