/*
 * Writes values as gdb does. What the trace does not say is written as
 * <unknown>, <uninitialised> or <optimised out>, and what may be out of date as
 * <last seen: VALUE>.
 */
#ifndef DEBUG_PRINT_H
#define DEBUG_PRINT_H

#include "debug/expression/print_style.h"
#include "debug/expression/value.h"

void print_value(
    GString *, struct target *, const struct value *, struct print_style);

/* The caller frees the text. */
char *value_text(struct target *, const struct value *, struct print_style);

/* Writes an address, and the symbol that it is in: 0x4010 <table+8>. */
void print_address(GString *, const struct symbols *, uint64_t address);

#endif
