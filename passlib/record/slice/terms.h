/*
 * Describes a function's integers and pointers as arithmetic that the reader
 * can repeat. Each value is a sum, which may refer to a term. A term is either
 * opaque, like a load's result, or one step or phi over other sums.
 */
#ifndef PASSLIB_TERMS_H
#define PASSLIB_TERMS_H

#include "record/function/traced.h"

/* The sum of a term, a variable's address and an offset. Any may be absent. */
struct sum {
	struct term *term;
	LLVMValueRef symbol;
	uint64_t offset;
};

enum term_kind {
	TERM_OPAQUE,   /* The reader cannot compute it. */
	TERM_UNPLACED, /* Opaque, and has no place to be logged. */
	TERM_STEP,
	TERM_PHI
};

enum term_choice { CHOICE_UNUSED, CHOICE_LOGGED, CHOICE_COMPUTED };

struct term {
	enum term_kind kind;
	LLVMValueRef value;	     /* NULL for a part of a longer address. */
	const struct block *block;   /* Where it is defined. */
	struct term *earlier;	     /* The address's previous part. */
	uint8_t op, bits, from_bits; /* As in struct plan_step. */
	uint8_t used_bits;	     /* The bits above these are zero. */
	struct sum operands[3];

	/* Set by slice.c. */
	enum term_choice choice;
	uint32_t vertex, slot;
};

struct terms {
	struct traced_function *traced;
	GPtrArray *all;
	GHashTable *sums; /* By value. */
};

void terms_init(struct terms *, struct traced_function *);
void terms_dispose(struct terms *);

/* NULL stands for zero. */
struct sum terms_sum(struct terms *, LLVMValueRef);

/* The term that a value defines, or NULL if it is a sum of others. */
struct term *terms_defined_by(const struct terms *, LLVMValueRef);

/* The nth operand of a step, or what a phi takes by its nth entry. */
unsigned term_operand_count(const struct term *);
struct sum term_operand(struct terms *, const struct term *, unsigned n);

bool sum_is_number(struct sum);

/* These return 1, 2, 4 or 8: the size of a store that can log the value. */
unsigned bytes_for_bits(unsigned bits);
unsigned sum_bytes(struct sum);

#endif
