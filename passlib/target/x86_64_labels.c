/*
 * Turns an access into inline assembly that does the same, so that a label can
 * be put on it. A value that fits a register is moved by one instruction. Any
 * other is treated as a vector of bytes and moved in pieces, from the lowest
 * address up.
 */
#include <string.h>

#include "ir/function.h"
#include "target/assembly.h"
#include "target/x86_64_labels.h"

enum { WORD = 8, VALUE_MAX = 1024, COPY_MAX = 64 };

/* `widest` is the size of the function's vector registers, or else WORD. */
struct mover {
	struct ir *ir;
	unsigned widest;
};

static unsigned
widest_register(LLVMValueRef function)
{
	g_autofree char *text = function_attribute(function, "target-features");
	g_autofree char *legal =
	    function_attribute(function, "min-legal-vector-width");
	g_auto(GStrv) list = g_strsplit(text == NULL ? "" : text, ",", -1);
	const char **features = (const char **)list;

	if (g_strv_contains(features, "-sse2") ||
	    g_strv_contains(features, "-sse") ||
	    g_strv_contains(features, "+soft-float"))
		return WORD;
	if (g_strv_contains(features, "+avx512f") &&
	    (legal == NULL || g_ascii_strtoull(legal, NULL, 10) >= 512))
		return 64;
	return g_strv_contains(features, "+avx") ? 32 : 16;
}

static bool
is_kind(LLVMTypeRef type, LLVMTypeKind kind)
{
	return LLVMGetTypeKind(type) == kind;
}

static unsigned
size_of(const struct ir *ir, LLVMTypeRef type)
{
	return LLVMStoreSizeOfType(ir->layout, type);
}

static LLVMTypeRef
integer_type(const struct ir *ir, unsigned bits)
{
	return LLVMIntTypeInContext(ir->context, bits);
}

/* The part of a value that one instruction moves. */
struct piece {
	unsigned size;
	LLVMTypeRef type;
	const char *mnemonic; /* The AVX form has a leading "v". */
};

static struct piece
next_piece(const struct mover *mover, LLVMTypeRef whole, unsigned offset)
{
	const struct ir *ir = mover->ir;
	unsigned left = size_of(ir, whole) - offset;
	unsigned size = MIN(1u << (g_bit_storage(left) - 1), mover->widest);
	LLVMTypeRef single = LLVMFloatTypeInContext(ir->context);
	LLVMTypeRef twice = LLVMDoubleTypeInContext(ir->context);
	bool skip_v = mover->widest < 32;

	if (size > WORD)
		return (struct piece){
		    size, LLVMVectorType(single, size / 4), &"vmovups"[skip_v]};
	if (mover->widest > WORD && whole == single)
		return (struct piece){size, single, &"vmovss"[skip_v]};
	if (mover->widest > WORD && size == WORD &&
	    (whole == twice || is_kind(whole, LLVMVectorTypeKind)))
		return (struct piece){size, twice, &"vmovsd"[skip_v]};
	return (struct piece){size, integer_type(ir, 8 * size), "mov"};
}

static bool
is_general(struct piece piece)
{
	return is_kind(piece.type, LLVMIntegerTypeKind);
}

/* Pieces come in order of falling size, so `tail` is no longer than `head`. */
static LLVMValueRef
concatenate(struct ir *ir, LLVMValueRef head, LLVMValueRef tail)
{
	unsigned head_size = size_of(ir, LLVMTypeOf(head));
	unsigned tail_size = size_of(ir, LLVMTypeOf(tail));

	return ir_shuffle(ir, head, ir_shuffle(ir, tail, tail, 0, head_size), 0,
	    head_size + tail_size);
}

static LLVMValueRef
build_load(const struct mover *mover, LLVMValueRef address, LLVMTypeRef type,
    const char *label)
{
	struct ir *ir = mover->ir;
	unsigned size = size_of(ir, type);
	LLVMValueRef bytes = NULL;

	for (unsigned offset = 0; offset < size; label = "") {
		struct piece piece = next_piece(mover, type, offset);
		g_autofree char *text =
		    g_strconcat(piece.mnemonic, " $1, $0", NULL);
		LLVMValueRef part = assembly_build(ir, label, text,
		    is_general(piece) ? "=r,*m" : "=x,*m", piece.type,
		    &(LLVMValueRef){ir_offset(ir, address, offset)}, 1,
		    piece.type);

		if (piece.size == size)
			return assembly_cast(ir, part, type);
		part =
		    assembly_cast(ir, part, LLVMVectorType(ir->i8, piece.size));
		bytes = bytes == NULL ? part : concatenate(ir, bytes, part);
		offset += piece.size;
	}
	return assembly_cast(ir, bytes, type);
}

