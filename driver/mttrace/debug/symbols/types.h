/* Questions about types. NULL is the type void throughout. */
#ifndef DEBUG_TYPES_H
#define DEBUG_TYPES_H

#include "debug/symbols/declaration.h"

enum basic_type {
	TYPE_BOOL,
	TYPE_CHAR,
	TYPE_SIGNED_CHAR,
	TYPE_UNSIGNED_CHAR,
	TYPE_SHORT,
	TYPE_UNSIGNED_SHORT,
	TYPE_INT,
	TYPE_UNSIGNED,
	TYPE_LONG,
	TYPE_UNSIGNED_LONG,
	TYPE_INT128,
	TYPE_UNSIGNED_INT128,
	TYPE_FLOAT,
	TYPE_DOUBLE,
	TYPE_LONG_DOUBLE,
	TYPE_CODE /* Of a function whose signature is not known. */
};

const struct declaration *type_basic(enum basic_type);

/* These types are made once each, and last until exit. */
const struct declaration *type_pointer_to(const struct declaration *);
const struct declaration *type_array_of(
    const struct declaration *element, uint64_t count);

/* Looks through typedefs and qualifiers, and completes the type if it can. */
const struct declaration *type_resolve(const struct declaration *);

/* The rest take a type that need not have been resolved. */
bool type_is(const struct declaration *, enum declaration_kind);
bool type_is_record(const struct declaration *);
bool type_is_reference(const struct declaration *);
bool type_is_integer(const struct declaration *); /* Or an enum or a bool. */
bool type_is_signed(const struct declaration *);
bool type_is_character(const struct declaration *);

/* What a pointer, a reference, an array or a signature is made from. */
const struct declaration *type_target(const struct declaration *);

/* In bytes; 0 if it is not known. */
uint64_t type_size(const struct declaration *);

/* Appends a declaration of `name`, which may be empty, as in "int (*p)[3]". */
void type_write(GString *, const struct declaration *, const char *name);

/* The same with no name, as `ptype` shows it: with a structure's members. */
void type_write_body(GString *, const struct declaration *);

/*
 * Finds the member or element that is `size` bytes at `offset`, and appends the
 * way to it, such as ".points[2].x". Returns its type, or NULL if none fits.
 */
const struct declaration *type_find_part(
    const struct declaration *, uint64_t offset, uint64_t size, GString *path);

#endif
