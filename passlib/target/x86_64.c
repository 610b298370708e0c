#include "target/machine.h"
#include "target/x86_64_intrinsics.h"
#include "target/x86_64_labels.h"

/* Addresses in this space are offsets from %fs. */
enum { SPACE_FS = 257 };

static LLVMValueRef
thread_local_at(struct ir *ir, LLVMValueRef offset)
{
	return LLVMBuildIntToPtr(ir->builder, offset,
	    LLVMPointerTypeInContext(ir->context, SPACE_FS), "");
}

/*
 * The word at %fs:0 holds the segment's own base address. No such word exists
 * for %gs.
 */
static LLVMValueRef
flat_address(struct ir *ir, LLVMValueRef pointer)
{
	LLVMTypeRef type = LLVMTypeOf(pointer);
	LLVMValueRef address = ir_to_i64(ir, pointer);

	if (LLVMGetPointerAddressSpace(type) == SPACE_FS) {
		LLVMValueRef base = ir_own(ir,
		    LLVMBuildLoad2(
			ir->builder, ir->i64, LLVMConstNull(type), ""));

		address =
		    ir_own(ir, LLVMBuildAdd(ir->builder, base, address, ""));
	}
	return ir_own(ir, LLVMBuildIntToPtr(ir->builder, address, ir->ptr, ""));
}

static unsigned
va_list_size(LLVMValueRef function)
{
	return LLVMGetFunctionCallConv(function) == LLVMWin64CallConv ? 8 : 24;
}

const struct target x86_64_target = {
    .architecture = "x86_64",
    .asan_shadow_offset = 0x7fff8000,
    .msan_shadow_mask = 0x500000000000,
    .libc_sizes =
	{[LIBC_STAT] = 144, [LIBC_EPOLL_EVENT] = 12, [LIBC_MUTEX] = 40},
    .ticks_intrinsic = "llvm.readcyclecounter",
    .interrupt_convention = LLVMX86INTRCallConv,
    .intrinsics = x86_64_intrinsics,
    .va_list_size = va_list_size,
    .thread_local_at = thread_local_at,
    .flat_address = flat_address,
    .can_label_access = x86_64_can_label_access,
    .label_access = x86_64_label_access,
};
