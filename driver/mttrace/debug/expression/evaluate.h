/* Evaluates expressions. Each function returns false with an error. */
#ifndef DEBUG_EVALUATE_H
#define DEBUG_EVALUATE_H

#include "debug/expression/parse.h"

bool evaluate(
    struct target *, const struct expression *, struct value *, GError **);

/* Parses the text in the target's scope first. */
bool evaluate_text(struct target *, const char *, struct value *, GError **);

bool evaluate_condition(
    struct target *, const struct expression *, bool *holds, GError **);

/* Finds the type that the text names, or that its value would have. */
bool evaluate_type(struct target *, const char *, const struct declaration **,
    bool *is_named, GError **);

/* Fails if the expression has a name that means nothing in the scope. */
bool expression_check_names(const struct symbols *,
    const struct declaration *scope, const struct expression *, GError **);

#endif
