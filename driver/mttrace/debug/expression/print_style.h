/* The choices that gdb's formats and settings give for printing a value. */
#ifndef DEBUG_PRINT_STYLE_H
#define DEBUG_PRINT_STYLE_H

#include <stdbool.h>
#include <stddef.h>

#define PRINT_LETTERS "xduotcafsz"
#define PRINT_ELEMENTS 200

struct print_style {
	char letter;	 /* One of PRINT_LETTERS, or 0. */
	bool names_type; /* A pointer or a reference comes after its type. */
	bool is_brief;	 /* A structure or an array is only "...". */
	size_t elements; /* Of an array or a string; 0 for PRINT_ELEMENTS. */
	bool is_pretty;	 /* Each member of a structure has a line. */
};

#endif
