/*
 * All that the pass knows about one kind of machine. To add a machine, define
 * one of these and list it in target.c.
 */
#ifndef PASSLIB_MACHINE_H
#define PASSLIB_MACHINE_H

#include "ir/ir.h"
#include "libc_table.h"
#include "target/intrinsic.h"

struct target {
	const char *architecture; /* The first part of its triples. */
	uint64_t asan_shadow_offset, msan_shadow_mask;
	uint16_t libc_sizes[LIBC_SIZE_COUNT];
	const char *ticks_intrinsic;   /* Reads the recorder's clock. */
	unsigned interrupt_convention; /* Such functions are not traced. */

	/*
	 * The machine's intrinsics that take a pointer. The last row has no
	 * names.
	 */
	const struct intrinsic *intrinsics;
	unsigned (*va_list_size)(LLVMValueRef function);

	/*
	 * Builds a pointer so many bytes from the thread pointer. It is that of
	 * the thread which runs it, even if the function began in another.
	 */
	LLVMValueRef (*thread_local_at)(struct ir *, LLVMValueRef offset);

	/* Builds the plain address of a pointer in another address space. */
	LLVMValueRef (*flat_address)(struct ir *, LLVMValueRef pointer);

	/*
	 * The first says whether the second can handle an access. The second
	 * replaces it with inline assembly, and puts labels before the first
	 * machine instruction that loads and the first that stores.
	 */
	bool (*can_label_access)(const struct ir *, LLVMValueRef instruction);
	void (*label_access)(struct ir *, LLVMValueRef instruction,
	    const char *before_load, const char *before_store);
};

extern const struct target x86_64_target, aarch64_target;

#endif
