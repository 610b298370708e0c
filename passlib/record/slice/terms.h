/*
 * Describes a function's integers and pointers as arithmetic that the reader
 * can repeat. Each value is a sum, which may refer to a term. A term is either
 * opaque, like a load's result, or one step or phi over other sums.
 */
#ifndef PASSLIB_TERMS_H
#define PASSLIB_TERMS_H

#include "record/slice/sum.h"

struct terms {
	struct traced_function *traced;
	GPtrArray *all;
	GHashTable *sums;      /* By value. */
	GHashTable *variables; /* Their terms, by local. */
};

void terms_init(struct terms *, struct traced_function *);
void terms_dispose(struct terms *);

/* NULL stands for zero. */
struct sum terms_sum(struct terms *, LLVMValueRef);

/* The term that a value defines, or NULL if it is a sum of others. */
struct term *terms_defined_by(const struct terms *, LLVMValueRef);

/* Returns NULL if no load takes its value from this local's slot. */
struct term *terms_variable(const struct terms *, LLVMValueRef local);

/* The nth operand of a step, or what a phi takes by its nth entry. */
unsigned term_operand_count(const struct term *);
struct sum term_operand(struct terms *, const struct term *, unsigned n);

#endif