static void
build_store(const struct mover *mover, LLVMValueRef address, LLVMValueRef value,
    const char *label)
{
	struct ir *ir = mover->ir;
	LLVMTypeRef type = LLVMTypeOf(value);
	unsigned size = size_of(ir, type);

	for (unsigned offset = 0; offset < size; label = "") {
		struct piece piece = next_piece(mover, type, offset);
		g_autofree char *text =
		    g_strconcat(piece.mnemonic, " $1, $0", NULL);
		LLVMValueRef part = value;

		if (piece.size != size) {
			part = assembly_cast(
			    ir, value, LLVMVectorType(ir->i8, size));
			part = ir_shuffle(ir, part, part, offset, piece.size);
		}
		assembly_build(ir, label, text,
		    is_general(piece) ? "=*m,r" : "=*m,x", ir->void_type,
		    (LLVMValueRef[]){ir_offset(ir, address, offset),
			assembly_cast(ir, part, piece.type)},
		    2, piece.type);
		offset += piece.size;
	}
}

/* `mnemonic` exchanges a register with memory; returns what was there. */
static LLVMValueRef
build_exchange(struct ir *ir, const char *mnemonic, LLVMValueRef address,
    LLVMValueRef value, const char *label)
{
	LLVMTypeRef type = LLVMTypeOf(value);
	LLVMTypeRef word = integer_type(ir, 8 * size_of(ir, type));
	g_autofree char *text = g_strconcat(mnemonic, " $0, $1", NULL);

	return assembly_cast(ir,
	    assembly_build(ir, label, text, "=r,=*m,0,~{flags}", word,
		(LLVMValueRef[]){address, assembly_cast(ir, value, word)}, 2,
		word),
	    type);
}

static LLVMValueRef
build_modify(struct ir *ir, LLVMValueRef modify, const char *label)
{
	LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(modify);
	LLVMValueRef value = LLVMGetOperand(modify, 1);

	if (operation == LLVMAtomicRMWBinOpSub)
		value = LLVMBuildNeg(ir->builder, value, "");
	return build_exchange(ir,
	    operation == LLVMAtomicRMWBinOpXchg ? "xchg" : "lock xadd",
	    LLVMGetOperand(modify, 0), value, label);
}

static LLVMValueRef
build_compare(struct ir *ir, LLVMValueRef compare, const char *label)
{
	LLVMBuilderRef builder = ir->builder;
	LLVMValueRef expected = LLVMGetOperand(compare, 1);
	LLVMTypeRef type = LLVMTypeOf(expected);
	LLVMValueRef old = assembly_build(ir, label, "lock cmpxchg $2, $1",
	    "={ax},=*m,r,0,~{flags}", type,
	    (LLVMValueRef[]){LLVMGetOperand(compare, 0),
		LLVMGetOperand(compare, 2), expected},
	    3, type);

	return LLVMBuildInsertValue(builder,
	    LLVMBuildInsertValue(
		builder, LLVMGetPoison(LLVMTypeOf(compare)), old, 0, ""),
	    LLVMBuildICmp(builder, LLVMIntEQ, old, expected, ""), 1, "");
}

static bool
is_fill(LLVMValueRef call)
{
	return g_str_has_prefix(ir_callee_name(call), "llvm.memset.p0.");
}

