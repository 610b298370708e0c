/* Writes integers, enumerations and floating-point numbers, as gdb does. */
#ifndef DEBUG_NUMERALS_H
#define DEBUG_NUMERALS_H

#include "debug/symbols/declaration.h"

/* Writes no fewer digits than `least`, and no prefix. */
void numeral_digits(GString *, unsigned __int128, unsigned base, size_t least);

void numeral_decimal(GString *, __int128, bool is_signed);

/* The type must have been resolved. */
void numeral_enum(GString *, const struct declaration *type, __int128);

/* `size` is that of the number's type. */
void numeral_real(GString *, long double, uint64_t size);

#endif
