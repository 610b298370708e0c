/*
 * Looks into instances of class templates. The plan has no template arguments,
 * so they are taken from a class's name.
 */
#ifndef DEBUG_TEMPLATES_H
#define DEBUG_TEMPLATES_H

#include "debug/expression/value.h"

#define LAST_ARGUMENT (-1)

/* Whether a type is an instance of a template, such as "std::vector". */
bool type_instantiates(const struct declaration *, const char *template);

/* The text of an instance's nth argument, from 0, or "". The caller frees it.
 */
char *template_argument(const char *instance, int n);

/* Finds a type by the text of such an argument. Returns NULL if there is none.
 */
const struct declaration *template_argument_type(
    const struct symbols *, const char *text);

/* As value_member(), for names that are joined by dots. */
bool value_member_at(
    struct target *, const struct value *, const char *path, struct value *);

/* Reads such a member, and makes `certainty` no better than its own. */
bool number_member_at(struct target *, const struct value *, const char *path,
    uint64_t *number, enum certainty *);

#endif
