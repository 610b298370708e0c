/*
 * Writes values as gdb does. What the trace does not say is written as
 * <unknown>, <uninitialised> or <optimised out>, and what may be out of date as
 * <last seen: VALUE>.
 */
#ifndef DEBUG_PRINT_H
#define DEBUG_PRINT_H

#include "debug/expression/value.h"

#define PRINT_LETTERS "xduotcafsz"
#define PRINT_ELEMENTS 200

struct print_style {
	char letter;	 /* One of PRINT_LETTERS, or 0. */
	bool names_type; /* A pointer or a reference comes after its type. */
	bool is_brief;	 /* A structure or an array is only "...". */
	size_t elements; /* Of an array or a string; 0 for PRINT_ELEMENTS. */
	bool is_pretty;	 /* Each member of a structure has a line. */
};

void print_value(
    GString *, struct target *, const struct value *, struct print_style);

/* The caller frees the text. */
char *value_text(struct target *, const struct value *, struct print_style);

/* Writes an address, and the symbol that it is in: 0x4010 <table+8>. */
void print_address(GString *, const struct symbols *, uint64_t address);

#endif
