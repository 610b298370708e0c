/* Encodes the few x86-64 instructions that compiled replay needs. */
#ifndef READ_X86_64_H
#define READ_X86_64_H

#include <stdbool.h>
#include <stdint.h>

/* clang-format off */
enum x86_register {
	RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI,
	R8, R9, R10, R11, R12, R13, R14, R15,
	XMM0 = 0, XMM1, NO_INDEX = RSP
};

enum x86_condition {
	IF_BELOW = 2, IF_NOT_BELOW, IF_EQUAL, IF_NOT_EQUAL, IF_NOT_ABOVE,
	IF_ABOVE, IF_LESS = 12, IF_NOT_LESS, IF_NOT_GREATER, IF_GREATER, ALWAYS,
	IF_CARRY = IF_BELOW
};

enum x86_arithmetic { ADD, OR, SBB = 3, AND, SUB, XOR, CMP };
enum x86_shift { SHL = 4, SHR, SAR = 7 };

/* Opcodes with a register and an operand. Adding WIDE makes them 64-bit. */
enum x86_opcode {
	LOAD = 0x8b, STORE = 0x89, LEA = 0x8d, TEST = 0x85, IMUL = 0x0faf,
	LOAD_BYTE = 0x0fb6, LOAD_WORD = 0x0fb7, LOAD_SIGNED = 0x63,
	CMOV = 0x0f40, SETCC = 0x0f90, /* Add a condition to these two. */
	LOAD_VECTOR = 0x0f10, STORE_VECTOR = 0x0f11, XOR_VECTOR = 0x0f57,
	NARROW = 0, WIDE = 1 << 16
};

/* Opcodes with only an operand, above the digit that extends them. */
enum x86_unary {
	NEGATE = 0xf7 << 3 | 3, MULTIPLY = 0xf7 << 3 | 4,
	DIVIDE = 0xf7 << 3 | 6,
	DIVIDE_SIGNED = 0xf7 << 3 | 7, INCREMENT = 0xff << 3 | 0,
	DECREMENT = 0xff << 3 | 1, CALL_TO = 0xff << 3 | 2,
	JUMP_TO = 0xff << 3 | 4
};

enum x86_byte { RETURN = 0xc3, CLEAR_CARRY = 0xf8, SET_CARRY = 0xf9 };
/* clang-format on */

/* A place in the code, as an offset from its start. 0 is no place. */
typedef uint32_t label;

/* Several sections may share one `code`. The caller checks for room. */
struct section {
	uint8_t *code;
	label at, end;
};

/* A register, or the memory at base + (index << scale) + offset. */
struct operand {
	bool is_memory;
	uint8_t base, index, scale;
	int32_t offset;
};

static inline struct operand
in_register(enum x86_register name)
{
	return (struct operand){.base = name};
}

static inline struct operand
at_offset(enum x86_register base, int64_t offset)
{
	return (struct operand){true, base, NO_INDEX, 0, (int32_t)offset};
}

static inline struct operand
at_index(enum x86_register base, enum x86_register index, unsigned scale,
    int64_t offset)
{
	return (struct operand){true, base, index, scale, (int32_t)offset};
}

static inline bool
fits_32_bits(uint64_t value)
{
	return (int64_t)value == (int32_t)value;
}

/* `opcode` is an enum x86_opcode, and each `width` is NARROW or WIDE. */
void x86_op(
    struct section *, unsigned opcode, enum x86_register, struct operand);
void x86_unary(
    struct section *, enum x86_unary, unsigned width, struct operand);
void x86_byte(struct section *, uint8_t);

/* These two leave the result in their first operand. */
void x86_arithmetic(struct section *, enum x86_arithmetic, unsigned width,
    enum x86_register, struct operand);
void x86_with_constant(struct section *, enum x86_arithmetic, unsigned width,
    struct operand, int64_t);

void x86_compare_byte(struct section *, struct operand, uint8_t);
void x86_set(struct section *, enum x86_register, uint64_t);
void x86_store_constant(
    struct section *, unsigned width, struct operand, int64_t);
void x86_shift(struct section *, enum x86_shift, enum x86_register, unsigned);
void x86_shift_by_rcx(struct section *, enum x86_shift, enum x86_register);
void x86_extend_rax_to_rdx(struct section *);
void x86_push(struct section *, enum x86_register);
void x86_pop(struct section *, enum x86_register);

void x86_call(struct section *, label);
void x86_jump(struct section *, enum x86_condition, label);

/* Jumps to where x86_land() is later called with the result. */
label x86_jump_ahead(struct section *, enum x86_condition);
void x86_land(struct section *, label jump);

#endif
