/* The parts of the AArch64 port that C cannot express. */
#include <sys/syscall.h>

.macro	begin name
	.globl	\name
	.type	\name, %function
	.p2align 4
\name:
	.cfi_startproc
	hint	34 /* BTI C: a program may demand one where each call lands. */
.endm

.macro	end name
	.cfi_endproc
	.size	\name, . - \name
.endm

.macro	push_frame
	stp	x29, x30, [sp, -16]!
	.cfi_def_cfa_offset 16
	.cfi_offset x29, -16
	.cfi_offset x30, -8
	mov	x29, sp
	.cfi_def_cfa_register x29
.endm

.macro	pop_frame
	mov	sp, x29
	ldp	x29, x30, [sp], 16
	.cfi_def_cfa sp, 0
	.cfi_restore x29
	.cfi_restore x30
.endm

/*
 * Saves what preserve_all adds to the usual general registers, around C code
 * that uses no vector registers. Lazy binding would not, so it is ruled out.
 */
.macro	entry name, function
	.variant_pcs \name
	begin	\name
	push_frame
	stp	x9, x10, [sp, -64]!
	stp	x11, x12, [sp, 16]
	stp	x13, x14, [sp, 32]
	str	x15, [sp, 48]
	bl	\function
	ldp	x9, x10, [sp]
	ldp	x11, x12, [sp, 16]
	ldp	x13, x14, [sp, 32]
	ldr	x15, [sp, 48]
	pop_frame
	ret
	end	\name
.endm

/* For C code that is ARCH_KEEPS_REGISTERS. */
.macro	direct_entry name, function
	.variant_pcs \name
	begin	\name
	b	\function
	end	\name
.endm

	.text
/* These two leave the vector registers alone. memcpy() copies upwards. */
	begin	memcpy
	mov	x3, x0
	b	2f
1:	ldp	x4, x5, [x1], 16
	stp	x4, x5, [x3], 16
2:	subs	x2, x2, 16
	b.hs	1b
	adds	x2, x2, 16
	b.eq	4f
3:	ldrb	w4, [x1], 1
	strb	w4, [x3], 1
	subs	x2, x2, 1
	b.ne	3b
4:	ret
	end	memcpy

	begin	memset
	mov	x3, x0
	and	x1, x1, 0xff
	mov	x4, 0x0101010101010101
	mul	x1, x1, x4
	b	2f
1:	stp	x1, x1, [x3], 16
2:	subs	x2, x2, 16
	b.hs	1b
	adds	x2, x2, 16
	b.eq	4f
3:	strb	w1, [x3], 1
	subs	x2, x2, 1
	b.ne	3b
4:	ret
	end	memset

	entry	__mtcc_restart, restart_log
	entry	__mtcc_counters, counters_find
	direct_entry __mtcc_stamp, stamp_log
	direct_entry __mtcc_order, order_log

	.pushsection .bss
	.globl	arch_exit_registers
	.hidden	arch_exit_registers
	.p2align 3
arch_exit_registers:
	.zero	12 * 8
	.popsection

	begin	__mtcc_exiting
	adrp	x0, arch_exit_registers
	add	x0, x0, :lo12:arch_exit_registers
	mov	x1, sp
	.irp	register, x1, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29
	str	\register, [x0], 8
	.endr
	ret
	end	__mtcc_exiting

/* Of the vector registers, preserve_all covers the low halves of 8 to 31. */
.macro	move_vectors instruction, base
	\instruction {v8.2d - v11.2d}, [\base], 64
	\instruction {v12.2d - v15.2d}, [\base], 64
	\instruction {v16.2d - v19.2d}, [\base], 64
	\instruction {v20.2d - v23.2d}, [\base], 64
	\instruction {v24.2d - v27.2d}, [\base], 64
	\instruction {v28.2d - v31.2d}, [\base], 64
.endm

/* The area has those registers, and then the floating-point status. */
#define AREA_SIZE (24 * 16 + 16)

/* arch_call_preserving(task, argument, stack) */
	begin	arch_call_preserving
	push_frame
	sub	sp, x2, AREA_SIZE
	mov	x2, sp
	move_vectors st1, x2
	mrs	x3, fpsr
	str	x3, [x2]
	mov	x2, x0
	mov	x0, x1
	blr	x2
	mov	x2, sp
	move_vectors ld1, x2
	ldr	x3, [x2]
	msr	fpsr, x3
	pop_frame
	ret
	end	arch_call_preserving

/* arch_clone(flags, stack, task, tid) */
	begin	arch_clone
	mov	x5, x2
	mov	x4, x3
	mov	x8, SYS_clone
	svc	0
	cbz	x0, 1f
	ret
1:	.cfi_undefined x30
	blr	x5
	mov	x0, 0
	mov	x8, SYS_exit
	svc	0
	end	arch_clone

	.section .note.GNU-stack, "", %progbits
