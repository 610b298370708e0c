#include "native/x86_64.h"

#include <string.h>

enum { REX = 0x40, REX_W = 8 };

void
x86_byte(struct section *section, uint8_t byte)
{
	section->code[section->at++] = byte;
}

static void
put_number(struct section *section, uint64_t value, size_t size)
{
	memcpy(section->code + section->at, &value, size);
	section->at += size;
}

static bool
fits_8_bits(int64_t value)
{
	return value == (int8_t)value;
}

static void
put_memory_operand(struct section *section, unsigned field, struct operand from)
{
	unsigned base = from.base & 7;
	unsigned mode = fits_8_bits(from.offset) ? 1 : 2;
	bool has_index_byte = from.index != NO_INDEX || base == RSP;

	if (from.offset == 0 && base != RBP)
		mode = 0;
	x86_byte(
	    section, mode << 6 | field << 3 | (has_index_byte ? RSP : base));
	if (has_index_byte)
		x86_byte(
		    section, from.scale << 6 | (from.index & 7) << 3 | base);
	put_number(section, from.offset, mode == 2 ? 4 : mode);
}

void
x86_op(struct section *section, unsigned opcode, enum x86_register name,
    struct operand other)
{
	unsigned prefix = ((opcode & WIDE) != 0 ? REX_W : 0) | name >> 3 << 2 |
	    other.index >> 3 << 1 | other.base >> 3;

	if (prefix != 0)
		x86_byte(section, REX | prefix);
	if ((opcode & 0xff00) != 0)
		x86_byte(section, opcode >> 8);
	x86_byte(section, opcode);
	if (other.is_memory)
		put_memory_operand(section, name & 7, other);
	else
		x86_byte(section, 0xc0 | (name & 7) << 3 | (other.base & 7));
}

/* Some opcodes have a digit in the place of a register. */
static void
put_extended(struct section *section, unsigned opcode, unsigned digit,
    struct operand operand)
{
	x86_op(section, opcode, digit, operand);
}

void
x86_unary(struct section *section, enum x86_unary op, unsigned width,
    struct operand operand)
{
	put_extended(section, op >> 3 | width, op & 7, operand);
}

void
x86_arithmetic(struct section *section, enum x86_arithmetic op, unsigned width,
    enum x86_register to, struct operand from)
{
	x86_op(section, op << 3 | 3 | width, to, from);
}

void
x86_with_constant(struct section *section, enum x86_arithmetic op,
    unsigned width, struct operand to, int64_t value)
{
	put_extended(
	    section, (fits_8_bits(value) ? 0x83 : 0x81) | width, op, to);
	put_number(section, value, fits_8_bits(value) ? 1 : 4);
}

void
x86_compare_byte(struct section *section, struct operand byte, uint8_t value)
{
	put_extended(section, 0x80, CMP, byte);
	x86_byte(section, value);
}

void
x86_store_constant(
    struct section *section, unsigned width, struct operand to, int64_t value)
{
	put_extended(section, 0xc7 | width, 0, to);
	put_number(section, value, 4);
}

static void
put_with_register(struct section *section, unsigned opcode, unsigned prefix,
    enum x86_register name)
{
	if ((prefix |= name >> 3) != 0)
		x86_byte(section, REX | prefix);
	x86_byte(section, opcode | (name & 7));
}

void
x86_set(struct section *section, enum x86_register to, uint64_t value)
{
	bool is_wide = value > UINT32_MAX;

	put_with_register(section, 0xb8, is_wide ? REX_W : 0, to);
	put_number(section, value, is_wide ? 8 : 4);
}

void
x86_push(struct section *section, enum x86_register name)
{
	put_with_register(section, 0x50, 0, name);
}

void
x86_pop(struct section *section, enum x86_register name)
{
	put_with_register(section, 0x58, 0, name);
}

void
x86_shift(struct section *section, enum x86_shift op, enum x86_register name,
    unsigned count)
{
	put_extended(section, 0xc1 | WIDE, op, in_register(name));
	x86_byte(section, count);
}

void
x86_shift_by_rcx(
    struct section *section, enum x86_shift op, enum x86_register name)
{
	put_extended(section, 0xd3 | WIDE, op, in_register(name));
}

void
x86_extend_rax_to_rdx(struct section *section)
{
	x86_byte(section, REX | REX_W);
	x86_byte(section, 0x99);
}

static void
put_distance(struct section *section, label to)
{
	put_number(section, to - (section->at + 4), 4);
}

void
x86_call(struct section *section, label to)
{
	x86_byte(section, 0xe8);
	put_distance(section, to);
}

static void
put_far_jump(struct section *section, enum x86_condition condition, label to)
{
	if (condition != ALWAYS)
		x86_byte(section, 0x0f);
	x86_byte(section, condition != ALWAYS ? 0x80 | condition : 0xe9);
	put_distance(section, to);
}

void
x86_jump(struct section *section, enum x86_condition condition, label to)
{
	int64_t distance = (int64_t)to - (section->at + 2);

	if (!fits_8_bits(distance)) {
		put_far_jump(section, condition, to);
		return;
	}
	x86_byte(section, condition != ALWAYS ? 0x70 | condition : 0xeb);
	x86_byte(section, distance);
}

label
x86_jump_ahead(struct section *section, enum x86_condition condition)
{
	put_far_jump(section, condition, 0);
	return section->at;
}

void
x86_land(struct section *section, label jump)
{
	uint32_t distance = section->at - jump;

	memcpy(section->code + jump - 4, &distance, 4);
}
