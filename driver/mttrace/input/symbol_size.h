/* The size of a variable, from the symbol table of the file that defines it. */
#ifndef INPUT_SYMBOL_SIZE_H
#define INPUT_SYMBOL_SIZE_H

#include "mttrace.h"

/*
 * Returns 0 unless one of the process's modules still has a symbol of that name
 * at that address.
 */
uint64_t symbol_size(const struct mt_process *, const struct mt_global *);

#endif
