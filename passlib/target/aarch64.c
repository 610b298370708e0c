#include <string.h>

#include "target/aarch64_intrinsics.h"
#include "target/assembly.h"
#include "target/machine.h"

enum { WORD = 8, VECTOR = 16 };

/* LLVM would take the thread pointer to be the same throughout a function. */
static LLVMValueRef
thread_local_at(struct ir *ir, LLVMValueRef offset)
{
	static const char text[] = "mrs $0, tpidr_el0", constraints[] = "=r";
	LLVMTypeRef type = LLVMFunctionType(ir->ptr, NULL, 0, false);
	LLVMValueRef start = LLVMBuildCall2(ir->builder, type,
	    LLVMGetInlineAsm(type, text, strlen(text), constraints,
		strlen(constraints), true, false, LLVMInlineAsmDialectATT,
		false),
	    NULL, 0, "");

	ir_add_attribute(ir, start, "nounwind");
	return LLVMBuildGEP2(
	    ir->builder, ir->i8, ir_own(ir, start), &offset, 1, "");
}

static LLVMValueRef
flat_address(struct ir *ir, LLVMValueRef pointer)
{
	return ir_own(ir,
	    LLVMBuildIntToPtr(
		ir->builder, ir_to_i64(ir, pointer), ir->ptr, ""));
}

static unsigned
va_list_size(LLVMValueRef function)
{
	return LLVMGetFunctionCallConv(function) == LLVMWin64CallConv ? 8 : 32;
}

/* Only a load or a store that one instruction can make gets a label. */
static bool
can_label_access(const struct ir *ir, LLVMValueRef access)
{
	bool is_store = LLVMIsAStoreInst(access) != NULL;

	if (!is_store && !LLVMIsALoadInst(access))
		return false;
	LLVMTypeRef type =
	    LLVMTypeOf(is_store ? LLVMGetOperand(access, 0) : access);

	if (!assembly_can_move(ir, LLVMGetOperand(access, is_store), type))
		return false;
	uint64_t size = LLVMStoreSizeOfType(ir->layout, type);

	return __builtin_popcountll(size) == 1 &&
	    size <= (ir_is_atomic(access) ? WORD : VECTOR);
}

/* The value is operand 0 of a load, and operand 1 of a store. */
static char *
instruction_for(LLVMValueRef access, unsigned size)
{
	static const char *const suffixes[VECTOR + 1] = {"", "b", "h"};
	bool is_store = LLVMIsAStoreInst(access) != NULL;
	bool is_ordered = LLVMGetOrdering(access) > LLVMAtomicOrderingMonotonic;
	const char *plain = is_store ? "str" : "ldr";
	const char *ordered = is_store ? "stlr" : "ldar";
	int width = size == WORD ? 'x' : 'w';

	return g_strdup_printf("%s%s ${%d:%c}, $%d",
	    is_ordered ? ordered : plain, suffixes[size > 2 ? 0 : size],
	    is_store, size == VECTOR ? 'q' : width, !is_store);
}

static void
label_access(struct ir *ir, LLVMValueRef access, const char *before_load,
    const char *before_store)
{
	LLVMValueRef first = LLVMGetOperand(access, 0);
	LLVMTypeRef type =
	    LLVMTypeOf(LLVMIsAStoreInst(access) ? first : access);
	unsigned size = LLVMStoreSizeOfType(ir->layout, type);
	LLVMTypeRef moved = size == VECTOR ?
	    LLVMVectorType(ir->i64, 2) :
	    LLVMIntTypeInContext(ir->context, 8 * size);
	g_autofree char *text = instruction_for(access, size);

	ir_before(ir, access);
	if (LLVMIsAStoreInst(access))
		assembly_build(ir, before_store, text,
		    size == VECTOR ? "=*Q,w" : "=*Q,r", ir->void_type,
		    (LLVMValueRef[]){LLVMGetOperand(access, 1),
			assembly_cast(ir, first, moved)},
		    2, moved);
	else
		LLVMReplaceAllUsesWith(access,
		    assembly_cast(ir,
			assembly_build(ir, before_load, text,
			    size == VECTOR ? "=w,*Q" : "=r,*Q", moved, &first,
			    1, moved),
			type));
	LLVMInstructionEraseFromParent(access);
}

const struct target aarch64_target = {
    .architecture = "aarch64",
    .asan_shadow_offset = UINT64_C(1) << 36,
    .msan_shadow_mask = 0x0b00000000000,
    .libc_sizes =
	{[LIBC_STAT] = 128, [LIBC_EPOLL_EVENT] = 16, [LIBC_MUTEX] = 48},
    .ticks_intrinsic = "llvm.readcyclecounter",
    .interrupt_convention = UINT_MAX,
    .intrinsics = aarch64_intrinsics,
    .va_list_size = va_list_size,
    .thread_local_at = thread_local_at,
    .flat_address = flat_address,
    .can_label_access = can_label_access,
    .label_access = label_access,
};
