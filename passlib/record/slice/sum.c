#include "record/slice/sum.h"

unsigned
bits_of(LLVMValueRef value)
{
	LLVMTypeRef type = LLVMTypeOf(value);

	switch (LLVMGetTypeKind(type)) {
	case LLVMPointerTypeKind:
		return LLVMGetPointerAddressSpace(type) == 0 ? 64 : 0;
	case LLVMIntegerTypeKind:
		return LLVMGetIntTypeWidth(type) <= 64 ?
		    LLVMGetIntTypeWidth(type) :
		    0;
	case LLVMFloatTypeKind:
		return 32;
	case LLVMDoubleTypeKind:
		return 64;
	default:
		return 0;
	}
}

bool
constant_bits(LLVMValueRef value, uint64_t *bits)
{
	if (bits_of(value) == 0)
		return false;
	if (LLVMIsAConstantFP(value))
		value = LLVMConstBitCast(value,
		    LLVMIntTypeInContext(
			LLVMGetTypeContext(LLVMTypeOf(value)), bits_of(value)));
	*bits = LLVMIsAConstantInt(value) ? LLVMConstIntGetZExtValue(value) : 0;
	return LLVMIsAConstantInt(value) || LLVMIsAConstantPointerNull(value);
}

bool
sum_is_number(struct sum sum)
{
	return sum.term == NULL && sum.symbol == NULL;
}

static unsigned
sum_bits(struct sum sum)
{
	if (sum_is_number(sum))
		return g_bit_storage(sum.offset);
	return sum.symbol != NULL || sum.offset != 0 ? 64 : sum.term->used_bits;
}

unsigned
bytes_for_bits(unsigned bits)
{
	return bits <= 8 ? 1 : bits <= 16 ? 2 : bits <= 32 ? 4 : 8;
}

unsigned
sum_bytes(struct sum sum)
{
	return bytes_for_bits(sum_bits(sum));
}

static unsigned
linear_bits(const struct term *term)
{
	unsigned a = sum_bits(term->operands[0]);
	unsigned b = sum_bits(term->operands[1]);
	struct sum scale = term->operands[2];

	if (b >= term->from_bits && term->from_bits < term->bits)
		return term->bits;
	b += sum_is_number(scale) ? g_bit_storage(scale.offset) - 1 +
		((scale.offset & (scale.offset - 1)) != 0) :
				    sum_bits(scale);
	return MAX(a, b) + 1;
}

unsigned
step_bits(const struct term *term)
{
	unsigned a = sum_bits(term->operands[0]);
	unsigned b = sum_bits(term->operands[1]);
	struct sum count = term->operands[1];

	switch (term->op) {
	case OP_LINEAR:
		return linear_bits(term);
	case OP_LSHR:
		return sum_is_number(count) && count.offset < a ?
		    a - count.offset :
		    a;
	case OP_UDIV:
		return a;
	case OP_AND:
	case OP_UREM:
	case OP_UMIN:
		return MIN(a, b);
	case OP_OR:
	case OP_XOR:
	case OP_UMAX:
		return MAX(a, b);
	case OP_SELECT:
		return MAX(b, sum_bits(term->operands[2]));
	default:
		return term->bits;
	}
}
