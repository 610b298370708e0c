/* The parts of the x86-64 port that C cannot express. */
#include <sys/syscall.h>

.macro	begin name
	.globl	\name
	.type	\name, @function
	.p2align 4
\name:
	.cfi_startproc
.endm

.macro	end name
	.cfi_endproc
	.size	\name, . - \name
.endm

.macro	push_frame
	push	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp
.endm

/* Saves the general registers around C code that uses no vector registers. */
.macro	entry name, function
	begin	\name
	push_frame
	and	$-16, %rsp
	.irp	register, rax, rdi, rsi, rdx, rcx, r8, r9, r10
	push	%\register
	.endr
	call	\function
	.irp	register, r10, r9, r8, rcx, rdx, rsi, rdi
	pop	%\register
	.endr
	leave
	.cfi_def_cfa %rsp, 8
	ret
	end	\name
.endm

/* For C code that is ARCH_KEEPS_REGISTERS. */
.macro	direct_entry name, function
	begin	\name
	jmp	\function
	end	\name
.endm

	.text
	begin	memcpy
	mov	%rdi, %rax
	mov	%rdx, %rcx
	rep movsb
	ret
	end	memcpy

	begin	memset
	mov	%esi, %eax
	mov	%rdi, %rsi
	mov	%rdx, %rcx
	rep stosb
	mov	%rsi, %rax
	ret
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
	.zero	7 * 8
	.popsection

	begin	__mtcc_exiting
	lea	arch_exit_registers(%rip), %rax
	.irp	register, rsp, rbx, rbp, r12, r13, r14, r15
	mov	%\register, (%rax)
	add	$8, %rax
	.endr
	ret
	end	__mtcc_exiting

/* The x87, SSE, AVX and AVX-512 registers, and where XSAVE puts them. */
#define COMPONENTS 0xe7
#define AREA_SIZE 2688
#define AREA_HEADER 512

/* call_saving_vectors(argument, task, stack, has_xsave) */
	begin	call_saving_vectors
	push_frame
	lea	-AREA_SIZE(%rdx), %rsp
	test	%cl, %cl
	jz	1f
	xor	%edx, %edx
	.irp	word, 0, 1, 2, 3, 4, 5, 6, 7
	mov	%rdx, AREA_HEADER + 8 * \word(%rsp)
	.endr
	mov	$COMPONENTS, %eax
	xsave64	(%rsp)
	call	*%rsi
	xor	%edx, %edx
	mov	$COMPONENTS, %eax
	xrstor64 (%rsp)
	jmp	2f
1:	fxsave64 (%rsp)
	call	*%rsi
	fxrstor64 (%rsp)
2:	leave
	.cfi_def_cfa %rsp, 8
	ret
	end	call_saving_vectors

	begin	arch_clone
	mov	%rdx, %r9
	mov	%rcx, %r10
	mov	$SYS_clone, %eax
	syscall
	test	%rax, %rax
	jz	1f
	ret
1:	.cfi_undefined %rip
	call	*%r9
	xor	%edi, %edi
	mov	$SYS_exit, %eax
	syscall
	end	arch_clone

/* Debuggers and unwinders know a signal's frame by this name and code. */
	nop
	.globl	arch_signal_return
	.type	__restore_rt, @function
__restore_rt:
	movq	$SYS_rt_sigreturn, %rax
	syscall
	.size	__restore_rt, . - __restore_rt
	.section .data.rel.ro, "aw"
	.p2align 3
arch_signal_return:
	.quad	__restore_rt

	.section .note.GNU-stack, "", @progbits
