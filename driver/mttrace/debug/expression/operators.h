/* C's operators and casts, on values. Each returns false with an error. */
#ifndef DEBUG_OPERATORS_H
#define DEBUG_OPERATORS_H

#include "debug/expression/value.h"

/* Reads a number or a pointer. An array stands for its address. */
bool operand_read(struct target *, struct value *, struct number *, GError **);

/* These put the result in place of their first operand. */
bool operator_unary(
    struct target *, const char *sign, struct value *, GError **);
bool operator_binary(
    struct target *, const char *sign, struct value *, struct value, GError **);
bool operator_cast(
    struct target *, const struct declaration *type, struct value *, GError **);

/* The result of a comparison: an int in C, and a bool in C++. */
struct value value_of_truth(const struct target *, bool, enum certainty);

#endif
