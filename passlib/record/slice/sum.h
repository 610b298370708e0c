/* Sums and terms, which terms.h explains, and how many bits they need. */
#ifndef PASSLIB_SUM_H
#define PASSLIB_SUM_H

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
	TERM_PHI,
	TERM_VARIABLE /* What the local `value` holds: see variables.h. */
};

enum term_choice {
	CHOICE_UNUSED,
	CHOICE_OPEN, /* An event depends on it, and the cut is yet to be found.
		      */
	CHOICE_LOGGED,
	CHOICE_COMPUTED
};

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

	/* These are lists of blocks. See placement.h. */
	GSList *needs;
	GSList *places;	  /* NULL if it stays where it is defined. */
	double frequency; /* Of all its places together. */
};

/*
 * Returns a value's width, or 0 if it does not fit a slot. A floating-point
 * number fits, but is only ever copied.
 */
unsigned bits_of(LLVMValueRef);

/* A step's result has no bits set above these. */
unsigned step_bits(const struct term *);

/* Whether a value is a number that fits a slot, and if so its bits. */
bool constant_bits(LLVMValueRef, uint64_t *);

bool sum_is_number(struct sum);

/* These return 1, 2, 4 or 8: the size of a store that can log the value. */
unsigned bytes_for_bits(unsigned bits);
unsigned sum_bytes(struct sum);

#endif