/* All is loaded before anything is stored, so the ranges may overlap. */
static void
build_copy(const struct mover *mover, LLVMValueRef call,
    const char *before_load, const char *before_store)
{
	struct ir *ir = mover->ir;
	LLVMTypeRef type = LLVMVectorType(
	    ir->i8, LLVMConstIntGetZExtValue(LLVMGetOperand(call, 2)));
	LLVMValueRef from = LLVMGetOperand(call, 1), bytes;

	if (is_fill(call))
		bytes = LLVMBuildShuffleVector(ir->builder,
		    LLVMBuildInsertElement(ir->builder, LLVMGetPoison(type),
			from, ir_i32(ir, 0), ""),
		    LLVMGetPoison(type),
		    LLVMConstNull(
			LLVMVectorType(ir->i32, LLVMGetVectorSize(type))),
		    "");
	else
		bytes = build_load(mover, from, type, before_load);
	build_store(mover, LLVMGetOperand(call, 0), bytes, before_store);
}

void
x86_64_label_access(struct ir *ir, LLVMValueRef instruction,
    const char *before_load, const char *before_store)
{
	struct mover mover = {ir, widest_register(IR_FUNCTION_OF(instruction))};
	g_autofree char *before_both =
	    g_strconcat(before_load, before_store, NULL);
	LLVMValueRef first = LLVMGetOperand(instruction, 0), result = NULL;

	ir_before(ir, instruction);
	if (LLVMIsALoadInst(instruction))
		result = build_load(
		    &mover, first, LLVMTypeOf(instruction), before_load);
	else if (LLVMIsAAtomicRMWInst(instruction))
		result = build_modify(ir, instruction, before_both);
	else if (LLVMIsAAtomicCmpXchgInst(instruction))
		result = build_compare(ir, instruction, before_both);
	else if (LLVMIsACallInst(instruction))
		build_copy(&mover, instruction, before_load, before_store);
	else if (LLVMGetOrdering(instruction) ==
	    LLVMAtomicOrderingSequentiallyConsistent)
		build_exchange(ir, "xchg", LLVMGetOperand(instruction, 1),
		    first, before_store);
	else
		build_store(&mover, LLVMGetOperand(instruction, 1), first,
		    before_store);
	if (result != NULL)
		LLVMReplaceAllUsesWith(instruction, result);
	LLVMInstructionEraseFromParent(instruction);
}

static bool
can_move(const struct ir *ir, LLVMValueRef address, LLVMValueRef value,
    bool is_atomic)
{
	return assembly_can_move(ir, address, LLVMTypeOf(value)) &&
	    size_of(ir, LLVMTypeOf(value)) <= (is_atomic ? WORD : VALUE_MAX);
}

static bool
is_short_copy(LLVMValueRef call)
{
	const char *name = ir_callee_name(call);

	if (!is_fill(call) && !g_str_has_prefix(name, "llvm.memcpy.p0.p0.") &&
	    !g_str_has_prefix(name, "llvm.memmove.p0.p0."))
		return false;
	LLVMValueRef size = LLVMGetOperand(call, 2);

	return LLVMIsAConstantInt(size) && !LLVMIsNull(size) &&
	    LLVMConstIntGetZExtValue(size) <= COPY_MAX;
}

static bool
is_one_instruction(LLVMAtomicRMWBinOp operation)
{
	return operation == LLVMAtomicRMWBinOpXchg ||
	    operation == LLVMAtomicRMWBinOpAdd ||
	    operation == LLVMAtomicRMWBinOpSub;
}

/* LLVM crashes on assembly whose address comes from this intrinsic. */
static bool
may_use_other_frames(const struct ir *ir)
{
	return LLVMGetNamedFunction(ir->module, "llvm.localrecover") != NULL;
}

bool
x86_64_can_label_access(const struct ir *ir, LLVMValueRef instruction)
{
	LLVMValueRef first = LLVMGetOperand(instruction, 0);

	if (may_use_other_frames(ir))
		return false;
	switch (LLVMGetInstructionOpcode(instruction)) {
	case LLVMLoad:
		return can_move(
		    ir, first, instruction, ir_is_atomic(instruction));
	case LLVMStore:
		return can_move(ir, LLVMGetOperand(instruction, 1), first,
		    ir_is_atomic(instruction));
	case LLVMAtomicRMW:
		return is_one_instruction(LLVMGetAtomicRMWBinOp(instruction)) &&
		    can_move(ir, first, instruction, true);
	case LLVMAtomicCmpXchg:
		return can_move(
		    ir, first, LLVMGetOperand(instruction, 1), true);
	case LLVMCall:
		return is_short_copy(instruction);
	default:
		return false;
	}
}
