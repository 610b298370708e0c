/* The source's types, scopes and variables, as trees that are safe to walk. */
#ifndef DEBUG_DECLARATION_H
#define DEBUG_DECLARATION_H

#include <glib.h>
#include <stdbool.h>

#include "debug_state.h"

/* The members mean what those of struct plan_declaration do. */
struct declaration {
	enum declaration_kind kind;
	unsigned flags, argument;
	const char *name;
	uint64_t size;
	uint64_t value; /* For a global or a symbol, its address or 0. */
	/* Only through a pointer, a signature or a member can it lead back. */
	const struct declaration *type;
	const struct declaration *parent, *children, *next;
	/* Of an incomplete type that another unit has in full. */
	const struct declaration *definition;
	const struct mt_state_unit *unit;
};

#define FOR_CHILDREN(child, parent)                                  \
	for (const struct declaration *(child) = (parent)->children; \
	    (child) != NULL; (child) = (child)->next)

/* Returns one for each row of a unit. The caller frees the array. */
struct declaration *declarations_load(const struct mt_state_unit *);

static inline bool
declaration_is_type(const struct declaration *declaration)
{
	return declaration->kind <= DECLARED_UNION;
}

static inline bool
declaration_is_variable(const struct declaration *declaration)
{
	return declaration->kind >= DECLARED_LOCAL &&
	    declaration->kind <= DECLARED_GLOBAL;
}

/* The function, inlined or not, that a scope is in; or NULL. */
const struct declaration *scope_function(const struct declaration *scope);

#endif
