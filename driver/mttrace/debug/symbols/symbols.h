/* Finds the declarations of one process by name, by address and by site. */
#ifndef DEBUG_SYMBOLS_H
#define DEBUG_SYMBOLS_H

#include "debug/symbols/declaration.h"

struct site_symbols {
	const struct declaration *declaration; /* As in struct plan_site. */
	unsigned state;			       /* enum site_state. */
};

struct symbols {
	GHashTable *units;  /* Arrays of declarations, by their first row. */
	GHashTable *values; /* Lists of globals, functions and enumerators. */
	GHashTable *types;  /* Lists, by name. */
	GPtrArray *by_address;
	struct site_symbols *sites; /* NULL until symbols_add_sites(). */
};

struct symbols *symbols_new(struct mt_state);
void symbols_add_sites(struct symbols *, const struct mt_program *);
void symbols_free(struct symbols *);

/* The scope may be NULL in all of these, and each may return NULL. */

/* A variable of the scope's own function. */
const struct declaration *symbols_find_local(
    const struct declaration *scope, const char *name);

/* A global, a function or an enumerator. The scope's own unit comes first. */
const struct declaration *symbols_find_global(
    const struct symbols *, const struct declaration *scope, const char *name);

/* If `is_tagged`, the name came after `struct`, `class`, `union` or `enum`. */
const struct declaration *symbols_find_type(const struct symbols *,
    const struct declaration *scope, const char *name, bool is_tagged);

/* The name of the type that has the same characters but for spaces. */
const char *symbols_spell_type(const struct symbols *, const char *typed);

/* The global or the function that holds an address. */
const struct declaration *symbols_at(const struct symbols *, uint64_t address);

/* The variables that can be seen from a scope, innermost first. */
GPtrArray *scope_variables(const struct declaration *scope, bool arguments);

#endif
